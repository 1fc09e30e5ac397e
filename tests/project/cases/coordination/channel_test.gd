extends "res://support/coroutine_case.gd"
## `CoroutineChannel`.

var channel = CoroutineChannel.new()


func test_its_defaults():
	check_eq([channel.capacity, channel.overflow, channel.dropped, channel.size()], [256, 0, 0, 0])


func test_senders_wait_for_room_and_a_stopped_one_has_sent_nothing():
	channel.capacity = 1
	var senders = [1, 2, 3, 4].map(func(value): return watch(channel.send.bind(value)))
	check_eq(senders[1].get_info().waiting_on, "a channel to send to")
	senders[2].stop()
	var receiver = runner.start(_drain)
	check_eq(receiver.get_info().waiting_on, "a channel to receive from")
	await frames(1)
	check_eq(trace, [1, 2, 4])
	check_completed(senders[3], [true, 0])


func test_closing_refuses_sends_and_keeps_what_is_there():
	channel.capacity = 1
	check_eq(await channel.send(null), true)
	var blocked = watch(channel.send.bind(2))
	channel.close()
	channel.close()
	check_eq([channel.try_send(3), await channel.send(4)], [false, false])
	await _drain()
	await frames(1)
	check_eq(trace, [null, "closed"])
	check_completed(blocked, [false, 0])


func test_an_overflow_drops_one_end_and_counts():
	channel.capacity = 2
	channel.overflow = CoroutineChannel.OVERFLOW_DROP_OLDEST
	check_eq([1, 2, 3].map(channel.try_send), [true, true, true])
	channel.overflow = CoroutineChannel.OVERFLOW_DROP_NEWEST
	check_eq(await channel.send(4), false)
	runner.start(_drain)
	check_eq([trace, channel.dropped], [[2, 3], 2])


func test_without_capacity_a_send_waits_for_a_receiver():
	channel.capacity = 0
	var sender = watch(channel.send.bind(1))
	await frames(2)
	check(not sender.is_done())
	check_result(await channel.receive(), true, 1)
	check_completed(sender, [true, 2])


func test_a_receive_that_has_timed_out_takes_nothing():
	var result = await channel.receive(0.1)
	check_eq([result.ok, result.timed_out, now()], [false, true, 6])
	channel.try_send(1)
	await frames(1)
	check_eq(channel.size(), 1)


func test_a_paused_receiver_is_passed_over_and_keeps_its_place():
	var receivers = range(3).map(func(_index): return watch(channel.receive))
	channel.try_send("a")
	receivers[0].pause()
	await frames(1)
	receivers[0].resume()
	channel.try_send("b")
	await frames(1)
	check_eq([receivers[0].result[0].value, receivers[1].result[0].value], ["b", "a"])
	check(not receivers[2].is_done())


func test_one_that_has_stopped_or_paused_itself_takes_nothing():
	channel.try_send(1)
	for method in [&"stop", &"pause"]:
		var body = func():
			runner.get_current().call(method)
			await channel.receive()
		runner.start(body)
	await frames(1)
	check_eq(channel.size(), 1)


func test_a_receive_that_nobody_awaits_loses_nothing():
	allow_errors("never awaited")
	channel.receive()
	runner.wait_any([channel.receive(), never])
	runner.start(func(): return channel.receive() != null)
	var actor = add(Actor.new(self))
	actor.await_call(channel.receive)
	actor.free()
	runner.start(_drain)
	[1, 2, 3].map(channel.try_send)
	await frames(3)
	check_eq(trace, [1, 2, 3])


func test_a_send_that_nobody_awaits_is_made_once_there_is_room():
	channel.capacity = 1
	channel.send(1)
	channel.send(2)
	runner.start(func(): return [3, 4].map(channel.send))
	await frames(3)
	runner.start(_drain)
	await frames(3)
	check_eq(trace, [1, 2, 3, 4])


func test_values_of_any_kind_pass_and_are_not_kept():
	var thing = RefCounted.new()
	var node = Node.new()
	var weak = weakref(thing)
	[thing, pinged, node].map(channel.try_send)
	thing = null
	node.free()
	check_eq((await channel.receive()).value, weak.get_ref())
	check_eq((await channel.receive()).value, pinged)
	check(not is_instance_valid((await channel.receive()).value))
	check_eq(weak.get_ref(), null)


func test_bad_settings_are_errors_that_lose_nothing():
	expect_error("CoroutineChannel.capacity: it must be at least 0: -1")
	expect_error("CoroutineChannel.overflow: it must be one of the OVERFLOW_ constants: 7")
	[1, 2, 3].map(channel.try_send)
	channel.capacity = -1
	channel.set(&"overflow", 7)
	check_eq([channel.capacity, channel.overflow], [256, CoroutineChannel.OVERFLOW_WAIT])
	channel.capacity = 1
	check_eq([channel.size(), channel.try_send(4)], [3, false])


func _drain():
	var next: CoroutineResult = await channel.receive()
	while next.ok:
		note(next.value)
		next = await channel.receive()
	note("closed")
