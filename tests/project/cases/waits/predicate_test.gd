extends "res://support/coroutine_case.gd"
## `wait_until` and `wait_while`.


func test_a_condition_that_already_holds_costs_no_frame():
	check_completed(watch(runner.wait_until.bind(func(): return true)), [true, 0])
	check_completed(watch(runner.wait_while.bind(func(): return false)), [true, 0])


func test_the_predicate_is_checked_now_and_then_once_a_frame():
	var handle = watch(runner.wait_until.bind(_true_from.bind(3)))
	await frames(6)
	check_eq(trace, [0, 1, 2, 3])
	check_completed(handle, [true, 3])


func test_wait_while_ends_when_the_predicate_turns_false():
	var handle = watch(runner.wait_while.bind(func(): return now() < 4))
	await frames(4)
	check_completed(handle, [true, 4])


func test_a_timeout_gives_false_and_ends_the_polling():
	var until = watch(runner.wait_until.bind(_true_from.bind(100), 0.1))
	var during = watch(runner.wait_while.bind(func(): return true, 0.1))
	await frames(6)
	check_completed(until, [false, 6])
	check_completed(during, [false, 6])
	trace.clear()
	await frames(5)
	check_eq(trace, [])


func test_a_timeout_is_in_game_time():
	var handle = watch(runner.wait_until.bind(func(): return false, 1.0), {"speed_scale": 2.0})
	await frames(30)
	check_completed(handle, [false, 30])


func test_a_zero_timeout_waits_one_frame():
	var handle = watch(runner.wait_until.bind(func(): return false, 0.0))
	await frames(1)
	check_completed(handle, [false, 1])


func test_an_unused_timeout_does_not_cut_the_next_wait_short():
	var body = func():
		await runner.wait_until(_true_from.bind(2), 0.1)
		return await sleep(0.5)
	var handle = runner.start(body)
	await frames(32)
	check_completed(handle, 32)


func test_results_are_judged_as_if_would():
	allow_errors("a predicate that gave null")
	var handle = watch(runner.wait_until.bind(func(): return [null, 0, self][mini(now(), 2)]))
	await frames(2)
	check_completed(handle, [true, 2])


func test_no_polling_while_paused_or_after_a_stop():
	var handle = watch(runner.wait_until.bind(_true_from.bind(100)))
	handle.pause()
	await frames(3)
	handle.resume()
	await frames(1)
	handle.stop()
	await frames(3)
	check_eq(trace, [0, 4])


func test_a_predicate_whose_object_is_freed_fails_its_coroutine():
	expect_error("CoroutineRunner.wait_until:")
	var node = add(Node.new())
	var handle = watch(runner.wait_until.bind(node.is_queued_for_deletion))
	node.free()
	await frames(3)
	check_failed(handle, "CoroutineRunner.wait_until:")


func _true_from(frame):
	note(now())
	return now() >= frame
