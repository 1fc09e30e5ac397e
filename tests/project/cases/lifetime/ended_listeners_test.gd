extends "res://support/coroutine_case.gd"
## Which listeners of `ended` stay connected: those that cannot keep the handle alive.


class Dying:
	var handle

	func hear(_result, _label):
		pass

	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			handle.stop()


func test_a_method_stays_connected_and_can_disconnect():
	var listeners = [note, _hear.bind("text", 1), _hear.bind(self), now.unbind(1)]
	listeners.append(note.bind(1).unbind(1))
	for body in [value_after.bind(1, 0), now]:
		for listener in listeners:
			var handle = runner.start(body)
			handle.ended.connect(listener)
			await frames(2)
			check(handle.is_done() and handle.ended.is_connected(listener), str(listener))
			handle.ended.disconnect(listener)


func test_whatever_could_hold_the_handle_is_disconnected():
	var makers = [
		func(handle): return _hear.bind(handle),
		func(handle): return _hear.bind([handle]),
		func(handle): return _hear.bind({"handle": handle}),
		func(handle): return _hear.bind(handle.stop.bind(handle)),
		func(handle): return _hear.unbind(1).bind(handle),
		func(handle): return (func(_result, _label): return [self, handle]).bind(1),
		func(handle): return (func(): return handle).unbind(1),
	]
	for index in makers.size():
		var handle = runner.start(wait_forever)
		handle.ended.connect(makers[index].call(handle))
		handle.stop()
		check_eq(handle.ended.get_connections(), [], "listener %d" % index)


func test_a_listener_that_stays_does_not_keep_the_handle():
	var handle = runner.start(wait_forever)
	handle.ended.connect(note)
	var reference = weakref(handle)
	handle.stop()
	handle = null
	await frames(1)
	check_eq([trace, reference.get_ref()], [[null], null])


func test_a_listener_may_stop_the_coroutine_as_it_is_freed():
	var handle = runner.start(wait_forever)
	var dying = Dying.new()
	dying.handle = handle
	handle.ended.connect(dying.hear.bind("label"))
	dying = null
	check_stopped(handle)


## As the signal watcher of the test framework GUT does.
func test_disconnecting_a_listener_that_held_the_handle_logs_an_error():
	expect_error("Attempt to disconnect a nonexistent connection")
	var handle = runner.start(wait_forever)
	handle.ended.connect(_hear.bind(handle, "ended"))
	handle.stop()
	handle.ended.disconnect(_hear)
	check_eq(steps, 1)


func _hear(_result, _first = null, _second = null):
	steps += 1
