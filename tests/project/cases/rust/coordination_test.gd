extends "res://support/coroutine_case.gd"
## Locks, promises and channels that GDScript and Rust share.


func test_both_languages_take_turns_at_one_lock():
	var lock = CoroutineLock.new()
	var held = lock.try_acquire()
	var rust = SampleCoordination.hold(self, lock, 3)
	await frames(1)
	var script = watch(lock.acquire)
	held.release()
	check_eq((await script.join())[1], 4)
	check(rust.is_done())


func test_rust_doubles_what_a_script_sends():
	var numbers = CoroutineChannel.new()
	var doubled = SampleCoordination.double(self, numbers)
	[1, 2, 3].map(numbers.try_send)
	numbers.close()
	for expected in [2, 4, 6, null]:
		check_result(await doubled.receive(), expected != null, expected)


func test_rust_waits_for_a_scripts_promise():
	var promises = [CoroutinePromise.new(), CoroutinePromise.new()]
	var waiters = promises.map(func(promise): return SampleCoordination.outcome(self, promise))
	promises[0].resolve(Vector2.ONE)
	promises[1].reject("no")
	await frames(1)
	check_eq(waiters.map(func(waiter): return waiter.result[0]), [Vector2.ONE, "rejected: no"])


func test_a_rust_thread_resolves_a_scripts_promise():
	if skip_without_threads():
		return
	var promise = CoroutinePromise.new()
	var waiter = watch(promise.wait)
	SampleCoordination.resolve_on_a_thread(promise)
	check_result((await waiter.join())[0], true, "from a thread")


func test_a_closure_in_a_value_that_a_thread_drops_goes_on_the_main_thread():
	if skip_without_threads():
		return
	var in_object = func(callable):
		var holder = RefCounted.new()
		holder.set_meta(&"held", callable)
		return holder
	for wrapper in [
		func(it): return it, func(it): return [it], func(it): return {0: it}, in_object
	]:
		trace.clear()
		SampleCoordination.drop_on_a_thread(self, wrapper)
		check_eq(trace, [])
		await frames(1)
		check_eq(trace, [true])


func test_both_languages_share_a_queue():
	var first = runner.enqueue(self, &"say", value_after.bind(3, 0))
	var rust = SampleCoordination.enqueue(self)
	check_eq(rust.state, CoroutineHandle.STATE_READY)
	check_eq(SampleCoordination.spawn_if_idle(self), first.id)
	check_eq(await runner.enqueue(self, &"say", now).join(), 5)


func test_rust_listens_to_typed_and_untyped_signals():
	var node = add(Node.new())
	var listener = SampleCoordination.listen(self, node, pinged)
	for label in ["a", "b"]:
		var child = Node.new()
		child.name = label
		node.add_child(child)
		pinged.emit(label)
	await frames(1)
	node.free()
	check_eq((await listener.join())[0], ["a", "a", "b", "b"])
	check(not pinged.has_connections())


func test_rust_filters_a_signal():
	var node = add(Node.new())
	var typed = SampleCoordination.timer_child(self, node)
	var untyped = SampleCoordination.above_two(self, pinged)
	await frames(1)
	node.add_child(Node.new())
	node.add_child(Timer.new())
	[1, 3, 4].map(pinged.emit)
	check_eq([typed.result[0], untyped.result[0]], ["Timer", 3])


func test_a_filters_panic_fails_its_coroutine():
	allow_errors("no number")
	var waiter = SampleCoordination.above_two(self, pinged)
	pinged.emit("text")
	await frames(1)
	check_failed(waiter, "no number")
