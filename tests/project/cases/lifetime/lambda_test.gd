extends "res://support/coroutine_case.gd"
## A handle does not keep a RefCounted alive through the lambda of a coroutine that has ended.


class State:
	var handle
	var ticks = 0

	func enter(runner):
		var tick = func():
			await runner.wait_next_frame()
			ticks += 1
		handle = runner.start(tick)

	func count(runner, step):
		await runner.wait_next_frame()
		ticks += step


func test_an_object_that_keeps_the_handle_of_its_lambda_is_freed():
	for ends_by_itself in [true, false]:
		var state = State.new()
		state.enter(runner)
		if not ends_by_itself:
			state.handle.stop()
		var weak = weakref(state)
		state = null
		await frames(3)
		check_eq(weak.get_ref(), null)


func test_a_later_restart_says_why_it_cannot_be_done():
	expect_error("CoroutineHandle.restart: ")
	var state = State.new()
	state.enter(runner)
	await frames(2)
	check_failed(state.handle.restart(), "lambda")


func test_a_restart_works_until_the_end_has_been_told():
	var state = State.new()
	state.enter(runner)
	var second = state.handle.restart()
	second.ended.connect(func(_result): second.restart())
	await frames(4)
	check_eq(state.ticks, 2)


func test_other_callables_can_be_restarted_at_any_time():
	var state = State.new()
	var bodies = [state.count.bind(runner, 1), func(): state.ticks += 10, func(): note("node")]
	var handles = bodies.map(runner.start)
	await frames(2)
	for handle in handles:
		handle.restart()
	await frames(2)
	check_eq([state.ticks, trace], [22, ["node", "node"]])
