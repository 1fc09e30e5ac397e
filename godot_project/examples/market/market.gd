extends Node2D
## Customers take turns at two counters through a lock, and at one dialogue box through a queue.

const CUSTOMER := preload("res://examples/market/customer.tscn")
const NAMES: Array[String] = ["Fern", "Moss", "Reed", "Sage", "Clover", "Hazel", "Ivy", "Rowan"]
const WARES: Array[String] = [
	"Three apples", "A lemon", "Your ripest one", "The usual", "Two of each"
]
const HEAD_OF_LINE := Vector2(560, 430)
const EXIT := Vector2(1200, 430)
const WALK_SPEED := 260.0
const PATIENCE := 7.0

var counters := CoroutineLock.new()
## Those who wait, in order, and those who are being served.
var line: Array[Node2D] = []
var served: Dictionary[Node2D, Node2D] = {}
var arrivals := 0
var sales := 0

@onready var runner: CoroutineRunner = $CoroutineRunner
@onready var stalls: Array[Node2D] = [%Stall1, %Stall2]
@onready var dialogue: Control = %Dialogue
@onready var speech: Label = %Speech
@onready var tally: Label = %Tally


func _ready() -> void:
	counters.permits = stalls.size()
	runner.start(_welcome_customers)


func _process(delta: float) -> void:
	for place: int in line.size():
		var spot := HEAD_OF_LINE + Vector2(-70.0 * place, 0.0)
		line[place].position = line[place].position.move_toward(spot, WALK_SPEED * delta)
	tally.text = "Waiting: %d    Sales: %d" % [line.size(), sales]


func add_customer() -> void:
	var customer: Node2D = CUSTOMER.instantiate()
	var who := NAMES[arrivals % NAMES.size()]
	var order := "%s: %s, please." % [who, WARES[arrivals % WARES.size()]]
	var tag: Label = customer.get_node(^"Tag")
	tag.text = who
	arrivals += 1
	add_child(customer)
	# The customer owns the visit, so freeing the customer stops it.
	runner.replace(customer, &"visit", _visit.bind(customer, order))


## Lines show one after the other, whoever says them.
func say(text: String) -> CoroutineHandle:
	return runner.enqueue(dialogue, &"say", _show_line.bind(text))


func _welcome_customers() -> void:
	while true:
		if line.size() < 6:
			add_customer()
		await runner.wait_seconds(1.5)


func _visit(customer: Node2D, order: String) -> void:
	await _shop(customer, order)
	await _walk(customer, EXIT)
	customer.queue_free()


## However this ends, its guards give up the place in line, the counter and the spoken line.
func _shop(customer: Node2D, order: String) -> void:
	line.append(customer)
	var in_line := runner.on_scope_exit(func() -> void: line.erase(customer))
	# The result holds the lock's guard.
	var turn: CoroutineResult = await runner.wait_timeout(counters.acquire(), PATIENCE)
	in_line.release()
	if turn.timed_out:
		await _walk(customer, customer.position + Vector2(40, 60))
		return

	var stall := stalls[1] if served.has(stalls[0]) else stalls[0]
	served[stall] = customer
	var _at_stall := runner.on_scope_exit(func() -> void: served.erase(stall))
	await _walk(customer, stall.position + Vector2(0, 50))
	var spoken := say(order)
	var _speaking := runner.on_scope_exit(spoken.stop)
	await spoken.join()
	await runner.wait_seconds(1.2)
	sales += 1


func _walk(customer: Node2D, target: Vector2) -> void:
	await runner.move_to(customer, target, customer.position.distance_to(target) / WALK_SPEED)


func _show_line(text: String) -> void:
	speech.text = text
	dialogue.show()
	runner.on_exit(dialogue.hide)
	await runner.wait_seconds(1.4)


func _on_shoo_pressed() -> void:
	if not served.is_empty():
		var customer: Node2D = served.values().front()
		customer.queue_free()
