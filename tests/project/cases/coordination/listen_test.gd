extends "res://support/coroutine_case.gd"
## `listen`, and the filter of `wait_signal`.

signal moved(x, y)


func test_five_emissions_arrive_in_one_frame_during_other_waits_and_during_a_pause():
	var listener = runner.start(_collect)
	range(5).map(pinged.emit)
	await frames(2)
	range(5, 10).map(pinged.emit)
	listener.pause()
	await frames(2)
	range(10, 15).map(pinged.emit)
	listener.resume()
	await frames(20)
	check_eq(trace, range(15))
	listener.stop()
	check(not pinged.has_connections())


func test_values_are_what_await_gives():
	var channels = [runner.listen(never), runner.listen(moved)]
	never.emit()
	moved.emit(1, 2)
	check_result(await channels[0].receive(), true, null)
	check_result(await channels[1].receive(), true, [1, 2])


func test_it_closes_when_the_emitter_is_freed_and_keeps_its_values():
	var actor = add(Actor.new(self))
	var channels = [runner.listen(actor.poked), runner.listen(actor.renamed)]
	var waiter = watch(channels[1].receive)
	actor.poked.emit(1)
	actor.free()
	check_result(await channels[0].receive(), true, 1)
	check_result(await channels[0].receive(), false, null)
	check_result((await waiter.join())[0], false, null)


func test_it_disconnects_when_it_is_closed_or_dropped():
	var channel = runner.listen(pinged)
	check(pinged.has_connections())
	channel.close()
	check(not pinged.has_connections())
	channel = runner.listen(pinged)
	channel = null
	check(not pinged.has_connections())


func test_it_loses_nothing_without_a_capacity():
	var channel = runner.listen(pinged)
	range(5000).map(pinged.emit)
	check_eq([channel.size(), channel.dropped, (await channel.receive()).value], [5000, 0, 0])


func test_it_closes_with_an_error_at_a_million_values():
	if skip_when_emulated():
		return
	expect_error('signal "never" has 1000000 values that nobody has received, and closes')
	var channel = runner.listen(never)
	for index in 1_000_002:
		never.emit()
	check_eq([channel.size(), never.has_connections()], [1_000_000, false])


func test_it_drops_the_oldest_and_warns_once():
	if OS.is_debug_build():
		expect_error('signal "pinged" is full')
	var channel = runner.listen(pinged, 2)
	range(5).map(pinged.emit)
	check_eq([channel.dropped, (await channel.receive()).value], [3, 3])


func test_bad_arguments_give_a_closed_channel():
	expect_error("CoroutineRunner.listen: the Signal is invalid")
	expect_error("CoroutineRunner.listen: the capacity must be at least 0: -2")
	expect_error("CoroutineRunner.listen: a wait is no signal")
	allow_errors("never awaited")
	check_result(await runner.listen(Signal()).receive(), false, null)
	check_result(await runner.listen(pinged, -2).receive(), false, null)
	check_result(await runner.listen(runner.wait_frames(1)).receive(), false, null)


func test_a_filter_sees_each_emission_also_during_a_pause():
	var is_mine = func(id):
		note(id)
		return id == 3
	var waiter = watch(runner.wait_signal.bind(pinged, INF, is_mine))
	pinged.emit(1)
	waiter.pause()
	[2, 3, 4].map(pinged.emit)
	await frames(2)
	check(not waiter.is_done())
	waiter.resume()
	check_result((await waiter.join())[0], true, 3)
	check_eq(trace, [1, 2, 3])
	check(not pinged.has_connections())


func test_a_filter_gets_the_arguments_and_resumes_during_the_emission():
	var waiter = watch(runner.wait_signal.bind(moved, 1.0, func(x, y): return x == y))
	moved.emit(1, 2)
	moved.emit(2, 2)
	check_result(waiter.result[0], true, [2, 2])


func test_a_filtered_wait_times_out_or_loses_its_emitter():
	var actor = add(Actor.new(self))
	var refuse = func(_value): return false
	var orphan = watch(runner.wait_signal.bind(actor.poked, INF, refuse))
	actor.free()
	check((await runner.wait_signal(pinged, 0.1, refuse)).timed_out)
	check_eq([orphan.result[0].ok, orphan.result[0].timed_out], [false, false])


func test_a_filter_may_emit_again_or_stop_its_coroutine():
	var echo = func(value):
		if value == 1:
			pinged.emit(2)
		return true
	var waiter = watch(runner.wait_signal.bind(pinged, INF, echo))
	pinged.emit(1)
	check_result(waiter.result[0], true, 2)
	waiter = watch(runner.wait_signal.bind(pinged, INF, func(_value): return runner.stop_all()))
	pinged.emit(1)
	check_stopped(waiter)


func test_a_filter_that_cannot_answer_fails_the_coroutine():
	var actor = add(Actor.new(self))
	var filters = {"too many arguments": now, "must not await": sleep, "freed": actor.sleep}
	var waiters = filters.values().map(
		func(it): return watch(runner.wait_signal.bind(pinged, INF, it))
	)
	actor.free()
	for cause in filters:
		expect_error(cause)
	pinged.emit(0.0)
	for index in waiters.size():
		check_failed(waiters[index], filters.keys()[index])


func _collect():
	var channel = runner.listen(pinged)
	while true:
		note((await channel.receive()).value)
		await runner.wait_next_frame()
