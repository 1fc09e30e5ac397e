extends "res://support/coroutine_case.gd"
## Waiting for another coroutine's end.


func test_every_joiner_gets_the_result_in_the_same_frame():
	var target = runner.start(value_after.bind(5, 42))
	var joiners = [watch(target.join), watch(target.join), watch(target.join)]
	await frames(6)
	for joiner in joiners:
		check_completed(joiner, [42, 5])


func test_joining_after_the_end_does_not_wait():
	var target = runner.start(value_after.bind(1, 42))
	await frames(2)
	check_completed(watch(target.join), [42, 2])
	check_eq(await target.join(), 42)
	check_eq(now(), 2)


func test_plain_code_can_join():
	check_eq(await runner.start(value_after.bind(5, 42)).join(), 42)
	check_eq(now(), 5)


func test_a_stopped_coroutine_gives_null_within_the_frame():
	var target = runner.start(value_after.bind(50, 42))
	var joiner = watch(target.join)
	await frames(3)
	target.stop()
	check(not joiner.is_done(), "joins are queued")
	await frames(1)
	check_completed(joiner, [null, 3])


func test_joiners_resume_after_cleanup_and_ended():
	var body = func():
		runner.on_exit(note.bind("cleanup"))
		await runner.wait_next_frame()
		return "joined"
	var target = note_ending(runner.start(body))
	runner.start(func(): note(await target.join()))
	await frames(2)
	check_eq(trace, ["cleanup", "ended", "joined"])


func test_stopping_a_joiner_leaves_its_target_and_other_joiners():
	var target = runner.start(value_after.bind(3, 42))
	var quitter = watch(target.join)
	var stayer = watch(target.join)
	quitter.stop()
	await frames(4)
	check_stopped(quitter)
	check_completed(stayer, [42, 3])


func test_a_paused_joiner_gets_the_result_after_resume():
	var target = runner.start(value_after.bind(2, 42))
	var joiner = watch(target.join)
	joiner.pause()
	await frames(5)
	joiner.resume()
	await frames(1)
	check_completed(joiner, [42, 6])


func test_a_created_coroutine_can_be_joined_before_it_starts():
	var target = runner.create(func(): return 42)
	var joiner = watch(target.join)
	await frames(2)
	target.start()
	await frames(1)
	check_completed(joiner, [42, 2])


func test_joins_cross_runners():
	var target = add(CoroutineRunner.new()).start(next_ping)
	var joiner = watch(target.join)
	await frames(2)
	pinged.emit(42)
	await frames(1)
	check_completed(joiner, [42, 2])


func test_joining_oneself_fails():
	expect_error("CoroutineHandle.join:")
	var body = func():
		await runner.get_current().join()
		note("went on")
	var handle = runner.start(body)
	await frames(1)
	check_failed(handle, "CoroutineHandle.join:")
	check_eq(trace, [])


func test_a_chain_of_three_thousand_joins_ends_in_one_frame():
	var last = runner.start(value_after.bind(2, 0))
	for index in 3000:
		last = runner.start(_one_more_than.bind(last))
	var watcher = watch(last.join)
	await frames(3)
	check_completed(watcher, [3000, 2])


func test_ended_carries_the_result_and_sees_the_final_state():
	var handle = runner.start(value_after.bind(1, 42))
	var id = handle.get_instance_id()
	handle.ended.connect(func(result): note([result, instance_from_id(id).state]))
	await frames(3)
	check_eq(trace, [[42, CoroutineHandle.STATE_COMPLETED]])


func test_ended_can_be_awaited_plainly():
	var target = runner.start(value_after.bind(2, 42))
	var waiter = runner.start(func(): return await target.ended)
	await frames(2)
	check_completed(waiter, 42)


func _one_more_than(handle):
	return await handle.join() + 1
