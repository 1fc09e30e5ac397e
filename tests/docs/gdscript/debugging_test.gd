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


func test_saving_a_script_while_the_game_runs():
	allow_errors("due to a script reload")
	var spinner = example()
	await frames(2)
	var script = spinner.get_script()
	script.source_code = script.source_code.replace("2.0 * delta", "-20.0 * delta")
	script.reload(true)
	await frames(5)
	check(spinner.rotation < 0.0)
	spinner.runner.restart_on_reload = false


func test_from_a_script():
	var village = example()
	village.name = "Village"
	village.report()
	var lines = printed()[0].split("\n")
	check_eq(lines[0], "100 coroutines")
	check(lines[1].ends_with("of Village, and 99 alike: Running"), lines[1])
	check_eq(
		Array(lines.slice(3, 5)), ["    [0] signal gate_opened of Village", "    [1] 30 seconds"]
	)
	check(lines[5].begins_with("  in pass_gate (") and lines[6].begins_with("  in enter_castle ("))
