extends "res://support/coroutine_case.gd"
## Plain awaits of signals, and `wait_signal`.

signal bare
signal paired(first, second)

var _depth = 0
var _deepest = 0


func test_a_plain_await_resumes_during_the_emission():
	runner.start(func(): note(await pinged))
	pinged.emit("resumed")
	note("emitted")
	check_eq(trace, ["resumed", "emitted"])
	check_eq(pinged.get_connections(), [])


func test_wait_signal_resumes_during_the_emission():
	var handle = watch(runner.wait_signal.bind(pinged))
	pinged.emit(7)
	check_result(handle.result[0], true, 7)
	check_eq(handle.result[0].timed_out, false)
	check_eq(pinged.get_connections(), [])


func test_the_value_is_what_await_would_give():
	var emissions = [
		[bare, [], null],
		[pinged, [7], 7],
		[pinged, [null], null],
		[pinged, [[]], []],
		[pinged, [[1, 2]], [1, 2]],
		[paired, [1, "b"], [1, "b"]],
	]
	for emission in emissions:
		var source = emission[0]
		var plain = runner.start(func(): return await source)
		var wrapped = watch(runner.wait_signal.bind(source))
		callv("emit_signal", [source.get_name()] + emission[1])
		check_completed(plain, emission[2])
		check_result(wrapped.result[0], true, emission[2])


func test_engine_signals_work_too():
	var node = add(Node.new())
	var handle = runner.start(func(): return await node.child_entered_tree)
	var child = Node.new()
	node.add_child(child)
	check_completed(handle, child)


func test_a_loop_sees_each_emission_once():
	var body = func():
		while true:
			note(await pinged)
	runner.start(body)
	for value in 3:
		pinged.emit(value)
	await frames(1)
	check_eq(trace, [0, 1, 2])


func test_waiters_resume_in_the_order_they_began_whatever_their_priority():
	var body = func(label):
		await pinged
		note(label)
	for priority in [0, 10, 5]:
		start_with(body.bind(priority), {"priority": priority})
	pinged.emit(null)
	check_eq(trace, [0, 10, 5])


func test_stopping_one_waiter_leaves_the_others():
	var handles = [runner.start(next_ping), runner.start(next_ping), runner.start(next_ping)]
	handles[0].stop()
	pinged.emit(7)
	check_eq(handles.map(func(handle): return handle.result), [null, 7, 7])


func test_a_waiter_started_during_an_emission_waits_for_the_next():
	var body = func():
		await pinged
		note(runner.start(next_ping))
	runner.start(body)
	runner.start(next_ping)
	pinged.emit("first")
	check(not trace[0].is_done())
	pinged.emit("second")
	check_completed(trace[0], "second")


func test_an_emission_inside_an_emission_resumes_each_waiter_once():
	var echo = func():
		await pinged
		pinged.emit("inner")
	var listen = func():
		note(await pinged)
		note(await never)
	runner.start(echo)
	runner.start(listen)
	pinged.emit("outer")
	await frames(1)
	check_eq(trace.size(), 1)


func test_other_connections_are_left_alone():
	pinged.connect(note)
	runner.start(next_ping).stop()
	pinged.emit(7)
	check_eq(trace, [7])
	check_eq(pinged.get_connections().size(), 1)


func test_inspecting_the_connection_of_an_await_harms_nothing():
	var handle = runner.start(next_ping)
	var state = instance_from_id(pinged.get_connections()[0].callable.get_object_id())
	check_contains(str(state), "GDScriptFunctionState")
	check(state.has_signal(&"completed") and not state.has_signal(&"no_such"))
	check(state.has_method(&"get_class") and not state.has_method(&"no_such"))
	check_eq(state.get(&"no_such"), null)
	for list in [state.get_signal_list(), state.get_method_list(), state.get_property_list()]:
		check(not list.is_empty())
	state.notification(NOTIFICATION_READY)
	pinged.emit(7)
	check_completed(handle, 7)


func test_a_timeout_is_reported_and_disconnects():
	var handle = watch(runner.wait_signal.bind(pinged, 0.5))
	await frames(30)
	check_result(handle.result[0], false, null)
	check_eq(handle.result[0].timed_out, true)
	check_eq(handle.result[1], 30)
	check_eq(pinged.get_connections(), [])


func test_an_unused_timeout_does_not_cut_the_next_wait_short():
	var body = func():
		await runner.wait_signal(pinged, 0.1)
		return await sleep(0.5)
	var handle = runner.start(body)
	pinged.emit(null)
	await frames(30)
	check_completed(handle, 30)


func test_wait_signal_ends_when_the_emitter_is_freed():
	var actor = add(Actor.new(self))
	var handle = watch(runner.wait_signal.bind(actor.poked))
	actor.free()
	await frames(1)
	check_result(handle.result[0], false, null)
	check_eq(handle.result[0].timed_out, false)


func test_emissions_nest_64_deep_and_queue_beyond():
	var actors = []
	for index in 201:
		actors.append(add(Actor.new(self)))
	for index in 200:
		runner.start(_relay.bind(actors[index].poked, actors[index + 1].poked))
	var last = watch(func(): return await actors[200].poked)
	actors[0].poked.emit(0)
	check_eq(_deepest, 64)
	check(not last.is_done())
	await frames(1)
	check_eq(_deepest, 1 + 64, "a queued step and the emissions within it")
	check_completed(last, [200, 0])


func _relay(from, to):
	var value = await from
	_depth += 1
	_deepest = maxi(_deepest, _depth)
	to.emit(value + 1)
	_depth -= 1
