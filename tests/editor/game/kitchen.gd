extends Node
## Two cooks who each hold what the other needs, and a waiter who is held.

var oven = CoroutineLock.new()
var knife = CoroutineLock.new()

@onready var runner: CoroutineRunner = $"../CoroutineRunner"


func _ready():
	runner.start(cook.bind(oven, knife)).name = &"baker"
	runner.start(cook.bind(knife, oven)).name = &"butcher"
	var waiter = Node.new()
	waiter.name = "Waiter"
	waiter.process_mode = Node.PROCESS_MODE_DISABLED
	add_child(waiter)
	runner.replace(waiter, &"serve", serve)


func cook(first, second):
	var _first = await first.acquire()
	await runner.wait_next_frame()
	await fetch_tools(second)


func fetch_tools(tool):
	await take(tool)


func take(tool):
	var _guard = await tool.acquire()


func serve():
	await runner.wait_any([renamed, runner.wait_seconds(30.0)])
