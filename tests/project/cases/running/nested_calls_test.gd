extends "res://support/coroutine_case.gd"
## Awaited calls are part of the coroutine that makes them.


func test_values_come_up_through_every_level():
	var handle = runner.start(_nest.bind(3, next_ping))
	pinged.emit(10)
	check_completed(handle, 13)


func test_calls_that_never_wait_cost_no_frame():
	check_completed(runner.start(_nest.bind(10, func(): return 0)), 10)


func test_returning_through_callers_costs_no_frame():
	var handle = watch(_nest.bind(10, value_after.bind(1, 0)))
	await frames(1)
	check_completed(handle, [10, 1])


func test_a_caller_goes_on_to_further_calls():
	var body = func():
		for index in 3:
			note(await _nest(index, value_after.bind(2, 0)))
			note(await pinged)
	var handle = runner.start(body)
	for value in ["a", "b", "c"]:
		await frames(2)
		pinged.emit(value)
	check_eq(trace, [0, "a", 1, "b", 2, "c"])
	check_completed(handle)


func test_a_stop_three_calls_deep_runs_no_line_and_leaves_no_connection():
	var handle = runner.start(_traced.bind(3))
	handle.stop()
	check_eq(pinged.get_connections(), [])
	pinged.emit(1)
	await frames(2)
	check_eq(trace, [])
	check_stopped(handle)


func test_a_pause_three_calls_deep_keeps_the_arguments():
	var handle = runner.start(_traced.bind(3))
	handle.pause()
	pinged.emit("kept")
	await frames(2)
	check_eq(trace, [])
	handle.resume()
	await frames(1)
	check_eq(trace, ["kept", 1, 2, 3])


func test_a_call_into_another_object_is_stopped_too():
	var actor = add(Actor.new(self))
	var handle = runner.start(func(): await actor.count_frames())
	await frames(2)
	handle.stop()
	await frames(2)
	check_eq(actor.steps, 2)


func test_ten_thousand_levels_unwind():
	var handle = runner.start(_descend.bind(10_000, value_after.bind(1, 0)))
	await frames(102)
	check_completed(handle, 10_000)


func test_ten_thousand_levels_can_be_stopped():
	var handle = runner.start(_descend.bind(10_000, next_ping))
	await frames(102)
	check_eq(pinged.get_connections().size(), 1)
	handle.stop()
	check_stopped(handle)
	check_eq(pinged.get_connections(), [])


func test_a_call_that_plain_code_awaits_too_survives_a_stop():
	var shared = _begin(next_ping)[0]
	_note_result_of(shared)
	var handle = runner.start(func(): note(["coroutine", await shared]))
	handle.stop()
	pinged.emit(7)
	check_eq(trace, [7])


func test_a_shared_call_resumes_every_awaiter():
	var shared = _begin(next_ping)[0]
	var first = runner.start(func(): return await shared)
	var second = runner.start(func(): return await shared)
	_note_result_of(shared)
	pinged.emit(7)
	await frames(1)
	check_completed(first, 7)
	check_completed(second, 7)
	check_eq(trace, [7])


func test_pausing_one_awaiter_does_not_pause_a_shared_call():
	var shared = _begin(next_ping)[0]
	_note_result_of(shared)
	var handle = runner.start(func(): return await shared)
	handle.pause()
	pinged.emit(7)
	check_eq(trace, [7])
	check(not handle.is_done())
	handle.resume()
	await frames(1)
	check_completed(handle, 7)


func test_a_late_awaiter_does_not_hang_when_the_first_is_stopped():
	# The call may go on for it, or end with the first; either releases it.
	allow_errors('Coroutine "late" stopped')
	var shared = _begin(next_ping)[0]
	var first = runner.start(func(): return await shared)
	var late = start_with(func(): return await shared, {"name": &"late"})
	first.stop()
	pinged.emit(7)
	await frames(1)
	check(late.is_done())


func _nest(depth, leaf):
	if depth == 0:
		return await leaf.call()
	return await _nest(depth - 1, leaf) + 1


func _traced(depth):
	if depth == 1:
		note(await pinged)
	else:
		await _traced(depth - 1)
	note(depth)


## Waits every 100 levels, to stay within the engine's call stack on the way down.
func _descend(depth, leaf):
	if depth == 0:
		return await leaf.call()
	if depth % 100 == 0:
		await runner.wait_next_frame()
	return await _descend(depth - 1, leaf) + 1


## Calls `function` and returns its suspended state, which only a native caller receives. It comes
## in an Array, because debug builds refuse any call that returns a bare state.
func _begin(function):
	return [null].map(function.unbind(1))


func _note_result_of(state):
	note(await state)
