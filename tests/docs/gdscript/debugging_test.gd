extends "res://example_case.gd"


func test_inside_a_game():
	var monitor = example().monitor
	start(runner.wait_seconds.bind(10.0))
	check(not monitor.visible)
	var key = InputEventKey.new()
	key.keycode = KEY_F3
	key.pressed = true
	get_viewport().push_input(key)
	await frames(2)
	check(monitor.is_visible_in_tree())
	check_eq(monitor.find_child("Summary", true, false).text, "1 coroutine")
