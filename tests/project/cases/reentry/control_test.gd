extends "res://support/coroutine_case.gd"
## Stopping and restarting from bodies, predicates, cleanups and handlers.


func test_a_stop_from_inside_runs_on_to_the_next_await():
	var waits = [
		runner.wait_next_frame,
		runner.wait_seconds.bind(0.01),
		next_ping,
		func(): await get_tree().process_frame,
	]
	var body = func(wait):
		runner.on_exit(note.bind("cleanup"))
		await runner.wait_next_frame()
		runner.get_current().stop()
		runner.get_current().stop()
		note("rest of the step")
		await wait.call()
		note("after the await")
	for wait in waits:
		trace.clear()
		var handle = note_ending(runner.start(body.bind(wait)))
		await frames(1)
		check_stopped(handle)
		check_eq(pinged.get_connections(), [])
		await frames(2)
		check_eq(trace, ["rest of the step", "cleanup", "ended"])


func test_a_stop_from_inside_ends_at_a_wait_that_would_not_suspend():
	var body = func():
		runner.get_current().stop()
		await runner.checkpoint()
		note("after the await")
	check_stopped(runner.start(body))
	check_eq(trace, [])


func test_a_stop_from_inside_discards_the_return_value():
	var body = func():
		runner.get_current().stop()
		return 42
	var handle = runner.start(body)
	check_stopped(handle)
	check_eq(handle.result, null)


func test_a_stop_inside_a_resumed_callee_does_not_resume_its_caller():
	var inner = func():
		await runner.wait_next_frame()
		runner.get_current().stop()
		return "returned"
	var handle = runner.start(func(): note(await inner.call()))
	await frames(2)
	check_stopped(handle)
	check_eq(trace, [])


func test_a_listener_may_stop_the_coroutine_that_woke_it():
	var shout = func():
		runner.on_exit(note.bind("cleanup"))
		await runner.wait_next_frame()
		pinged.emit(runner.get_current())
		note("rest of the step")
		await runner.wait_next_frame()
		note("after the await")
	runner.start(func(): (await pinged).stop())
	var emitter = runner.start(shout)
	await frames(3)
	check_stopped(emitter)
	check_eq(trace, ["rest of the step", "cleanup"])


func test_stop_all_from_a_body():
	var body = func():
		await runner.wait_next_frame()
		runner.stop_all()
		await never
	await _check_all_end_once(runner.start(body))


func test_stop_all_from_a_predicate():
	var predicate = func():
		if now() == 1:
			runner.stop_all()
		return now() >= 1
	await _check_all_end_once(watch(runner.wait_until.bind(predicate)))


func test_stop_all_from_an_ended_handler():
	var first = runner.start(wait_forever)
	first.ended.connect(func(_result): runner.stop_all())
	call_from("_process", first.stop, -1)
	await _check_all_end_once(first)


func test_stop_all_from_a_cleanup_during_stop_all():
	var body = func():
		runner.on_exit(runner.stop_all)
		await never
	call_from("_process", runner.stop_all, -1)
	await _check_all_end_once(runner.start(body))


func test_stop_all_returns_even_if_a_cleanup_starts_its_successor():
	runner.start(_phoenix)
	check_eq(runner.stop_all(), 1)
	check_eq(steps, 2)
	check_eq(runner.get_count(), 1)
	steps = 100


func test_cleanups_that_stop_each_other_run_once():
	var handles = []
	var body = func(other):
		runner.on_exit(func(): handles[other].stop())
		await guard(other)
	handles.append(runner.start(body.bind(1)))
	handles.append(runner.start(body.bind(0)))
	handles[0].stop()
	check_eq(trace, [1, 0])
	check_eq(runner.get_count(), 0)
	handles.clear()


func test_a_restart_from_inside_follows_the_old_cleanup():
	var body = func():
		steps += 1
		note("top")
		runner.on_exit(note.bind("cleanup"))
		await runner.wait_next_frame()
		if steps == 1:
			runner.get_current().restart()
			note("rest of the step")
		await never
	var old = runner.start(body)
	await frames(3)
	check_eq(trace, ["top", "rest of the step", "cleanup", "top"])
	check_stopped(old, CoroutineHandle.REASON_REPLACED)
	check_eq(runner.get_count(), 1)


func test_a_restart_from_an_ended_handler():
	var old = runner.start(sleep.bind(0.1))
	old.ended.connect(func(_result): note(old.restart()), CONNECT_ONE_SHOT)
	await frames(12)
	check_completed(trace[0], 12)


func test_a_predicate_may_pause_its_own_coroutine():
	var predicate = func():
		if now() == 2:
			runner.find(self, &"poller").pause()
		return now() >= 2
	var handle = watch(runner.wait_until.bind(predicate), {"name": &"poller"})
	await frames(5)
	check_eq(handle.state, CoroutineHandle.STATE_PAUSED)
	handle.resume()
	await frames(1)
	check_completed(handle, [true, 6])


func test_a_predicate_may_start_coroutines_and_emit():
	var listener = runner.start(next_ping)
	var predicate = func():
		if now() == 1:
			for index in 100:
				runner.start(count_frames)
			pinged.emit(7)
		return now() == 2
	var handle = watch(runner.wait_until.bind(predicate))
	await frames(2)
	check_completed(handle, [true, 2])
	check_completed(listener, 7)
	check_eq(steps, 100)


func test_a_body_may_advance_another_runner():
	var manual = add(CoroutineRunner.new())
	manual.process_callback = CoroutineRunner.CALLBACK_MANUAL
	var inner = manual.start(func(): return await manual.wait_next_frame())
	var body = func():
		await runner.wait_next_frame()
		manual.advance(0.5)
		return await sleep(0.1)
	var outer = runner.start(body)
	await frames(7)
	check_completed(inner, 0.5)
	check_completed(outer, 7)


func test_a_failure_handler_may_use_the_runner():
	expect_error("CoroutineRunner.wait_seconds:")
	var bystander = runner.start(wait_forever)
	var recover = func(_failed):
		runner.stop_all()
		runner.start(count_frames)
	runner.coroutine_failed.connect(recover)
	runner.start(sleep.bind(NAN))
	await frames(3)
	check_stopped(bystander)
	check_eq(steps, 3)


func _check_all_end_once(first):
	var handles = [first, runner.start(count_frames), runner.start(next_ping)]
	for handle in handles:
		note_ending(handle)
	await frames(3)
	for handle in handles:
		check_stopped(handle)
	check_eq(trace, ["ended", "ended", "ended"])
	check_eq(steps, 0)


func _phoenix():
	steps += 1
	runner.on_exit(_rise_again)
	await never


func _rise_again():
	if steps < 100:
		runner.start(_phoenix)
