extends "res://support/coroutine_case.gd"
## What `start` and `create` accept, and when the first step runs.


func test_the_first_step_runs_inside_start():
	var body = func():
		note("body")
		await runner.wait_next_frame()
		note("resumed")
	note("before")
	var handle = runner.start(body)
	note("after")
	check_eq(trace, ["before", "body", "after"])
	check_eq(handle.state, CoroutineHandle.STATE_RUNNING)
	check(not handle.is_done())
	await frames(1)
	check_eq(trace, ["before", "body", "after", "resumed"])
	check_completed(handle)


func test_a_function_that_never_waits_completes_at_once():
	var handle = runner.start(_answer)
	check_completed(handle, 42)
	check(handle.is_done())
	check_eq(handle.stop_reason, CoroutineHandle.REASON_NONE)
	check_eq(handle.error, "")
	check_eq(runner.get_count(), 0)


func test_every_kind_of_callable_gives_its_result():
	var tree = get_tree()
	var with_self = func(): return await value_after(1, "with self")
	var without_self = func():
		await tree.process_frame
		return "without self"
	var handles = [
		runner.start(with_self),
		runner.start(without_self),
		runner.start(_static_body.bind(tree)),
		runner.start(value_after.bind(1, "bound")),
		runner.start(value_after.bind("bound twice").bind(1)),
		runner.start(Callable(self, &"_answer")),
		runner.start(get_class),
	]
	await frames(1)
	check_eq(
		handles.map(func(handle): return handle.result),
		["with self", "without self", "static", "bound", "bound twice", 42, "Node"]
	)


func test_results_of_any_type_come_back_unchanged():
	for value in [null, false, 0, 1.5, "text", Vector3.UP, [], [1, [2]], {"a": 1}, self, pinged]:
		var handle = runner.start(value_after.bind(1, value))
		await frames(1)
		check_completed(handle, value)


func test_default_arguments_are_filled_in():
	var handle = runner.start(_with_default)
	await frames(1)
	check_completed(handle, "default")


func test_a_created_coroutine_does_nothing_until_started():
	var handle = runner.create(note.bind("ran"))
	await frames(2)
	check_eq(handle.state, CoroutineHandle.STATE_READY)
	check(not handle.is_done())
	check_eq(trace, [])
	check_eq(handle.start(), handle)
	check_eq(trace, ["ran"])


func test_starting_a_handle_twice_runs_it_once():
	var handle = runner.create(count_frames)
	handle.start()
	handle.start()
	await frames(3)
	check_eq(steps, 3)


func test_a_created_coroutine_that_is_dropped_lets_go_of_its_arguments():
	# In a function of its own, so that no temporary keeps the argument alive.
	var create_and_drop = func():
		var argument = RefCounted.new()
		runner.create(note.bind(argument))
		return weakref(argument)
	var reference = create_and_drop.call()
	await frames(1)
	check_eq(reference.get_ref(), null)


func test_dropping_the_handle_does_not_stop_the_coroutine():
	runner.start(count_frames)
	await frames(5)
	check_eq(steps, 5)


func test_a_connection_to_ended_outlives_the_dropped_handle():
	runner.start(value_after.bind(2, 42)).ended.connect(note)
	await frames(2)
	check_eq(trace, [42])


func test_one_function_runs_as_many_independent_coroutines():
	var slow = runner.start(sleep.bind(0.2))
	var quick = runner.start(sleep.bind(0.1))
	await frames(12)
	check_eq([slow.result, quick.result], [12, 6])


func test_a_returned_handle_is_adopted():
	var started = []
	var launcher = func():
		started.append(runner.start(value_after.bind(2, 42)))
		return started[0]
	var handle = runner.start(launcher)
	check_eq(handle, started[0])
	check_eq(runner.get_count(), 1)
	await frames(2)
	check_completed(handle, 42)


func test_a_handle_returned_after_a_wait_is_only_a_result():
	var other = runner.start(wait_forever)
	var handle = runner.start(value_after.bind(1, other))
	await frames(1)
	check_completed(handle, other)


func test_a_returned_wait_is_awaited():
	var handle = runner.start(runner.wait_until.bind(func(): return now() == 3))
	await frames(2)
	check_eq(handle.state, CoroutineHandle.STATE_RUNNING)
	await frames(1)
	check_completed(handle, true)


func test_get_current_is_the_innermost_coroutine():
	var inner = runner.create(func(): note(runner.get_current()))
	var body = func():
		note(runner.get_current())
		inner.start()
		note(runner.get_current())
		await runner.wait_next_frame()
		note(runner.get_current())
	var outer = runner.start(body)
	check_eq(runner.get_current(), null)
	await frames(1)
	check_eq(trace, [outer, inner, outer, outer])
	check_eq(runner.get_current(), null)


func test_get_current_is_restored_after_an_emission_wakes_another():
	var listen = func():
		await pinged
		note(runner.get_current())
	var shout = func():
		pinged.emit(1)
		note(runner.get_current())
	var listener = runner.start(listen)
	var emitter = runner.start(shout)
	check_eq(trace, [listener, emitter])


func _answer():
	return 42


func _with_default(value = "default"):
	await runner.wait_next_frame()
	return value


static func _static_body(tree):
	await tree.process_frame
	return "static"
