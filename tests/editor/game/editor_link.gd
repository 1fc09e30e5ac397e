extends Node
## Does in the game what the test's plugin asks for, and tells it what only the game can know.

@onready var runner: CoroutineRunner = $"../CoroutineRunner"
@onready var monitor: CoroutineMonitor = $"../CoroutineMonitor"


func _ready():
	EngineDebugger.register_message_capture(&"driver", _on_message)
	await owner.ready
	var stuck = runner.find(owner, &"enter_castle")
	# So that its wait is soon a long one.
	stuck.speed_scale = 10.0
	await stuck.ended
	if stuck.stop_reason == CoroutineHandle.REASON_REQUESTED:
		EngineDebugger.send_message("driver:stopped", [])


func _exit_tree():
	EngineDebugger.unregister_message_capture(&"driver")


func _on_message(message, _data):
	call_deferred("_" + message)
	return true


func _activate_first_row():
	monitor.show()
	await runner.wait_frames(2)
	var list = monitor.find_child("Live", true, false)
	list.get_root().get_first_child().select(0)
	list.item_activated.emit()
	monitor.hide()


func _open_kitchen():
	var kitchen = preload("kitchen.gd").new()
	kitchen.name = "Kitchen"
	add_sibling(kitchen)


func _close_kitchen():
	$"../Kitchen".queue_free()


func _add_enemies():
	var enemies = Node.new()
	enemies.name = "Enemies"
	add_sibling(enemies)
	for index in 300:
		enemies.add_child(preload("enemy.gd").new())


func _remove_enemies():
	$"../Enemies".queue_free()


func _break():
	runner.start(runner.wait_seconds.bind(1000.0)).name = &"just_started"
	breakpoint


func _crowd():
	for index in 100_000:
		runner.start(runner.wait_seconds.bind(1000.0))


func _quit():
	get_tree().quit()
