extends "res://support/coroutine_case.gd"
## Rust's frame, time and predicate waits. A watcher's result is `[value, frame]`.

const CALLBACKS = ["_ready", "_process", "_physics_process"]


func test_seconds_take_exact_frames():
	var handles = [0.1, 0.5, 1.0].map(func(length): return SampleWaits.seconds(self, [length]))
	var in_a_row = SampleWaits.seconds(self, [0.1, 0.5, 1.0])
	await frames(96)
	check_eq(handles.map(func(handle): return handle.result[1]), [6, 30, 60])
	check_completed(in_a_row, [null, 96])


func test_seconds_are_exact_from_any_callback():
	await _check_from_any_callback(func(): return SampleWaits.seconds(self, [0.5]), 30)


func test_frames_are_exact_from_any_callback():
	await _check_from_any_callback(func(): return SampleWaits.frames(self, 3), 3)


func test_zero_and_negative_lengths_wait_one_frame():
	var handles = [SampleWaits.seconds(self, [0.0]), SampleWaits.seconds(self, [-1.0])]
	handles.append(SampleWaits.frames(self, 0))
	await frames(1)
	for handle in handles:
		check_completed(handle, [null, 1])


func test_next_frame_gives_the_scaled_delta():
	runner.speed_scale = 2.0
	var result = await SampleWaits.next_frame(self).join()
	check_near(result[0], 2.0 * FRAME)
	check_eq(result[1], 1)


func test_physics_frames_resume_inside_a_physics_frame():
	check_eq(await SampleWaits.physics_frames(self, 3).join(), [true, 3])


func test_time_scale_2_halves_the_frames():
	Engine.time_scale = 2.0
	check_eq(await SampleWaits.seconds(self, [1.0]).join(), [null, 30])


func test_time_scale_0_stops_game_time_only():
	Engine.time_scale = 0.0
	var game = SampleWaits.seconds(self, [0.01])
	var real = SampleWaits.real_seconds(self, 0.0, 0.05)
	await eventually(real.is_done)
	await frames(10)
	check_eq(game.state, CoroutineHandle.STATE_RUNNING)


func test_a_stall_does_not_shorten_a_real_wait():
	var handle = SampleWaits.real_seconds(self, 0.3, 0.1)
	await eventually(handle.is_done)
	check(handle.result[0] >= 0.1, "it took %s s" % handle.result[0])


func test_end_of_frame_follows_every_process():
	call_from("_process", func(): note(SampleWaits.end_of_frame(self)), -1)
	call_from("_process", note.bind("late process"), 100)
	await frames(2)
	check_eq(trace.slice(1), ["late process", "end of frame"])
	check_completed(trace[0], [null, 1])


func test_intervals_do_not_drift():
	check_eq(await SampleWaits.intervals(self, 100, 0.02).join(), [null, 120])


func test_waits_of_1_10_and_1_frames_from_frame_1():
	await frames(1)
	await SampleWaits.log_frames(self).join()
	check_eq(trace, [1, 2, 12, 13])


func test_a_custom_wait_of_a_second_per_character():
	check_eq(await SampleWaits.read(self, "1234").join(), ["1234", 240])


func test_predicates_are_checked_now_and_then_each_frame():
	var at_once = SampleWaits.until(self, func(): return true, 1.0)
	var later = SampleWaits.until(self, func(): return now() >= 4, 1.0)
	var as_long_as = SampleWaits.as_long_as(self, func(): return now() < 3)
	await frames(4)
	check_completed(at_once, [true, 0])
	check_completed(later, [true, 4])
	check_completed(as_long_as, [null, 3])


func test_a_predicate_is_not_called_after_its_timeout():
	var handle = SampleWaits.until(self, func(): note(now()), 0.1)
	await frames(20)
	check_completed(handle, [false, 6])
	check(trace.size() >= 6 and trace.max() <= 6, "called in frames %s" % [trace])


func test_a_thread_works_elsewhere_and_resumes_here():
	if skip_without_threads():
		return
	var handle = SampleWaits.thread(self)
	await eventually(handle.is_done)
	check_eq(handle.result[0], true)


func test_a_resource_is_loaded():
	var handle = SampleWaits.resource(self, "res://support/curve.tres")
	await eventually(handle.is_done)
	check(handle.result[0] is Curve)


func test_a_missing_resource_gives_none_and_names_the_path():
	expect_error('wait::resource: "res://missing.tres"')
	check_eq(await SampleWaits.resource(self, "res://missing.tres").join(), [null, 0])


func test_checkpoints_keep_to_the_budget():
	runner.frame_budget_usec = 2000
	var handle = SampleWaits.checkpoints(self, 20, 1000)
	await eventually(handle.is_done)
	check_eq(trace.size(), 20)
	check(trace.all(func(frame): return trace.count(frame) <= 2), "frames %s" % [trace])


func test_checkpoints_cost_no_frame_without_a_budget():
	check_eq(await SampleWaits.checkpoints(self, 20, 0).join(), [null, 0])


func _check_from_any_callback(start, expected_frames):
	for callback in CALLBACKS:
		for priority in [-1, 1]:
			call_from(callback, func(): note([now(), start.call(), callback]), priority)
	await frames(expected_frames + 1)
	check_eq(trace.size(), 6)
	for entry in trace:
		check_eq(entry[1].result, [null, entry[0] + expected_frames], entry[2])
