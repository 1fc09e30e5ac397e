extends "res://support/coroutine_case.gd"
## The permits of functions that no runner has started.

var lock = CoroutineLock.new()


class Walker:
	extends Node

	var kept

	func pass_door(take, wait):
		var _guard = await take.call()
		await wait.call()

	func pass_with_a_helper(take, wait):
		var _guard = await _take_slowly(take)
		await wait.call()

	func hand_on(take, heir):
		heir.kept = await take.call()

	func _take_slowly(take):
		var guard = await take.call()
		await get_tree().process_frame
		await get_tree().process_frame
		return guard


func test_a_permit_comes_back_when_the_object_of_its_holder_is_freed():
	var waits = [runner.wait_seconds.bind(9.0), func(): return never, wait_forever]
	var takes = [lock.acquire, lock.try_acquire, func(): return runner.wait_all([lock.acquire()])]
	for method in ["pass_door", "pass_with_a_helper"]:
		for wait in waits:
			for take in takes:
				for frame_count in [0, 4]:
					var walker = add(Walker.new())
					walker.call(method, take, wait)
					await frames(frame_count)
					check_eq(lock.try_acquire(), null)
					walker.free()
					await frames(2)
					if not check(
						lock.try_acquire() != null, str([method, wait, take, frame_count])
					):
						return


func test_a_permit_that_was_waited_for_comes_back_too():
	var first = lock.try_acquire()
	var walker = add(Walker.new())
	walker.pass_door(lock.acquire, wait_forever)
	await frames(2)
	first.release()
	await frames(2)
	check_eq(lock.try_acquire(), null)
	walker.queue_free()
	await frames(3)
	check(lock.try_acquire() != null)


func test_a_permit_that_has_been_handed_on_stays_taken():
	var walkers = [add(Walker.new()), add(Walker.new())]
	walkers[0].hand_on(lock.acquire, walkers[1])
	await frames(2)
	walkers[0].free()
	await frames(2)
	check_eq(lock.try_acquire(), null)


func test_waiting_for_its_own_permit_gets_the_error_of_a_coroutine():
	expect_error("holds every permit already, so it would wait for itself. If this is in a loop")
	for lap in 2:
		var guard = await lock.acquire()
		note(guard != null)
	check_eq(trace, [true, false])


func test_it_may_wait_for_its_own_permit_with_a_limit():
	var _guard = await lock.acquire()
	check((await runner.wait_timeout(lock.acquire(), 0.05)).timed_out)
