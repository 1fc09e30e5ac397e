extends "res://example_case.gd"

const Lines = preload("res://support/lines.gd")

var _is_locked = false
var _scene


func test_step_time_yourself():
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
