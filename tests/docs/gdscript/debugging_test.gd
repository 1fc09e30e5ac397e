extends "res://example_case.gd"

const Lines = preload("res://support/lines.gd")

var _is_locked = false
var _scene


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


func test_step_time_in_a_test():
	var objects = Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT)
	example().test_the_fuse_burns_for_a_minute()
	await frames(1)
	check_eq(Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT), objects)


func test_stop_it_at_every_await():
	frame_limit = 10_000
	var recipe = example().find_unsafe_awaits
	var unsafe = await recipe.call(runner.start.bind(_open_door), func(): return not _is_locked)
	check_eq(unsafe, [Lines.place(self, "the planted bug")])

	check_eq(await recipe.call(_begin_cutscene, _is_stage_clear), [])
	check_eq(trace.size(), 8, "the awaits of the cutscene")


func _open_door():
	_is_locked = false
	await runner.wait_frames(2)
	_is_locked = true
	await runner.wait_frames(2)  # the planted bug
	_is_locked = false
	await runner.wait_frames(2)


func _begin_cutscene():
	if _scene != null:
		_scene.queue_free()
	_scene = add(load("res://examples/cutscene/cutscene.tscn").instantiate())
	return _scene.cutscene


func _is_stage_clear():
	note("stopped")
	return not _scene.dialogue.visible and _scene.skip_button.disabled
