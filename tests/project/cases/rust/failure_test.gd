extends "res://support/coroutine_case.gd"
## Panics, errors and bad arguments in Rust. gdext logs each panic before the coroutine fails of it.


func test_a_panic_fails_one_coroutine_with_file_and_line():
	_expect_panic()
	runner.coroutine_failed.connect(note)
	var handle = SampleFailures.panic(self)
	var joiner = SampleWaits.join(self, handle)
	await _check_runner_works()
	check_failed(handle, "out of cheese")
	check_contains(handle.error, trace[0])
	check_eq(trace.slice(1), ["cleanup", handle])
	check_contains(joiner.result[0], "Failed(")


func test_a_panic_on_a_worker_fails_its_coroutine_with_file_and_line():
	_expect_panic()
	var handle = SampleFailures.panic_on_worker(self)
	await eventually(handle.is_done)
	check_failed(handle, "out of cheese")
	check_contains(handle.error, trace[0])


func test_a_predicate_that_panics_is_not_asked_again():
	_expect_panic()
	var handle = SampleFailures.panic_in_predicate(self)
	await _check_runner_works()
	check_failed(handle, "out of cheese")
	check_eq(trace, ["asked", "asked"])


func test_a_panic_in_a_cleanup_spares_the_others():
	allow_errors("out of cheese")
	expect_error('A cleanup of coroutine "watch" failed')
	var handle = note_ending(SampleFailures.panic_in_cleanup(self))
	await frames(1)
	handle.stop()
	check_stopped(handle)
	check_eq(trace, ["cleanup", "ended"])


func test_an_err_fails_and_an_ok_completes():
	expect_error("failed: invalid digit")
	var handles = [SampleFailures.parse(self, "4x"), SampleFailures.parse(self, "42")]
	await frames(1)
	check_failed(handles[0], "invalid digit")
	check_completed(handles[1], 42)


func test_fail_gives_its_message():
	await _check_refused(SampleFailures.fail(self, "no path"), "no path")


func test_joining_oneself_fails():
	await _check_refused(SampleFailures.join_itself(self), "its own end")


func test_a_nan_length_fails():
	await _check_refused(SampleWaits.seconds(self, [NAN]), "NaN")


func test_any_of_nothing_fails():
	await _check_refused(SampleGroups.any(self, []), "any")


func test_an_unknown_signal_fails():
	await _check_refused(SampleWaits.emission(self, Signal(self, &"typo")), "typo")


func test_an_unknown_animation_fails():
	var player = add(AnimationPlayer.new())
	await _check_refused(SampleWaits.animation(self, player, &"typo"), "typo")


func test_a_target_of_the_wrong_type_fails():
	var handle = SampleWaits.move_to(self, add(Node3D.new()), Vector2.ONE, 1.0)
	await _check_refused(handle, "wait::move_to:")


func test_a_negative_speed_fails():
	expect_error("speed_scale")
	check_failed(SampleOptions.sleep(self, 1.0, {speed_scale = -1.0}), "speed_scale")


func test_a_child_outside_a_coroutine_fails():
	expect_error("child")
	check_failed(SampleOptions.sleep(self, 1.0, {child = true}), "child")


func test_an_invalid_callable_is_refused():
	expect_error("RunnerExt::start:")
	expect_error("wait::call:")
	check_failed(SampleControl.start_script(self, Callable()), "invalid")
	check_contains((await SampleWaits.call_script(self, sleep).join())[0], "too few arguments")


func test_a_bad_shake_fails_and_replaces_nothing():
	expect_error("RunnerExt::shake:")
	var camera = add(Camera2D.new())
	var shaking = SampleControl.shake(self, camera, 1.0, 5.0)
	check_failed(SampleControl.shake(self, camera, 1.0, NAN), "magnitude")
	check(not shaking.is_done())


## This also shows that the sample game is built without the feature.
func test_a_worker_that_reaches_for_a_runner_fails_its_coroutine():
	if skip_without_threads():
		return
	allow_errors("experimental-threads")
	expect_failure("watch")
	var handle = SampleFailures.start_on_worker(self)
	await eventually(handle.is_done)
	check_failed(handle, "experimental-threads")
	await _check_runner_works()


func test_a_worker_is_refused_the_global_runner():
	if skip_without_threads():
		return
	allow_errors("experimental-threads")
	expect_failure("watch")
	var handle = SampleFailures.global_on_worker(self)
	await eventually(handle.is_done)
	check_failed(handle, "experimental-threads")
	await _check_runner_works()


func test_a_freed_owner_or_camera_fails():
	expect_error("the owner has been freed")
	expect_error("the owner has been freed")
	check_failed(SampleFailures.for_freed_owner(self), "freed")
	check_failed(SampleFailures.shake_freed_camera(self), "freed")


func test_a_freed_runner_stops_what_is_started_on_it():
	check_stopped(SampleFailures.on_freed_runner(self), CoroutineHandle.REASON_RUNNER_FREED)
	check_eq(trace, [0])


func test_waits_on_freed_nodes_give_false():
	check_eq(await SampleFailures.wait_on_freed_nodes(self).join(), [[false, false], 0])


func test_the_257th_nested_start_is_refused():
	expect_error("256 starts")
	SampleFailures.nest_starts(self, 1000)
	check_eq(trace, range(1, 257))
	await _check_runner_works()


func test_an_endless_skip_is_cut_off_and_runs_on_normally():
	expect_error("CoroutineHandle.skip:")
	var handle = SampleOptions.repeat(self, null, {at_once = true})
	handle.skip()
	check_near(trace.size(), 100_000, 1)
	await frames(1)
	trace.clear()
	await frames(5)
	check_eq(trace.size(), 5)


func _expect_panic():
	allow_errors("out of cheese")
	expect_failure("watch")


func _check_refused(handle, cause):
	expect_failure("watch")
	await _check_runner_works()
	check_failed(handle, cause)


func _check_runner_works():
	var began = now()
	check_eq(await SampleWaits.frames(self, 3).join(), [null, began + 3])
