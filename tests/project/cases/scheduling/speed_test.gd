extends "res://support/coroutine_case.gd"
## `speed_scale` and `ignore_time_scale`.


func test_engine_runner_and_own_speed_multiply():
	Engine.time_scale = 2.0
	runner.speed_scale = 3.0
	var handle = start_with(sleep.bind(1.0), {"speed_scale": 0.5})
	await frames(20)
	check_completed(handle, 20)


func test_a_coroutines_speed_is_its_own():
	var fast = start_with(sleep.bind(1.0), {"speed_scale": 2.0})
	var normal = runner.start(sleep.bind(1.0))
	await frames(60)
	check_eq([fast.result, normal.result], [30, 60])


func test_a_new_speed_applies_to_what_is_left_of_the_wait():
	for target in ["handle", "runner"]:
		var start = now()
		var handle = runner.start(sleep.bind(1.0))
		await frames(30)
		(handle if target == "handle" else runner).speed_scale = 2.0
		await frames(15)
		check_completed(handle, start + 45)
		check_near(handle.elapsed, 1.0)


func test_speed_zero_freezes_time_but_not_frames():
	runner.speed_scale = 0.0
	var sleeper = runner.start(sleep.bind(0.1))
	runner.start(count_frames)
	await frames(20)
	check_eq(steps, 20)
	runner.speed_scale = 1.0
	await frames(6)
	check_completed(sleeper, 26)


func test_ignore_time_scale_leaves_out_the_engines_scale_only():
	runner.speed_scale = 2.0
	for time_scale in [0.25, 4.0]:
		Engine.time_scale = time_scale
		var start = now()
		var handle = start_with(sleep.bind(1.0), {"ignore_time_scale": true})
		await frames(30)
		check_completed(handle, start + 30)


func test_ignore_time_scale_runs_through_a_hit_stop():
	Engine.time_scale = 0.0
	var handle = start_with(sleep.bind(0.1), {"ignore_time_scale": true})
	await eventually(handle.is_done)


func test_ignore_time_scale_can_be_set_midway():
	Engine.time_scale = 0.5
	var handle = runner.start(sleep.bind(1.0))
	await frames(60)
	handle.ignore_time_scale = true
	await frames(30)
	check_completed(handle, 90)


func test_ignore_time_scale_gives_the_unscaled_delta():
	Engine.time_scale = 0.5
	var handle = watch(runner.wait_next_frame, {"ignore_time_scale": true})
	await frames(1)
	check_near(handle.result[0], FRAME, 1e-6)


func test_ignore_time_scale_still_obeys_a_paused_tree():
	var handle = start_with(sleep.bind(0.1), {"ignore_time_scale": true})
	get_tree().paused = true
	await frames(20)
	get_tree().paused = false
	await frames(6)
	check_completed(handle, 26)
