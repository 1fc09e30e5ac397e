extends "res://support/coroutine_case.gd"
## `CoroutinePromise`.

var promise = CoroutinePromise.new()


func test_early_paused_late_and_repeated_waiters_get_the_one_value():
	var early = watch(promise.wait)
	var paused = watch(promise.wait)
	check_eq(early.get_info().waiting_on, "a promise")
	paused.pause()
	await frames(1)
	check_eq([promise.is_settled(), promise.resolve(7)], [false, true])
	check_eq([promise.resolve(8), promise.reject("no"), promise.is_settled()], [false, false, true])
	await frames(2)
	paused.resume()
	await frames(1)
	var late = watch(promise.wait)
	for handle in [early, paused, late]:
		check_result(handle.result[0], true, 7)
	check_eq([early.result[1], paused.result[1], late.result[1]], [1, 4, 4])
	check_result(await promise.wait(), true, 7)
	check_eq(now(), 4)


func test_a_rejection_has_its_text_as_it_was_given():
	promise.reject.call_deferred("100% [b]kaputt[/b] {ü}")
	var result = await promise.wait()
	check_result(result, false, null)
	check_eq([result.error, result.timed_out], ["100% [b]kaputt[/b] {ü}", false])


func test_resolve_needs_no_value():
	promise.resolve()
	var result = await promise.wait()
	check_result(result, true, null)
	check_eq(result.error, "")


func test_a_timeout_counts_game_time_in_and_outside_a_coroutine():
	var slow = watch(promise.wait.bind(0.25), {"speed_scale": 0.5})
	check((await promise.wait(0.25)).timed_out)
	check_eq(now(), 15)
	await frames(15)
	check_eq([slow.result[0].timed_out, slow.result[1]], [true, 30])


func test_dropped_unsettled_it_rejects():
	var waiter = runner.start(func(): return await promise.wait())
	promise = null
	await frames(1)
	check_result(waiter.result, false, null)
	check_contains(waiter.result.error, "dropped")


func test_debug_builds_warn_of_a_rejection_that_nobody_waited_for():
	if OS.is_debug_build():
		expect_error("nobody waited for it: no network")
	check(promise.reject("no network"))
	promise = null


func test_a_nan_timeout_fails_the_waiter_alone():
	expect_error("CoroutinePromise.wait: the timeout is NaN")
	check_failed(watch(promise.wait.bind(NAN)), "NaN")
	check(not promise.is_settled())
