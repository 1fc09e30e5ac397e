extends "res://support/coroutine_case.gd"
## What a worker thread may do with locks, promises and channels.

const NEEDS_THREADS = true


func test_a_worker_sends_in_order_and_closes():
	if skip_without_threads():
		return
	var channel = CoroutineChannel.new()
	var work = func():
		channel.capacity = 4
		for value in 100:
			while not channel.try_send([value, RefCounted.new()]):
				OS.delay_usec(100)
		channel.close()
	var receive = func():
		var next = await channel.receive()
		while next.ok:
			note(next.value[0])
			next = await channel.receive()
	var receiver = runner.start(receive)
	var thread = Thread.new()
	thread.start(work)
	await eventually(receiver.is_done)
	thread.wait_to_finish()
	check_eq(trace, range(100))


func test_a_worker_settles_promises_or_drops_them():
	if skip_without_threads():
		return
	var promises = range(4).map(func(_index): return CoroutinePromise.new())
	var waiters = range(4).map(func(index): return watch(func(): return promises[index].wait()))
	var work = func():
		var settled = [promises[0].resolve("a"), promises[1].resolve(), promises[2].reject("né")]
		settled.append(promises[0].is_settled() and not promises[0].resolve("b"))
		promises.clear()
		return settled
	check_eq(_on_worker(work), [true, true, true, true])
	await frames(1)
	check_result(waiters[0].result[0], true, "a")
	check_result(waiters[1].result[0], true, null)
	check_eq(waiters[2].result[0].error, "né")
	check_contains(waiters[3].result[0].error, "dropped")


func test_a_rejection_on_a_worker_that_nobody_waited_for_is_reported():
	if skip_without_threads():
		return
	if OS.is_debug_build():
		expect_error("nobody waited for it: lost")
	check(_on_worker(func(): return CoroutinePromise.new().reject("lost")))
	await frames(1)


func test_a_workers_emissions_reach_a_listener_before_its_emitters_end():
	if skip_without_threads():
		return
	var emitter = Object.new()
	emitter.add_user_signal("fired")
	var channel = runner.listen(Signal(emitter, "fired"))
	_on_worker(func(): return [1, 2].map(func(value): return emitter.emit_signal("fired", value)))
	emitter.free()
	for expected in [1, 2, null]:
		check_result(await channel.receive(), expected != null, expected)


func test_a_workers_waits_are_refused_and_lose_nothing():
	if skip_without_threads():
		return
	var channel = CoroutineChannel.new()
	var lock = CoroutineLock.new()
	var promise = CoroutinePromise.new()
	channel.try_send(1)
	var calls = {
		"CoroutineChannel.receive": channel.receive,
		"CoroutineChannel.send": channel.send.bind(2),
		"CoroutineLock.acquire": lock.acquire,
		"CoroutineLock.run": lock.run.bind(now),
		"CoroutineLock.try_acquire": lock.try_acquire,
		"CoroutinePromise.wait": promise.wait,
		"CoroutineRunner.listen": runner.listen.bind(pinged),
	}
	for method in calls:
		expect_error(method + ": it was called from another thread")
		check_eq(_on_worker(calls[method]), null, method)
	check(channel.size() == 1 and lock.try_acquire() != null)
	expect_error("CoroutineRunner.enqueue: it was called from another thread")
	check_failed(_on_worker(runner.enqueue.bind(self, &"say", now)), "thread")
	expect_error("CoroutineRunner.fast_forward: it was called from another thread")
	check_failed(_on_worker(runner.fast_forward.bind(pinged, 2.0)), "fast_forward")


func _on_worker(job):
	var thread = Thread.new()
	thread.start(job)
	return thread.wait_to_finish()
