extends "res://support/coroutine_case.gd"
## A wait is a value: it can be kept, and awaited later, again, or by several functions.

var _kept


func test_a_kept_wait_counts_from_its_making():
	var logo = func():
		var began = now()
		var at_least = runner.wait_frames(10)
		await frames(4)
		await at_least
		return now() - began
	check_eq(await runner.start(logo).join(), 10, "started")
	check_eq(await logo.call(), 10, "called plainly")


func test_a_kept_wait_counts_on_the_clock_of_its_maker():
	var logo = func():
		var at_least = runner.wait_seconds(20 * FRAME)
		await pinged
		await at_least
		return now()
	var handle = start_with(logo, {speed_scale = 2.0})
	await frames(4)
	handle.pause()
	await frames(20)
	handle.resume()
	pinged.emit(0)
	check_near(await handle.join(), 30, 1)


func test_a_coroutine_goes_on_at_once_from_a_wait_that_has_ended():
	var body = func():
		var answer = runner.wait_signal(pinged)
		await never
		note((await answer).value)
		note((await answer).value)
	var handle = runner.start(body)
	pinged.emit("yes")
	await frames(3)
	never.emit()
	check_completed(handle)
	check_eq(trace, ["yes", "yes"])


func test_a_wait_never_gives_the_value_of_a_newer_one():
	runner.start(_keep_and_await.bind(runner.wait_signal.bind(pinged)))
	pinged.emit("own")
	for index in 600:
		watch(runner.wait_signal.bind(pinged))
		pinged.emit(index)
		if index % 100 == 0:
			await frames(1)
	check_eq((await watch(_get_kept).join())[0].value, "own", "in a coroutine")
	check_eq((await _kept).value, "own", "in a plain function")


func test_every_awaiter_of_one_wait_goes_on():
	var maker = runner.start(_keep_and_await.bind(runner.wait_frames.bind(5)))
	var others = [watch(_get_kept), watch(runner.wait_all.bind([_kept]))]
	_note_kept()
	await frames(7)
	check_completed(maker)
	check_eq(others.map(func(it): return it.result[1]), [5, 5])
	check_eq(trace, [5])


func test_a_wait_outlives_a_stopped_maker_for_its_other_awaiters():
	var maker = runner.start(_keep_and_await.bind(runner.wait_frames.bind(6)))
	var other = watch(_get_kept)
	_note_kept()
	await frames(2)
	maker.stop()
	await frames(8)
	check_eq([other.result[1], trace], [6, [6]])


func test_a_wait_outlives_a_maker_that_has_returned():
	runner.start(func(): _kept = runner.wait_seconds(6 * FRAME))
	var sleeper = func():
		var wait = runner.wait_seconds(9 * FRAME)
		await runner.wait_frames(3)
		return [wait]
	var made = await runner.start(sleeper).join()
	await _kept
	note(now())
	await made[0]
	check_eq([trace[0], now()], [6, 9])


func test_a_kept_wait_that_has_lost_a_race_goes_on():
	var body = func():
		var limit = runner.wait_frames(10)
		while (await runner.wait_any([limit, pinged])).index == 1:
			note(now())
		return now()
	var handle = runner.start(body)
	for index in 3:
		await frames(2)
		pinged.emit(index)
	check_eq([await handle.join(), trace], [10, [2, 4, 6]])


func test_a_predicate_that_has_lost_is_asked_again_only_once_it_is_awaited():
	var is_due = func():
		note(now())
		return now() >= 8
	var body = func():
		var due = runner.wait_until(is_due)
		await runner.wait_timeout(due, 2 * FRAME)
		await runner.wait_frames(5)
		return await due
	check_eq(await runner.start(body).join(), true)
	check_eq(trace, [0, 1, 2, 7, 8])


func test_a_kept_receive_takes_nothing_until_it_is_awaited():
	var channel = CoroutineChannel.new()
	var body = func():
		var next = channel.receive()
		await pinged
		return (await next).value
	var handle = runner.start(body)
	await frames(1)
	channel.try_send(1)
	await frames(3)
	check_eq(channel.size(), 1)
	pinged.emit(0)
	check_eq([await handle.join(), channel.size()], [1, 0])


