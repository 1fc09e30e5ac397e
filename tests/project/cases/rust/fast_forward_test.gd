extends "res://support/coroutine_case.gd"
## Rust's fast-forwards and its pause of a runner.


func test_a_coroutine_is_skipping_until_it_ends():
	var cutscene = runner.start(sleep.bind(4.0))
	var forward = SampleFastForward.coroutine(self, cutscene, INF)
	check(cutscene.is_skipping())
	await forward.join()
	check_near(cutscene.result, 60, 3)
	await _check_normal_pace()


func test_a_future_gives_its_value():
	var result = await SampleFastForward.seconds(self, 2.0, 4.0).join()
	check_near(result[1], 30, 3)
	await _check_normal_pace()


func test_the_pace_is_normal_while_a_press_is_awaited():
	var line = runner.start(func(): await runner.wait_action(&"ui_accept"))
	SampleFastForward.coroutine(self, line, INF)
	await _check_normal_pace()
	check(line.is_skipping())


func test_it_gives_up_at_its_limit():
	allow_errors("it has given up after 1 game seconds")
	check_eq(await SampleFastForward.within(self, runner.start(wait_forever), 1.0).join(), false)
	check_eq(await SampleFastForward.within(self, runner.start(sleep.bind(0.5)), 1.0).join(), true)
	await _check_normal_pace()


func test_the_game_speed_is_told():
	var forward = SampleFastForward.seconds(self, 2.0, 3.0)
	await frames(6)
	check_eq(SampleFastForward.game_speed(self), 3.0)
	forward.stop()
	await _check_normal_pace()


func test_it_fails_in_a_game_that_does_not_forward_the_end_of_a_frame():
	SampleFastForward.set_forwards_frames(false)
	# The first call comes before a frame's end has been missed, as in a game's first frame.
	for delay in [3, 0]:
		expect_error("has to call godot_coroutines::on_main_loop_frame()")
		var forward = runner.fast_forward(never)
		if delay > 0:
			await frames(delay)
		check_failed(forward, "on_main_loop_frame")
	SampleFastForward.set_forwards_frames(true)
	await _check_normal_pace()


func test_a_bad_speed_fails_it():
	expect_error("RunnerExt::fast_forward: the speed must be above 0: NaN")
	var cutscene = runner.start(wait_forever)
	check_failed(SampleFastForward.coroutine(self, cutscene, NAN), "speed")
	check(not cutscene.is_skipping())
	await _check_normal_pace()


func test_a_paused_runner_holds():
	runner.start(count_frames)
	check_eq(SampleFastForward.set_paused(self, true), false)
	await frames(3)
	check_eq([steps, SampleFastForward.set_paused(self, false)], [0, true])
	await frames(1)
	check_eq(steps, 1)


## The engine smooths its deltas over a dozen frames, which must not reach into the next test.
func _check_normal_pace():
	await frames(20)
	check_near(get_process_delta_time(), FRAME, 1e-9)
