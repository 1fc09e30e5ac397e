extends "res://support/coroutine_case.gd"
## A wait that loses a race, times out or is stopped did not happen.

var a = CoroutineChannel.new()
var b = CoroutineChannel.new()


func test_two_channels_get_an_item_each_in_one_frame():
	var race = watch(func(): return runner.wait_any([a.receive(), b.receive()]))
	await frames(1)
	a.try_send("a")
	b.try_send("b")
	await frames(1)
	check_eq(race.result[0].value.value, "a")
	check_eq(_left(), [[], ["b"]])


func test_two_functions_that_receive_get_an_item_each_in_one_frame():
	var take = func(channel): return (await channel.receive()).value
	var race = watch(runner.wait_any.bind([take.bind(a), take.bind(b)]))
	b.try_send("b")
	a.try_send("a")
	await frames(1)
	check_eq(race.result[0].value, "a")
	check_eq(_left(), [[], ["b"]])


func test_receives_that_could_all_end_at_once():
	var races = [
		func(): return runner.wait_any([a.receive(), b.receive(), b.receive()]),
		func(): return runner.wait_any([a.receive(), runner.wait_any([b.receive()])]),
		func(): return runner.wait_any([a.receive(), runner.wait_all([b.receive(), b.receive()])]),
		func(): return runner.wait_any([a.receive(), runner.wait_timeout(b.receive(), 1.0)]),
	]
	for race in races:
		for is_coroutine in [true, false]:
			a.try_send("a")
			[1, 2, 3].map(b.try_send)
			var first = watch(race).result[0] if is_coroutine else await race.call()
			check_eq([first.index, first.value.value], [0, "a"])
			check_eq(_left(), [[], [1, 2, 3]])


func test_sends_that_could_all_end_at_once():
	b.capacity = 1
	b.overflow = CoroutineChannel.OVERFLOW_DROP_OLDEST
	b.try_send("old")
	check_eq((await runner.wait_any([a.send(1), a.send(2), b.send(3), b.send(4)])).index, 0)
	check_eq([_left(), b.dropped], [[[1], ["old"]], 0])


func test_an_earlier_send_is_not_taken_for_an_item():
	await a.send(1)
	await runner.wait_any([0, runner.wait_until(func(): return true)])
	b.try_send(2)
	await a.send(3)
	await runner.wait_any([b.receive(), true])
	check_eq(_left(), [[1, 3], []])


func test_a_send_that_gets_room_as_it_loses_sends_nothing():
	a.capacity = 1
	a.try_send(1)
	var race = watch(func(): return runner.wait_any([b.receive(), a.send(2)]))
	b.try_send("stop")
	await a.receive()
	await race.join()
	check_eq(_left(), [[], []])


func test_a_lock_that_loses_is_free():
	var locks = [CoroutineLock.new(), CoroutineLock.new()]
	var items = locks.map(func(lock): return lock.acquire())
	var first = await runner.wait_any(items)
	check(first.value is CoroutineGuard and locks[0].try_acquire() == null)
	check(locks[1].try_acquire() != null)


func test_a_wait_all_that_times_out_or_is_stopped_gives_back_what_it_had():
	var lock = CoroutineLock.new()
	var all = func(): return runner.wait_all([a.receive(), a.receive(), lock.acquire(), never])
	a.try_send(1)
	var limited = watch(func(): return runner.wait_timeout(all.call(), 0.1))
	[2, 3].map(a.try_send)
	check((await limited.join())[0].timed_out)
	watch(all).stop()
	check_eq(_left(), [[1, 2, 3], []])
	check(lock.try_acquire() != null)


func test_a_value_that_is_given_back_returns_to_its_place_after_a_later_one_has_gone():
	[1, 2, 3].map(a.try_send)
	var first = await runner.wait_any([runner.wait_all([a.receive(), never]), a.receive()])
	check_eq([first.index, first.value.value], [1, 2])
	check_eq(_left(), [[1, 3], []])


func test_a_wait_all_that_ends_keeps_what_it_has():
	a.try_send(1)
	var all = watch(func(): return runner.wait_all([a.receive(), a.receive(), b.send(3)]))
	a.try_send(2)
	var values = (await all.join())[0].value
	check_eq([values[0].value, values[1].value, values[2]], [1, 2, true])
	check_eq(_left(), [[], [3]])


func test_an_item_that_comes_in_the_frame_of_the_timeout_is_received_or_stays():
	for priority in [-1, 1]:
		var sender = func():
			await runner.wait_seconds(0.1)
			a.try_send(priority)
		start_with(sender, {"priority": priority})
		var limited = watch(func(): return runner.wait_timeout(a.receive(), 0.1))
		await frames(7)
		check_eq([limited.result[0].timed_out, a.size()], [priority < 0, int(priority < 0)])
		_left()


func test_a_group_with_a_bad_item_has_taken_nothing():
	expect_error("CoroutineRunner.wait_any: item 1")
	a.try_send(1)
	check_failed(watch(func(): return runner.wait_any([a.receive(), Callable()])), "item 1")
	check_eq(_left(), [[1], []])


## Empties both channels.
func _left():
	var drain = func(channel):
		return range(channel.size()).map(func(_i): return channel.receive().value)
	return [a, b].map(drain)