func test_a_kept_receive_gives_its_one_value_each_time():
	var channel = CoroutineChannel.new()
	var body = func():
		var next = channel.receive()
		return [(await next).value, (await next).value]
	var handle = runner.start(body)
	[1, 2].map(channel.try_send)
	check_eq([await handle.join(), channel.size()], [[1, 1], 1])


func test_a_kept_receive_that_has_lost_a_race_gives_null():
	var channel = CoroutineChannel.new()
	var body = func():
		var next = channel.receive()
		await runner.wait_any([pinged, next])
		await runner.wait_frames(2)
		return [await next]
	var handle = runner.start(body)
	channel.try_send(1)
	pinged.emit(0)
	check_eq([await handle.join(), channel.size()], [[null], 1])


func test_a_kept_acquire_does_not_keep_the_permit():
	var lock = CoroutineLock.new()
	var first = lock.try_acquire()
	var handle = runner.start(_keep_and_await.bind(lock.acquire))
	first.release()
	await handle.join()
	check(lock.try_acquire() != null, "the lock is still taken")


func test_a_wait_ends_once_it_is_neither_kept_nor_awaited():
	runner.start(func(): _kept = runner.wait_signal(pinged))
	await frames(2)
	check(pinged.has_connections())
	_kept = null
	await frames(2)
	check(not pinged.has_connections())


func test_the_value_of_a_wait_goes_with_the_last_copy():
	var value = RefCounted.new()
	var weak = weakref(value)
	runner.start(_keep_and_await.bind(runner.wait_signal.bind(pinged)))
	pinged.emit(value)
	value = null
	await frames(2)
	check(weak.get_ref() != null)
	_kept = null
	await frames(2)
	check_eq(weak.get_ref(), null)


func test_a_wait_that_its_maker_returns_does_not_keep_that_result_alive():
	var body = func():
		var wait = runner.wait_frames(1)
		await wait
		return [wait, RefCounted.new()]
	var handle = runner.start(body)
	await frames(2)
	var weak = weakref(handle.result[1])
	handle = null
	await frames(2)
	check_eq(weak.get_ref(), null)


func test_thousands_of_waits_can_be_kept():
	var waits = range(3000).map(func(_index): return runner.wait_signal(pinged))
	await frames(3)
	pinged.emit(7)
	var all = await runner.wait_all(waits)
	check_eq(all.value.filter(func(it): return it.value == 7).size(), 3000)


func test_a_kept_wait_is_no_coroutine():
	var body = func():
		var later = runner.wait_seconds(5.0)
		await never
		await later
	var handle = runner.start(body)
	await frames(2)
	check_eq(runner.get_coroutines(), [handle])


func test_the_end_of_a_handle_that_is_done_has_come_already():
	var done = runner.start(value_after.bind(1, "loaded"))
	await frames(3)
	var body = func():
		note(await done.ended)
		note((await runner.wait_signal(done.ended)).value)
		note((await runner.wait_all([done.ended])).value[0])
	var handle = runner.start(body)
	check_completed(handle)
	check_eq(trace, ["loaded", "loaded", "loaded"])


func test_no_wrapper_loses_what_a_receive_has_taken():
	var wrappers = [
		runner.wait_timeout.bind(9.0),
		runner.wait_signal.bind(9.0),
		func(wait): return runner.wait_any([wait]),
		func(wait): return runner.wait_signal(runner.wait_all([wait])),
	]
	for wrap in wrappers:
		var channel = CoroutineChannel.new()
		var handle = runner.start(
			func(): await runner.wait_all([wrap.call(channel.receive()), never])
		)
		await frames(1)
		channel.try_send(1)
		await frames(3)
		note(channel.size())
		handle.stop()
		note(channel.size())
	check_eq(trace, [0, 1, 0, 1, 0, 1, 0, 1])


func _keep_and_await(make):
	_kept = make.call()
	await _kept


func _get_kept():
	return _kept


func _note_kept():
	await _kept
	note(now())
