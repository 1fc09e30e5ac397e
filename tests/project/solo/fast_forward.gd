extends "res://support/pace_case.gd"
## `fast_forward` under `--fixed-fps`, where a frame holds several ticks. It leaves the engine
## between two ticks, which other tests do not expect.


class Listener:
	extends Node

	signal heard(where)

	func _input(_event):
		heard.emit("input")

	func _unhandled_input(_event):
		heard.emit("unhandled")


func test_a_scene_ends_as_when_watched():
	var plays = await check_world()
	check(plays[1].frames * 3 < plays[0].frames, "it took %d frames" % plays[1].frames)


func test_input_handlers_read_and_write_the_games_settings():
	await check_input()


func test_a_scene_change_ends_it():
	await check_scene_change()


func test_the_speed_is_the_number_of_ticks_in_a_frame():
	for speed in [1.0, 2.5, 20.0, INF]:
		var forward = runner.fast_forward(never, speed)
		await check_pace(minf(speed, 4.0))
		check_near(runner.get_game_speed(), minf(speed, 4.0), 1e-9)
		check_near(get_physics_process_delta_time(), FRAME, 1e-9)
		check_eq(settings(), before)
		forward.stop()
	await check_put_back()
	check_eq(runner.get_game_speed(), 1.0)


func test_a_speed_below_one_is_slow_motion():
	runner.fast_forward(never, 0.5)
	await check_pace(0.5)
	check_eq(runner.get_game_speed(), 0.5)


func test_no_frame_holds_more_than_a_fifteenth_of_a_second():
	runner.fast_forward(never, 1e300)
	for own in [[1.0, 60], [2.0, 60], [1.0, 30], [1.0, 144], [1.0, 60]]:
		Engine.time_scale = own[0]
		Engine.physics_ticks_per_second = own[1]
		for index in 8:
			await frames(1)
			check(get_process_delta_time() <= 1.0 / 15.0, str(get_process_delta_time()))
		check_near(get_process_delta_time(), 1.0 / 15.0)


func test_of_several_the_fastest_counts():
	var forwards = [2.0, 4.0, 3.0].map(func(speed): return runner.fast_forward(never, speed))
	await check_pace(4.0)
	forwards[1].stop()
	await check_pace(3.0)


func test_the_pace_is_normal_while_it_is_paused_or_held():
	var forward = runner.fast_forward(never, 4.0)
	for switch in [_pause.bind(forward), get_tree().set_pause, runner.set_paused]:
		await check_pace(4.0)
		switch.call(true)
		await frames(1)
		check_near(get_process_delta_time(), FRAME, 0.5 * FRAME)
		await check_pace(1.0)
		switch.call(false)


func test_it_runs_exactly_while_its_coroutine_can():
	var talk = runner.start(wait_forever)
	runner.fast_forward(talk, 3.0)
	talk.pause()
	await check_pace(1.0)
	talk.resume()
	await check_pace(3.0)
	get_tree().paused = true
	await check_pace(1.0)
	talk.process_mode = Node.PROCESS_MODE_ALWAYS
	await check_pace(3.0)
	talk.stop()
	await check_put_back()


func test_a_freed_runner_ends_it():
	runner.fast_forward(never)
	await frames(5)
	runner.free()
	await check_put_back()


func test_the_games_own_settings_count():
	runner.fast_forward(never, 2.0)
	await frames(5)
	Engine.time_scale = 1.5
	Engine.physics_ticks_per_second = 30
	await check_pace(3.0)
	check_near(get_physics_process_delta_time(), 1.5 / 30.0, 1e-9)
	check_eq(settings().slice(0, 2), [1.5, 30])
	Engine.physics_ticks_per_second = 60


func test_late_deferred_calls_see_the_games_settings():
	runner.fast_forward(never)
	await frames(5)
	create_tween().tween_callback(_look_after.bind(20))
	await frames(2)
	check_eq(trace, [before])


func test_a_navigation_callback_sees_the_games_settings():
	if skip_without_threads():
		return
	if not ClassDB.class_exists(&"NavigationRegion2D"):
		skip("needs navigation")
		return
	runner.fast_forward(never, 3.0)
	await frames(5)
	var region = add(ClassDB.instantiate(&"NavigationRegion2D"))
	region.navigation_polygon = ClassDB.instantiate(&"NavigationPolygon")
	region.navigation_polygon.add_outline([Vector2(0, 0), Vector2(300, 0), Vector2(300, 300)])
	region.bake_navigation_polygon()
	await region.bake_finished
	check_eq(settings(), before)


func test_motion_reaches_each_handler_once_and_does_not_slow_it():
	set_process_input(false)
	var listener = add(Listener.new())
	listener.heard.connect(func(where): note([where, Engine.time_scale]))
	var control = add(Control.new())
	control.size = Vector2(10, 10)
	control.gui_input.connect(func(_event): note(["gui", Engine.time_scale]))
	runner.fast_forward(never, 3.0)
	await frames(5)
	for x in [5, 20, 5, 20]:
		trace.clear()
		move_mouse(Vector2(x, 5))
		await frames(1)
		check_near(get_process_delta_time(), 3.0 * FRAME)
		check_eq(trace, [["input", 1.0], ["gui" if x < 10 else "unhandled", 1.0]])


func test_a_hit_stop_that_a_motion_begins_holds_at_once():
	runner.fast_forward(never, 3.0)
	await frames(5)
	move_mouse()
	await frames(1)
	check_near(get_process_delta_time(), 0.75 * FRAME)


