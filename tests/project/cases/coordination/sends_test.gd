extends "res://support/coroutine_case.gd"
## A send that has ended in its call is withdrawn by its own group, and by nothing else.

var a = CoroutineChannel.new()
var b = CoroutineChannel.new()


func test_a_true_item_withdraws_nobodys_send():
	runner.start(func(): await a.send("theirs"))
	watch(func(): return runner.wait_all([true, never])).stop()
	a.send("unawaited")
	await runner.wait_any([0, true])
	var body = func():
		var sent = await a.send("own")
		await runner.wait_any([0, sent])
	runner.start(body)
	await frames(2)
	check_eq(_drain(a), ["theirs", "unawaited", "own"])


func test_an_awaited_send_gives_a_bool_in_that_step():
	var body = func():
		var first = a.send(1)
		var second = a.send(2)
		var sent: bool = await a.send(3)
		return [sent, await second, await first]
	check_completed(runner.start(body), [true, true, true])
	check_completed(runner.start(a.send.bind(4)), true)
	check_eq(_drain(a), [1, 2, 3, 4])


func test_outside_a_coroutine_it_gives_a_bool_in_that_frame():
	get_tree().paused = true
	for value in 100:
		check(is_same(await a.send(value), true))
	check_eq([_drain(a), now()], [range(100), 0])


func test_a_send_without_await_is_made_in_its_call_and_counts_as_true():
	var body = func():
		check(true if a.send(1) else false)
		a.try_send(2)
		check_eq(_drain(a), [1, 2])
		b.send(3)
	body.call()
	runner.start(body)
	await frames(2)
	b.close()
	check_eq([b.send(4), _drain(b)], [false, [3, 3]])


func test_only_the_losers_are_withdrawn_in_whatever_order_they_were_made():
	var race = func():
		var sends = [a.send(1), b.send(2), a.send(3)]
		b.send("no item")
		return runner.wait_any([sends[2], true, sends[0], sends[1]])
	for is_coroutine in [true, false]:
		check_eq((await _run(race, is_coroutine)).index, 0)
		check_eq([_drain(a), _drain(b)], [[3], ["no item"]])


func test_losers_give_back_the_values_that_they_pushed_out():
	a.overflow = CoroutineChannel.OVERFLOW_DROP_OLDEST
	for capacity in [1, 2, 3]:
		for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]:
			a.capacity = capacity
			["x", "y"].map(a.try_send)
			var dropped = a.dropped
			var sends = [0, 1, 2].map(a.send)
			await runner.wait_any(order.map(func(index): return sends[index]))
			check_eq(_drain(a), ["x", "y", order[0]].slice(-capacity))
			check_eq(a.dropped - dropped, int(capacity < 3))


func test_a_race_does_not_receive_its_own_losing_send():
	var made_first = func():
		var send = a.send("mine")
		return runner.wait_any([a.receive(), send])
	var races = [
		func(): return runner.wait_any([a.receive(), a.send("mine")]),
		func(): return runner.wait_any([a.receive, a.send("mine")]),
		func(): return runner.wait_any([a.receive(), runner.wait_timeout(a.send("mine"), 1.0)]),
		func(): return runner.wait_any([runner.wait_all([a.receive()]), a.send("mine")]),
		made_first,
	]
	for race in races:
		for is_coroutine in [true, false]:
			check_eq((await _run(race, is_coroutine)).index, 1)
			check_eq(_drain(a), ["mine"])


func test_a_receiver_that_waits_gets_only_the_winners_value():
	var receiver = watch(a.receive)
	await runner.wait_any([true, a.send("loser"), a.receive()])
	await runner.wait_any([never, a.send("winner")])
	await frames(1)
	check_eq([receiver.result[0].value, a.size()], ["winner", 0])


func test_a_refused_group_has_sent_nothing():
	expect_error("CoroutineRunner.wait_all: item 1")
	b.capacity = 0
	await runner.wait_all([a.send(1), Callable(), a.send(2), b.send(3)])
	b.capacity = 1
	await frames(1)
	check_eq([a.size(), b.size()], [0, 0])


func test_a_value_that_was_waited_for_is_not_put_back_as_an_item():
	var body = func():
		var got = await a.receive()
		await runner.wait_any([true, got])
	runner.start(body)
	a.try_send(1)
	await frames(1)
	check_eq(a.size(), 0)


func _run(race, is_coroutine):
	return watch(race).result[0] if is_coroutine else await race.call()


func _drain(channel):
	return range(channel.size()).map(func(_index): return channel.receive().value)
