extends "res://support/coroutine_case.gd"
## Game time at a frame rate that differs from the physics rate.


func test_a_second_takes_144_frames_from_any_callback():
	var body = func():
		var start = now()
		note(await sleep(1.0) - start)
	for callback in ["_ready", "_process", "_physics_process"]:
		call_from(callback, runner.start.bind(body))
	await frames(150)
	check_eq(trace, [144, 144, 144])


func test_a_physics_coroutine_takes_60_ticks():
	runner.process_callback = CoroutineRunner.CALLBACK_PHYSICS
	var body = func():
		check_near(await runner.wait_next_frame(), 1.0 / 60.0, 1e-6)
		var start = Engine.get_physics_frames()
		await runner.wait_seconds(1.0)
		return Engine.get_physics_frames() - start
	check_eq(await runner.start(body).join(), 60)


func test_wait_frames_counts_frames_not_ticks():
	await runner.start(value_after.bind(10, null)).join()
	check_eq(now(), 10)


func test_intervals_do_not_drift():
	var body = func():
		for index in 100:
			await runner.wait_interval(0.02)
	await runner.start(body).join()
	check_eq(now(), 288)