## A listener that is connected before the fast-forward stands for a window's notification.
func test_what_the_game_assigns_between_frames_is_kept():
	if skip_where_paced():
		return
	set_process_input(false)
	var assign = func(_event):
		note(Engine.time_scale > 3.0)
		Engine.time_scale = 4.0
		Engine.physics_jitter_fix = 0.0
		Engine.max_fps = 0
		OS.low_processor_usage_mode_sleep_usec = 0
	get_window().window_input.connect(assign, CONNECT_ONE_SHOT)
	Engine.max_fps = 10
	var forward = runner.fast_forward(never)
	await frames(5)
	move_mouse()
	await frames(3)
	forward.stop()
	await frames(3)
	check_eq(trace, [true], "the listener ran while the addon's settings were in place")
	check_eq(settings(), [4.0, before[1], before[2], 0.0, 0, 0] + before.slice(6))
	Engine.physics_jitter_fix = before[3]
	OS.low_processor_usage_mode_sleep_usec = before[5]


func test_the_pace_is_normal_while_the_time_scale_is_below_its_first_value():
	Engine.time_scale = 0.5
	runner.fast_forward(never, 4.0)
	await check_pace(2.0)
	Engine.time_scale = 0.45
	await frames(60)
	await check_pace(0.45)
	check_eq(runner.get_game_speed(), 1.0)
	Engine.time_scale = 0.5
	await check_pace(2.0)


func test_a_coroutine_that_ignores_the_time_scale_is_hurried_only_by_a_skip():
	for scale in [0.5, 0.0]:
		for speed in [0.5, 4.0, INF]:
			Engine.time_scale = scale
			var forward = runner.fast_forward(never, speed)
			await frames(10)
			for callback in [CoroutineRunner.CALLBACK_IDLE, CoroutineRunner.CALLBACK_PHYSICS]:
				var began = now()
				var options = {"ignore_time_scale": true, "process_callback": callback}
				var woke = await start_with(sleep.bind(1.0), options).join()
				check_near(woke - began, 15 if speed == INF else 60, 1)
			forward.stop()


func test_a_camera_keeps_its_pace_by_the_game_speed():
	var forward = runner.fast_forward(never, 3.0)
	for index in 20:
		if index == 10:
			forward.stop()
		await frames(1)
		check_near(get_process_delta_time() / runner.get_game_speed(), FRAME, 1e-6)


func test_intervals_timers_and_physics_loops_keep_their_rate():
	runner.fast_forward(never, 3.0)
	await frames(5)
	var counts = {"interval": 0, "physics": 0, "seconds": 0, "timer": 0}
	var loop = func(key, wait):
		while true:
			await wait.call(4.0 * FRAME)
			counts[key] += 1
	runner.start(loop.bind("interval", runner.wait_interval))
	runner.start(loop.bind("seconds", runner.wait_seconds))
	var in_physics = {"process_callback": CoroutineRunner.CALLBACK_PHYSICS}
	start_with(loop.bind("physics", runner.wait_seconds), in_physics)
	var timer = add(Timer.new())
	timer.timeout.connect(func(): counts.timer += 1)
	timer.start(4.0 * FRAME)
	await frames(41)
	# A wait of four ticks ends with the second frame of three ticks.
	check_eq(counts, {"interval": 30, "physics": 30, "seconds": 20, "timer": 30})


func test_it_leaves_no_object_behind():
	var counts = []
	for index in 12:
		var forward = runner.fast_forward(never)
		await frames(2)
		forward.stop()
		await frames(3)
		counts.append(Performance.get_monitor(Performance.OBJECT_COUNT))
	check_eq(counts[-1], counts[1])


func test_it_takes_any_item():
	var items = [
		func(): return runner.start(value_after.bind(3, 7)),
		func(): return value_after.bind(3, 7),
		func(): return runner.wait_timeout(value_after.bind(3, 7), 9.0),
		func(): return 7,
	]
	for item in items:
		var result = await runner.fast_forward(item.call()).join()
		check_result(result.value if result.value is CoroutineResult else result, true, 7)
	var forward = runner.fast_forward(pinged)
	await frames(3)
	pinged.emit(7)
	check_result(await forward.join(), true, 7)
	await check_put_back()


func test_a_coroutine_may_fast_forward_itself():
	var cutscene = func():
		runner.fast_forward(runner.get_current())
		return await sleep(4.0)
	check_near(await runner.start(cutscene).join(), 60, 3)
	await check_put_back()


func test_bad_arguments_change_nothing():
	for speed in [NAN, 0.0, -1.0]:
		for until in [note.bind("ran"), runner.wait_seconds(1.0)]:
			expect_error("CoroutineRunner.fast_forward: ")
			check_failed(runner.fast_forward(until, speed), "the speed must be above 0")
	for limit in [NAN, 0.0, -1.0]:
		expect_error("CoroutineRunner.fast_forward: ")
		check_failed(runner.fast_forward(note.bind("ran"), INF, limit), "the limit must be above 0")
	for until in [Callable(), Signal()]:
		expect_error("CoroutineRunner.fast_forward: ")
		check_failed(runner.fast_forward(until), "fast_forward")
	await check_pace(1.0)
	check_eq([trace, runner.get_count()], [[], 0])


func _look_after(generations):
	if generations > 0:
		_look_after.call_deferred(generations - 1)
	else:
		note(settings())


func _pause(paused, handle):
	handle.call(&"pause" if paused else &"resume")
