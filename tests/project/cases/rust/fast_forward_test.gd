extends "res://support/coroutine_case.gd"
## Rust's fast-forwards and its pause of a runner.


func test_a_coroutine_is_skipping_until_it_ends():
	var cutscene = runner.start(sleep.bind(4.0))
	var forward = SampleFastForward.coroutine(self, cutscene, INF)
	check(cutscene.is_skipping())
	await forward.join()
	check_near(cutscene.result, 30, 3)
	await _check_normal_pace()


func test_a_future_gives_its_value():
	var result = await SampleFastForward.seconds(self, 2.0, 4.0).join()
	check_near(result[1], 30, 3)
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
