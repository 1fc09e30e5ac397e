extends "res://support/coroutine_case.gd"
## Calls that have suspended, such as those that `Array.map` gives, as items.


func test_they_end_when_they_return():
	var all = func(): return runner.wait_all([2, 0, 1].map(_double))
	var handle = watch(all)
	check_result(await all.call(), true, [4, 0, 2])
	check_eq(now(), 2)
	await handle.join()
	check_eq([handle.result[0].value, handle.result[1]], [[4, 0, 2], 2])


func test_a_loser_runs_on():
	var first = (await watch(func(): return runner.wait_any([3, 1].map(_double))).join())[0]
	check_eq([first.index, first.value, trace], [1, 2, [1]])
	check((await runner.wait_timeout([20].map(_double)[0], 0.05)).timed_out)
	check_eq(trace, [1, 3])


func test_one_that_has_moved_on_to_a_later_await():
	var calls = [3].map(_double)
	await frames(1)
	check_result(await runner.wait_all(calls), true, [6])


func test_a_stop_reaches_one_that_had_moved_on_before_it_was_awaited():
	var count = func(times):
		for time in times:
			await pinged
			note(time)
		return times
	var calls = [3, 9].map(count)
	pinged.emit(0)
	var handles = calls.map(func(call): return runner.start(func(): return await call))
	pinged.emit(0)
	handles[1].stop()
	pinged.emit(0)
	check_eq(trace, [0, 0, 1, 1, 2])
	check_completed(handles[0], 3)


func test_one_whose_object_is_freed_does_not_complete():
	var actor = add(Actor.new(self))
	var handle = watch(func(): return runner.wait_all([1.0].map(actor.sleep)))
	actor.free()
	check_result((await handle.join())[0], false, [null])


func _double(number):
	for index in number:
		await runner.wait_next_frame()
	note(number)
	return number * 2
