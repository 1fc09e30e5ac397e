extends "res://support/coroutine_case.gd"
## Script errors, which only debug builds report.

var _error_line = 0


func test_an_error_after_a_wait_fails_with_file_and_line():
	if _expect_crash_of("_broken"):
		var handle = note_ending(runner.start(_broken))
		await frames(2)
		check_failed(handle, "script_error_test.gd:%d" % _error_line)
		check_contains(handle.error, "explode")
		check_eq(handle.result, null)
		check_eq(trace, ["cleanup", "ended"])


func test_an_error_in_the_first_step_fails():
	if _expect_crash_of("_explode"):
		check_failed(runner.start(_explode), "explode")


func test_an_error_during_an_emission_fails_the_listener_not_the_emitter():
	if _expect_crash_of("listener"):
		var listen = func():
			await pinged
			[null][0].explode()
		var shout = func():
			await runner.wait_next_frame()
			pinged.emit(null)
			return "survived"
		var listener = start_with(listen, {"name": &"listener"})
		var emitter = runner.start(shout)
		await frames(1)
		check_failed(listener, "explode")
		check_completed(emitter, "survived")


func test_callers_do_not_go_on_and_siblings_do():
	if _expect_crash_of("caller"):
		var body = func():
			await _broken()
			note("went on")
		var caller = start_with(body, {"name": &"caller"})
		var sibling = runner.start(value_after.bind(1, 42))
		await frames(2)
		check_failed(caller, "explode")
		check_completed(sibling, 42)
		check_eq(trace, ["cleanup"])


func test_an_error_in_a_caller_after_its_callee_returned():
	if _expect_crash_of("caller"):
		var middle = func():
			await value_after(1, null)
			[null][0].explode()
		var caller = start_with(func(): note(await middle.call()), {"name": &"caller"})
		await frames(2)
		check_failed(caller, "explode")
		check_eq(trace, [])


func test_an_error_under_recursion_fails():
	if _expect_crash_of("_recurse"):
		var handle = runner.start(_recurse.bind(3))
		await frames(2)
		check_failed(handle, "explode")
		check_eq(trace, [])


func test_the_runner_reports_the_failure_once():
	if _expect_crash_of("crash_after"):
		runner.coroutine_failed.connect(func(failed): note([failed, failed.state]))
		var handle = runner.start(crash_after.bind(1))
		runner.start(value_after.bind(1, 42))
		runner.start(wait_forever).stop()
		await frames(3)
		check_eq(trace, [[handle, CoroutineHandle.STATE_FAILED]])


func test_joiners_and_parents_of_a_failure_go_on():
	if _expect_crash_of("crash_after"):
		var parent = watch(func(): return await runner.start_child(crash_after.bind(2)).join())
		await frames(3)
		check_completed(parent, [null, 2])


func test_a_failure_inside_start_does_not_fail_the_starter():
	if _expect_crash_of("_explode"):
		var handle = runner.start(func(): return runner.start(_explode).state)
		check_completed(handle, CoroutineHandle.STATE_FAILED)


func test_a_predicate_that_errors_fails_its_coroutine_once():
	if _expect_crash_of("poller"):
		var predicate = func(): return now() >= 2 and [null][0].explode()
		var handle = note_ending(watch(runner.wait_until.bind(predicate), {"name": &"poller"}))
		await frames(6)
		check_failed(handle, "explode")
		check_eq(trace, ["ended"])


func test_a_predicate_that_errors_at_once_fails_its_coroutine():
	if _expect_crash_of("poller"):
		var handle = watch(runner.wait_while.bind(_explode), {"name": &"poller"})
		await frames(3)
		check_failed(handle, "explode")


func test_a_failed_assert_fails():
	if _expect_crash_of("asserter"):
		var body = func():
			await runner.wait_next_frame()
			assert(steps > 0, "no steps")
		var handle = start_with(body, {"name": &"asserter"})
		await frames(1)
		check_failed(handle, "no steps")


func test_an_error_in_a_helper_that_it_survives_fails_nothing():
	if skip_in_release():
		return
	expect_script_error()
	var body = func():
		await runner.wait_next_frame()
		_explode()
		return "survived"
	var handle = runner.start(body)
	await frames(1)
	check_completed(handle, "survived")


func test_an_error_in_a_signal_handler_fails_nothing():
	if skip_in_release():
		return
	expect_script_error()
	pinged.connect(_explode.unbind(1))
	var handle = runner.start(func(): pinged.emit(null))
	check_completed(handle)


func test_an_error_in_a_call_without_await_fails_nothing():
	if skip_in_release():
		return
	expect_script_error()
	var body = func():
		crash_after(1)
		return await value_after(1, "survived")
	var handle = runner.start(body)
	await frames(2)
	check_completed(handle, "survived")


func test_compiling_a_broken_script_fails_nothing():
	if skip_in_release():
		return
	expect_error("Parse Error")
	var body = func():
		await runner.wait_next_frame()
		var script = GDScript.new()
		script.source_code = "func broken(:"
		return script.reload()
	var handle = runner.start(body)
	await frames(1)
	check_completed(handle, ERR_PARSE_ERROR)


func test_push_error_fails_nothing():
	expect_error("only a complaint")
	var body = func():
		await runner.wait_next_frame()
		push_error("only a complaint")
	var handle = runner.start(body)
	await frames(1)
	check_completed(handle)


## False in release builds, where the test is skipped.
func _expect_crash_of(coroutine_name):
	if skip_in_release():
		return false
	expect_script_error()
	expect_failure(coroutine_name)
	return true


func _explode():
	return [null][0].explode()


func _broken() -> int:
	runner.on_exit(note.bind("cleanup"))
	await runner.wait_next_frame()
	_error_line = get_stack()[0].line + 1
	return [null][0].explode()


func _recurse(depth):
	if depth == 0:
		await runner.wait_next_frame()
		[null][0].explode()
	await _recurse(depth - 1)
	note(depth)
