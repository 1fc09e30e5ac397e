extends "res://support/pace_case.gd"
## `fast_forward` under `--fixed-fps`, where a frame holds several ticks. It leaves the engine
## between two ticks, which other tests do not expect.

const Sounds = preload("res://support/sounds.gd")


func test_a_scene_ends_as_when_watched():
	var plays = await check_world()
	check(plays[1].frames * 4 < plays[0].frames, "it took %d frames" % plays[1].frames)


func test_input_handlers_read_and_write_the_games_settings():
	await check_input()


func test_a_scene_change_ends_it():
	await check_scene_change()


func test_the_speed_is_the_number_of_ticks_in_a_frame():
	for speed in [1.0, 2.5, 20.0, INF]:
		var forward = runner.fast_forward(never, speed)
		await _check_pace(8.0 if speed == INF else speed)
		check_near(get_physics_process_delta_time(), FRAME, 1e-9)
		check_eq(settings(), before)
		forward.stop()
	await check_put_back()


func test_a_speed_below_one_is_slow_motion():
	runner.fast_forward(never, 0.5)
	await _check_pace(0.5)


func test_a_huge_speed_has_a_limit():
	runner.fast_forward(never, 1e300)
	await _check_pace(128.0)


func test_of_several_the_fastest_counts():
	var forwards = [2.0, 4.0, 3.0].map(func(speed): return runner.fast_forward(never, speed))
	await _check_pace(4.0)
	forwards[1].stop()
	await _check_pace(3.0)


func test_the_pace_is_normal_while_it_is_paused_or_held():
	var forward = runner.fast_forward(never, 4.0)
	for switch in [_pause.bind(forward), get_tree().set_pause, runner.set_paused]:
		await _check_pace(4.0)
		switch.call(true)
		await frames(1)
		check_near(get_process_delta_time(), FRAME, 0.5 * FRAME)
		await _check_pace(1.0)
		switch.call(false)


func test_a_freed_runner_ends_it():
	runner.fast_forward(never)
	await frames(5)
	runner.free()
	await check_put_back()


func test_the_games_own_settings_count():
	runner.fast_forward(never, 4.0)
	await frames(5)
	Engine.time_scale = 0.5
	Engine.physics_ticks_per_second = 30
	await _check_pace(2.0)
	check_near(get_physics_process_delta_time(), 0.5 / 30.0, 1e-9)
	check_eq(settings().slice(0, 2), [0.5, 30])
	Engine.physics_ticks_per_second = 60


func test_late_deferred_calls_see_the_games_settings():
	runner.fast_forward(never)
	await frames(5)
	var look = func(): note(settings())
	create_tween().tween_callback(func(): (func(): look.call_deferred()).call_deferred())
	await frames(2)
	check_eq(trace, [before])


func test_a_hit_stop_has_the_normal_pace_for_half_a_second():
	runner.fast_forward(never, 4.0)
	await frames(5)
	Engine.time_scale = 0.1
	await _check_pace(0.1)
	await frames(20)
	await _check_pace(0.4)


func test_a_coroutine_that_ignores_the_time_scale_is_hurried_too():
	for scale in [0.5, 0.0]:
		Engine.time_scale = scale
		var forward = runner.fast_forward(never, 4.0)
		await frames(40)
		var began = now()
		var woke = await start_with(sleep.bind(2.0), {"ignore_time_scale": true}).join()
		check_near(woke - began, 30, 1)
		forward.stop()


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


func test_a_coroutine_is_skipping_only_at_an_infinite_speed():
	var cutscene = runner.start(func(): await runner.wait_skip())
	runner.fast_forward(cutscene, 100.0)
	await frames(3)
	check_eq([cutscene.is_skipping(), cutscene.is_done()], [false, false])
	runner.fast_forward(cutscene)
	await frames(2)
	check_completed(cutscene)


func test_a_coroutine_is_not_skipping_while_the_fast_forward_stands():
	var cutscene = runner.start(wait_forever)
	var forward = runner.fast_forward(cutscene)
	for change in [func(): pass, forward.pause, forward.resume, forward.stop]:
		change.call()
		note(cutscene.is_skipping())
	check_eq(trace, [true, false, true, false])
	check_eq(cutscene.state, CoroutineHandle.STATE_RUNNING)


func test_the_sound_that_it_awaits_is_stopped():
	var player = add(Sounds.player(30.0))
	player.play()
	var cutscene = runner.start(func(): return await runner.wait_audio(player))
	runner.fast_forward(cutscene)
	await frames(2)
	check_completed(cutscene, true)
	check(not player.playing)
	await Sounds.dispose(self, player)


func test_end_skip_ends_it_and_the_callable_plays_on():
	var cutscene = func():
		note(runner.get_current().is_skipping())
		await runner.wait_seconds(2.0)
		runner.get_current().end_skip()
		note(runner.get_current().is_skipping())
		var began = now()
		note(await sleep(1.0) - began)
	var forward = runner.fast_forward(cutscene)
	await frames(20)
	check_stopped(forward)
	await frames(60)
	check_eq(trace.slice(0, 2), [true, false])
	check_near(trace[2], 60, 1)


func test_a_coroutine_may_fast_forward_itself():
	var cutscene = func():
		runner.fast_forward(runner.get_current())
		return await sleep(4.0)
	check_near(await runner.start(cutscene).join(), 30, 3)
	await check_put_back()


func test_bad_arguments_change_nothing():
	for speed in [NAN, 0.0, -1.0]:
		for until in [note.bind("ran"), runner.wait_seconds(1.0)]:
			expect_error("CoroutineRunner.fast_forward: ")
			check_failed(runner.fast_forward(until, speed), "the speed must be above 0")
	for until in [Callable(), Signal()]:
		expect_error("CoroutineRunner.fast_forward: ")
		check_failed(runner.fast_forward(until), "fast_forward")
	await _check_pace(1.0)
	check_eq([trace, runner.get_count()], [[], 0])


func _pause(paused, handle):
	handle.call(&"pause" if paused else &"resume")


## In the game time of a frame, as a multiple of the normal one.
func _check_pace(pace):
	await frames(6)
	check_near(get_process_delta_time() / FRAME, pace, 0.001, "pace")
