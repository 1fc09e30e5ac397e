extends "res://support/coroutine_case.gd"
## Waits on game time and on the wall clock.

const FRAMES_FOR_SECONDS = {0.1: 6, 0.5: 30, 1.0: 60}


func test_seconds_take_exact_frames_from_any_callback():
	for callback in ["_ready", "_process", "_physics_process"]:
		for priority in [-1, 1]:
			for seconds in FRAMES_FOR_SECONDS:
				var label = "%s s from %s at priority %d" % [seconds, callback, priority]
				call_from(callback, runner.start.bind(_measure.bind(seconds, label)), priority)
	await frames(62)
	check_eq(trace.size(), 18)


func test_seconds_take_exact_frames_after_any_other_wait():
	var earlier_waits = [
		runner.wait_next_frame,
		runner.wait_physics_frames.bind(1),
		runner.wait_end_of_frame,
		runner.wait_seconds.bind(0.025),
		func(): await get_tree().process_frame,
		func(): await get_tree().physics_frame,
		func(): await get_tree().create_timer(0.02).timeout,
	]
	var body = func(index, seconds):
		await earlier_waits[index].call()
		await _measure(seconds, "%s s after wait %d" % [seconds, index])
	for index in earlier_waits.size():
		for seconds in FRAMES_FOR_SECONDS:
			runner.start(body.bind(index, seconds))
	await frames(65)
	check_eq(trace.size(), 21)


func test_a_wait_between_two_frames_rounds_up():
	var handle = runner.start(sleep.bind(0.105))
	await frames(7)
	check_completed(handle, 7)


func test_a_long_wait_gathers_no_rounding_error():
	frame_limit = 4000
	var handle = runner.start(sleep.bind(60.0))
	await frames(3600)
	check_completed(handle, 3600)


func test_zero_and_negative_lengths_wait_one_frame():
	var handles = []
	for wait in [runner.wait_seconds, runner.wait_real_seconds, runner.wait_interval]:
		for length in [0.0, -1.0]:
			handles.append(watch(wait.bind(length)))
	await frames(1)
	for handle in handles:
		check_completed(handle, [null, 1])


func test_huge_lengths_never_end():
	for wait in [runner.wait_seconds, runner.wait_real_seconds, runner.wait_interval]:
		for length in [1e30, INF]:
			watch(wait.bind(length))
	await frames(5)
	check_eq(runner.get_count(), 6)


func test_time_scale_two_halves_the_frames():
	Engine.time_scale = 2.0
	var handle = runner.start(sleep.bind(1.0))
	await frames(30)
	check_completed(handle, 30)


func test_time_scale_zero_stops_game_time_only():
	Engine.time_scale = 0.0
	var game = runner.start(sleep.bind(0.01))
	var real = watch(runner.wait_real_seconds.bind(0.05))
	await eventually(real.is_done)
	await frames(10)
	check(not game.is_done())


func test_a_real_wait_is_not_shortened_by_an_earlier_stall():
	OS.delay_msec(300)
	var handle = runner.start(_real_usec.bind(0.1))
	await eventually(handle.is_done)
	check(handle.result >= 100_000, "ended after %s usec" % handle.result)


func test_a_real_wait_ignores_every_speed():
	Engine.time_scale = 50.0
	runner.speed_scale = 50.0
	var handle = runner.start(_real_usec.bind(0.05))
	await eventually(handle.is_done)
	check(handle.result >= 50_000, "ended after %s usec" % handle.result)


func test_a_real_wait_counts_on_while_paused_or_held():
	var paused = watch(runner.wait_real_seconds.bind(0.05))
	var held = watch(runner.wait_real_seconds.bind(0.05))
	paused.pause()
	get_tree().paused = true
	OS.delay_msec(80)
	await frames(2)
	check_eq(runner.get_count(), 2)
	paused.resume()
	get_tree().paused = false
	await frames(1)
	check_completed(paused, [null, 3])
	check_completed(held, [null, 3])


func test_intervals_do_not_drift():
	var handle = runner.start(_intervals.bind(100, 0.02))
	await frames(121)
	check_completed(handle, 120)


func test_an_interval_absorbs_the_waits_between():
	var body = func():
		for index in 3:
			await runner.wait_interval(0.1)
			note(now())
			await runner.wait_frames(2)
	runner.start(body)
	await frames(20)
	check_eq(trace, [6, 12, 18])


func test_missed_intervals_do_not_burst():
	var body = func():
		await runner.wait_interval(0.1)
		await runner.wait_frames(60)
		await _intervals(3, 0.1)
	runner.start(body)
	await frames(90)
	check(trace[1] - trace[0] >= 5, "intervals ended in frames %s" % [trace])
	check_eq(trace[2] - trace[1], 6)


func test_an_interval_shorter_than_a_frame_ends_once_a_frame():
	runner.start(_intervals.bind(3, 0.001))
	await frames(3)
	check_eq(trace, [1, 2, 3])


func test_each_coroutine_has_its_own_interval_deadline():
	runner.start(_intervals.bind(2, 0.1))
	await frames(2)
	runner.start(_intervals.bind(2, 0.1))
	await frames(12)
	check_eq(trace, [6, 8, 12, 14])


func _measure(seconds, label):
	var start = now()
	await runner.wait_seconds(seconds)
	check_eq(now() - start, FRAMES_FOR_SECONDS[seconds], label)
	note(label)


func _real_usec(seconds):
	var start = Time.get_ticks_usec()
	await runner.wait_real_seconds(seconds)
	return Time.get_ticks_usec() - start


func _intervals(count, period):
	for index in count:
		await runner.wait_interval(period)
		note(now())
	return now()
