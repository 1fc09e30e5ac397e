extends "res://support/coroutine_case.gd"
## `CoroutineLock`.

var lock = CoroutineLock.new()

var _kept


func test_holders_take_turns_in_the_order_in_which_they_came():
	lock.permits = 2
	for label in "abcde":
		start_with(_visit.bind(label, 3), {"priority": label.unicode_at(0)})
	check_eq(lock.try_acquire(), null)
	check_eq(runner.get_coroutines()[2].get_info().waiting_on, "a lock")
	await frames(10)
	check_eq(trace, ["a0", "b0", "c3", "d3", "e6"])
	check(lock.try_acquire() is CoroutineGuard)


func test_it_works_outside_a_coroutine_even_while_the_game_is_paused():
	var held: CoroutineGuard = await lock.acquire()
	_visit("a", 0)
	_visit("b", 0)
	get_tree().paused = true
	held.release()
	await frames(1)
	check_eq(trace, ["a0", "b0"])


func test_a_permit_comes_back_however_its_holder_ends():
	var body = func():
		_kept = await lock.acquire()
		await pinged
	var actor = add(Node.new())
	var endings = [
		func(handle): handle.stop(),
		func(_handle): pinged.emit(0),
		func(_handle): runner.replace(actor, &"holder", now),
		func(_handle): actor.free(),
	]
	for end in endings:
		var handle = runner.replace(actor, &"holder", body)
		check_eq(lock.try_acquire(), null)
		end.call(handle)
		check(lock.try_acquire() != null)


func test_a_script_error_releases_it():
	if skip_in_release():
		return
	expect_script_error()
	expect_failure("_crash")
	runner.start(_crash)
	runner.start(_visit.bind("next", 0))
	await frames(2)
	check_eq(trace, ["next1"])


func test_paused_held_and_stopped_waiters_block_no_one():
	var held = lock.try_acquire()
	var actor = add(Node.new())
	var paused = runner.start(_visit.bind("paused", 1))
	runner.replace(actor, &"visit", _visit.bind("held", 1))
	var stopped = runner.start(_visit.bind("stopped", 1))
	runner.start(_visit.bind("free", 3))
	runner.start(_visit.bind("last", 1))
	await frames(1)
	held.release()
	paused.pause()
	actor.process_mode = Node.PROCESS_MODE_DISABLED
	stopped.stop()
	await frames(1)
	actor.process_mode = Node.PROCESS_MODE_INHERIT
	paused.resume()
	await frames(6)
	check_eq(trace, ["free1", "paused4", "held5", "last6"])


func test_an_acquire_that_nobody_awaits_stalls_nothing():
	allow_errors("never awaited")
	var held = lock.try_acquire()
	lock.acquire()
	runner.start(func(): return lock.acquire() != null)
	var actor = add(Actor.new(self))
	actor.await_call(lock.acquire)
	actor.free()
	runner.start(_visit.bind("a", 0))
	held.release()
	await frames(1)
	check_eq(trace, ["a0"])


func test_acquiring_ones_own_permit_again_fails():
	expect_error("CoroutineLock.acquire: this coroutine holds every permit")
	var body = func():
		var _guard = await lock.acquire()
		await _visit("never", 0)
	check_failed(runner.start(body), "wait for itself")
	check(lock.try_acquire() != null)


func test_a_function_that_the_holder_calls_without_await_may_wait_for_it():
	var body = func():
		var _guard = await lock.acquire()
		_visit("side", 0)
		await runner.wait_frames(2)
	runner.start(body)
	await frames(3)
	check_eq(trace, ["side2"])


func test_no_permits_is_an_error_that_changes_nothing():
	expect_error("CoroutineLock.permits: it must be at least 1: 0")
	lock.permits = 3
	lock.permits = 0
	check_eq(lock.permits, 3)


func _visit(label, frame_count):
	var _guard: CoroutineGuard = await lock.acquire()
	note("%s%d" % [label, now()])
	if frame_count > 0:
		await runner.wait_frames(frame_count)


func _crash():
	var _guard = await lock.acquire()
	await crash_after(1)
