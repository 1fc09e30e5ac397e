extends "res://support/coroutine_case.gd"
## `on_exit`.


func test_cleanups_run_last_added_first_and_before_ended():
	var body = func():
		runner.on_exit(note.bind(1))
		runner.on_exit(note.bind(2))
		await runner.wait_next_frame()
		runner.on_exit(note.bind(3))
		note("last line")
	note_ending(runner.start(body))
	await frames(3)
	check_eq(trace, ["last line", 3, 2, 1, "ended"])


func test_a_function_that_never_waits_is_cleaned_up_inside_start():
	runner.start(func(): runner.on_exit(note.bind("cleanup")))
	check_eq(trace, ["cleanup"])


func test_a_nested_calls_cleanup_waits_for_the_whole_coroutine():
	var inner = func():
		runner.on_exit(note.bind("cleanup"))
		await runner.wait_next_frame()
	var body = func():
		await inner.call()
		await runner.wait_next_frame()
		note("last line")
	runner.start(body)
	await frames(2)
	check_eq(trace, ["last line", "cleanup"])


func test_the_same_callable_added_twice_runs_twice():
	var cleanup = note.bind("cleanup")
	var body = func():
		runner.on_exit(cleanup)
		runner.on_exit(cleanup)
	runner.start(body)
	check_eq(trace, ["cleanup", "cleanup"])


func test_cleanup_runs_once_however_it_is_stopped():
	var interruptions = [
		func(handle): handle.stop(),
		func(handle): runner.stop_named(handle.owner, handle.name),
		func(_handle): runner.stop(guard),
		func(_handle): runner.stop_all(),
		func(handle): runner.replace(handle.owner, handle.name, now),
		func(handle): handle.owner.free(),
		func(_handle): runner.free(),
	]
	for index in interruptions.size():
		trace.clear()
		var handle = note_ending(start_with(guard.bind(index), {"owner": add(Node.new())}))
		interruptions[index].call(handle)
		await frames(1)
		check_eq(trace, [index, "ended"])


func test_a_cleanup_may_start_a_coroutine_that_outlives_it():
	var body = func():
		runner.on_exit(func(): runner.start(count_frames))
		await never
	runner.start(body).stop()
	await frames(3)
	check_eq(steps, 3)


func test_a_cleanup_that_awaits_does_not_delay_the_end():
	var fade_out = func(): note(await sleep(0.1))
	var body = func():
		runner.on_exit(fade_out)
		await never
	note_ending(runner.start(body)).stop()
	await frames(6)
	check_eq(trace, ["ended", 6])


func test_a_failing_cleanup_does_not_cancel_the_others():
	if skip_in_release():
		return
	expect_script_error()
	var body = func():
		runner.on_exit(note.bind("earlier"))
		runner.on_exit(func(): [null][0].explode())
		await guard("later")
	note_ending(runner.start(body)).stop()
	check_eq(trace, ["later", "earlier", "ended"])


func test_a_hit_stop_is_undone_by_free():
	var actor = await _begin_hit_stop(add(Actor.new(self)))
	actor.free()
	check_eq(Engine.time_scale, 1.0)


func test_a_hit_stop_is_undone_by_queue_free():
	var actor = await _begin_hit_stop(add(Actor.new(self)))
	actor.queue_free()
	await frames(1)
	check_eq(Engine.time_scale, 1.0)


func test_a_hit_stop_is_undone_by_a_scene_change():
	var level = Node.new()
	level.add_child(Actor.new(self))
	get_tree().root.add_child(level)
	get_tree().current_scene = level
	await _begin_hit_stop(level.get_child(0))
	get_tree().change_scene_to_file("res://support/empty.tscn")
	await frames(2)
	check_eq(Engine.time_scale, 1.0)


func _begin_hit_stop(actor):
	runner.start(actor.hit_stop)
	await frames(3)
	check_eq(Engine.time_scale, 0.0)
	return actor
