@tool
extends "res://support/editor_case.gd"
## Reloading the extension while `pauses_awaits` holds functions behind gates.

signal first
signal second


class Waiter:
	extends Node

	func wait(source, then):
		await source
		then.call()


func test_held_functions_go_on_after_a_reload_and_the_switch_still_works():
	var scene = add(Node.new())
	var switch = CoroutineRunner.new()
	switch.pauses_awaits = true
	scene.add_child(switch)
	var node = Waiter.new()
	scene.add_child(node)
	node.wait(first, note.bind("kept"))
	node.wait(second, note.bind("gated"))
	node.process_mode = Node.PROCESS_MODE_DISABLED
	first.emit()
	check_eq(trace, [])
	reload_extension()
	await frames(2)
	second.emit()
	check_eq(trace, ["kept", "gated"])

	trace.clear()
	node.process_mode = Node.PROCESS_MODE_INHERIT
	node.wait(first, note.bind("held again"))
	node.process_mode = Node.PROCESS_MODE_DISABLED
	first.emit()
	check_eq([trace, node.get_child_count(true)], [[], 1])
	check_eq(switch.stop_awaits(scene), 1)
