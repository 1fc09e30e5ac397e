extends "res://support/coroutine_case.gd"
## A case with a scene of its own under the switch, so that the test's function is never held.

const Waiter = preload("res://support/awaits/waiter.gd")

var scene: Node
var switch: CoroutineRunner


func begin(method, errors):
	scene = add(Node.new())
	switch = CoroutineRunner.new()
	scene.add_child(switch)
	turn_on()
	await super(method, errors)


func turn_on():
	switch.pauses_awaits = true


func waiter(parent = scene):
	var node = Waiter.new()
	node.trace = trace
	parent.add_child(node)
	return node


func timeout(frame_count):
	return get_tree().create_timer((frame_count - 0.5) * FRAME).timeout
