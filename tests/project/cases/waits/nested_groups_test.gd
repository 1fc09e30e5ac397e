extends "res://support/coroutine_case.gd"
## Groups within groups, up to their limit and beyond.

const LIMIT = 256


func test_groups_nest_up_to_the_limit():
	check((await watch(_fold.bind(LIMIT)).join())[0].ok)
	check((await _fold(LIMIT)).ok)


func test_one_more_fails_the_coroutine():
	expect_error("nested in one another more than 256 deep")
	check_failed(watch(_fold.bind(LIMIT + 1)), "CoroutineRunner.wait_any: waits are nested")


func test_any_depth_gets_one_error():
	expect_error("nested in one another more than 256 deep")
	check_failed(watch(_fold.bind(10_000)), "256 deep")
	check_eq(logged("256 deep").size(), 1)
	check(not never.has_connections())


func test_a_plain_function_gets_one_error_and_null():
	expect_error("nested in one another more than 256 deep")
	check_eq(await _fold(2000), null)
	check_eq(logged("256 deep").size(), 1)


func _fold(count):
	var wait = runner.wait_frames(1)
	for index in count:
		match index % 4:
			0:
				wait = runner.wait_any([wait, never])
			1:
				wait = runner.wait_all([wait])
			2:
				wait = runner.wait_timeout(wait, 5.0)
			3:
				wait = runner.wait_signal(wait)
	return wait
