extends "res://support/coroutine_case.gd"
## Rust's `RunnerExt`, `Builder` and `Handle`.


func test_a_spawn_takes_its_first_step_later_in_the_frame():
	var handle = SampleControl.log_around_start(self, false)
	check_eq(await handle.join(), 42)
	check_eq(trace, ["before", "after", "body"])
	check_eq(now(), 0)


func test_a_start_at_once_steps_inside_the_call():
	check_completed(SampleControl.log_around_start(self, true), 42)
	check_eq(trace, ["before", "body", "after"])


func test_a_second_stop_does_nothing():
	var handle = note_ending(SampleWaits.frames(self, 5))
	await frames(1)
	SampleControl.stop(handle)
	SampleControl.stop(handle)
	check_stopped(handle)
	check_eq(trace, ["ended"])


func test_a_stop_from_inside_runs_on_to_the_next_wait():
	for everything in [false, true]:
		trace.clear()
		var sibling = SampleWaits.frames(self, 50)
		var handle = note_ending(SampleControl.stop_from_inside(self, everything))
		await frames(3)
		check_stopped(handle)
		check_eq(sibling.is_done(), everything)
		check_eq(trace, ["ran on", 1, 2, 3, "ended"])


func test_stop_all_from_a_predicate_and_a_handler():
	var stop_all = func(): return now() == 1 and SampleControl.stop_all(runner) < 0
	var asking = note_ending(SampleWaits.until(self, stop_all, 9.0))
	var sibling = note_ending(SampleWaits.frames(self, 50))
	sibling.ended.connect(func(_result): SampleControl.stop_all(runner))
	await frames(2)
	check_stopped(asking)
	check_stopped(sibling)
	check_eq(trace, ["ended", "ended"])


func test_stop_all_counts_both_languages():
	SampleWaits.frames(self, 5)
	runner.start(wait_forever)
	check_eq(SampleControl.stop_all(runner), 2)
	check_eq(runner.get_count(), 0)


func test_any_number_may_join_also_after_the_end():
	SampleControl.joiners(self)
	await frames(5)
	check_eq(trace, [[42, 3], [42, 3], [42, 3], [42, 5]])


func test_a_restart_runs_from_the_top_on_a_new_handle():
	var first = SampleControl.restartable(self)
	await frames(2)
	var second = first.restart()
	check_stopped(first, CoroutineHandle.REASON_REPLACED)
	check_eq(await second.join(), 42)
	check_eq(now(), 5)
	check_eq(trace, ["top", "top"])


func test_a_restart_needs_a_factory():
	expect_error("spawn_restartable")
	var handle = SampleWaits.frames(self, 5)
	check_failed(handle.restart(), "CoroutineHandle.restart:")
	check_eq(await handle.join(), [null, 5])


func test_a_typed_handle_pauses_restarts_and_skips():
	check_eq((await SampleControl.steer(self).join())[0], 7)
	check_eq(trace.slice(0, 3), ["top", ["Paused", "None"], ["Running", "None"]])
	check_eq(trace.slice(3), ["Stopped(Replaced)", "top", null, ["Completed", 42], true])


func test_a_manual_runner_outside_the_tree_moves_only_by_advance():
	var manual = CoroutineRunner.new()
	var handle = SampleOptions.sleep(self, 1.0, {runner = manual, manual = true, at_once = true})
	await frames(70)
	SampleControl.advance(manual, 0.75)
	check(not handle.is_done())
	SampleControl.advance(manual, 0.25)
	check_completed(handle, [null, 70])
	manual.free()


func test_the_builder_s_settings_show_on_the_handle():
	var options = {name = "nap", tag = "idle", priority = 3, speed_scale = 2.0, physics = true}
	var handle = SampleOptions.sleep(self, 1.0, options)
	check_eq([handle.name, handle.tags, handle.priority], ["nap", ["idle"], 3])
	check_eq(handle.owner, self)
	check_eq(handle.process_callback, CoroutineRunner.CALLBACK_PHYSICS)
	check_eq(await handle.join(), [null, 30])


func test_an_unowned_coroutine_may_ignore_the_time_scale():
	Engine.time_scale = 2.0
	var handle = SampleOptions.sleep(self, 1.0, {owner = null, ignore_time_scale = true})
	check_eq(handle.owner, null)
	check_eq(await handle.join(), [null, 60])


func test_the_default_name_and_place_come_from_the_code():
	runner.profiling = true
	var handle = SampleOptions.nap(self)
	check_contains(handle.name, "wait_a_while")
	check_contains(handle.get_info().started_at, "options.rs:")


func test_replacing_keeps_to_its_runner_unless_told_otherwise():
	var other = add(CoroutineRunner.new())
	var first = SampleOptions.sleep(self, 1.0, {runner = other, name = "brain"})
	var second = SampleOptions.sleep(self, 1.0, {replacing = "brain"})
	check(not first.is_done())
	SampleOptions.sleep(self, 1.0, {replacing_on_any_runner = "brain"})
	check_stopped(first, CoroutineHandle.REASON_REPLACED)
	check_stopped(second, CoroutineHandle.REASON_REPLACED)


func test_queries_find_live_coroutines_in_start_order():
	var other = add(Node.new())
	var a = SampleOptions.sleep(self, 1.0, {name = "brain", tag = "ai"}).id
	var b = SampleOptions.sleep(self, 1.0, {owner = other, name = "brain", tag = "ai"}).id
	var c = runner.start(wait_forever).id
	SampleOptions.sleep(self, 1.0, {name = "brain", tag = "ai"}).stop()
	check_eq(SampleControl.find(self, self, "brain", "ai"), [3, [a, b, c], [a, c], [a], [a, b]])


func test_the_runner_s_settings_are_those_that_scripts_see():
	var expected = [CoroutineRunner.CALLBACK_PHYSICS, 2.0, 500, 7, true]
	check_eq(SampleOptions.configure(runner), expected)
	var keys = ["process_callback", "speed_scale", "frame_budget_usec", "max_steps_per_frame"]
	check_eq((keys + ["profiling"]).map(runner.get), expected)


func test_both_languages_step_by_priority_then_start_order():
	var script = func():
		await runner.wait_next_frame()
		note("script")
	SampleOptions.repeat(self, "low", {priority = -1, at_once = true})
	SampleOptions.repeat(self, "first", {at_once = true})
	runner.start(script)
	SampleOptions.repeat(self, "last", {at_once = true})
	SampleOptions.repeat(self, "high", {priority = 1, at_once = true})
	await frames(1)
	check_eq(trace, ["high", "first", "script", "last", "low"])


func test_a_step_limit_gives_each_its_turn():
	for index in 1000:
		SampleOptions.repeat(self, index, {priority = index % 3, at_once = true})
	await frames(1)
	trace.clear()
	runner.max_steps_per_frame = 50
	await frames(20)
	trace.sort()
	check_eq(trace, range(1000))
