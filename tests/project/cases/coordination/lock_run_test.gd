extends "res://support/coroutine_case.gd"
## `CoroutineLock.run`, and guards that items return.

var lock = CoroutineLock.new()


func test_it_runs_children_in_turn_and_gives_their_results():
	var handles = ["a", "b"].map(func(it): return watch(lock.run.bind(value_after.bind(2, it))))
	check_eq(runner.get_coroutines().back().get_info().waiting_on, "a function under a lock")
	check_eq(runner.find(self, &"value_after").get_info().parent_id, handles[0].id)
	await frames(4)
	check_eq([handles[0].result, handles[1].result], [["a", 2], ["b", 4]])
	check(_is_free())


func test_it_works_in_a_loop_in_a_coroutine_and_outside():
	var body = func():
		for index in 3:
			note(await lock.run(value_after.bind(1, index)))
			note(await lock.run(now))
	await runner.start(body).join()
	await body.call()
	check_eq(trace, [0, 1, 1, 2, 2, 3, 0, 4, 1, 5, 2, 6])


func test_a_guard_in_a_loop_fails_with_the_cause_and_the_cure():
	expect_error("GDScript keeps a loop's locals into the next round")
	var body = func():
		for index in 2:
			var _guard = await lock.acquire()
	check_failed(runner.start(body), "lock.run")


func test_the_permit_comes_back_after_the_cleanups_however_it_ends():
	var work = func():
		trace.append(runner.get_current())
		runner.on_exit(func(): note(_is_free()))
		await pinged
	var endings = [
		func(_waiter, _child): pinged.emit(0),
		func(waiter, _child): waiter.stop(),
		func(_waiter, child): child.stop(),
	]
	for end in endings:
		var waiter = watch(lock.run.bind(work))
		end.call(waiter, trace.pop_back())
		check_eq([trace.pop_back(), _is_free()], [false, true])
		await frames(1)
		check(waiter.is_done())
	check((await runner.wait_timeout(lock.run(wait_forever), 0.05)).timed_out)
	check(_is_free())


func test_a_script_error_gives_null_and_the_permit():
	if skip_in_release():
		return
	expect_script_error()
	expect_failure("crash_after")
	check_eq(await watch(lock.run.bind(crash_after.bind(1))).join(), [null, 1])
	check(_is_free())


func test_without_await_it_runs_and_outlives_its_caller_with_the_permit():
	var body = func():
		lock.run(_visit.bind("a"))
		lock.run(_visit.bind("b"))
	check_completed(runner.start(body))
	check(not _is_free())
	await frames(5)
	check_eq(trace, ["a2", "b4"])


func test_it_holds_the_permit_for_a_coroutine_that_the_function_returns():
	var waiter = watch(lock.run.bind(runner.start.bind(value_after.bind(2, "a"))))
	await frames(1)
	check(not _is_free())
	check_eq([await waiter.join(), _is_free()], [["a", 2], true])


func test_a_function_whose_object_is_freed_before_its_turn_gives_null():
	var held = lock.try_acquire()
	var actor = add(Actor.new(self))
	var waiter = watch(lock.run.bind(actor.sleep.bind(1.0)))
	actor.free()
	held.release()
	check_eq([await waiter.join(), _is_free()], [[null, 0], true])


func test_running_under_ones_own_lock_fails():
	expect_error("CoroutineLock.run: this coroutine holds every permit")
	check_eq(await watch(lock.run.bind(lock.run.bind(now))).join(), [null, 0])
	check(_is_free())


func test_a_bad_callable_is_refused():
	expect_error("CoroutineLock.run: the Callable is invalid")
	check_failed(watch(lock.run.bind(Callable())), "CoroutineLock.run")
	check(_is_free())


func test_a_guard_that_an_item_returns_lasts_until_its_receiver_lets_go():
	var items = [
		lock.acquire,
		_take_late,
		func(): return runner.start(_take_late),
		func(): return runner.wait_any([lock.acquire]),
		func(): return {"guards": [await lock.acquire()]},
	]
	for item in items:
		var body = func():
			var got = await runner.wait_timeout(item, 5.0)
			note(_is_free())
			await runner.wait_frames(1)
			note(_is_free())
			got = null
			await runner.wait_frames(1)
		await runner.start(body).join()
		check_eq([trace, _is_free()], [[false, false], true])
		trace.clear()


func test_a_guard_is_found_in_an_array_that_is_reached_on_countless_paths():
	var take = func():
		var nest = [await lock.acquire()]
		for _level in 60:
			nest = [nest, {"again": nest}]
		return nest
	var body = func():
		var _got = await runner.wait_all([take])
		return _is_free()
	check_eq([await runner.start(body).join(), _is_free()], [false, true])


func test_a_passed_guard_can_be_released_and_ends_with_the_groups_coroutine():
	var body = func():
		var first = await runner.wait_any([_take_late])
		first.value.release()
		trace.append(await runner.wait_any([lock.acquire]))
		await never
	var handle = runner.start(body)
	await frames(2)
	check(trace.size() == 1 and not _is_free())
	handle.stop()
	check(_is_free())


func test_a_passed_guard_goes_out_of_scope_in_the_step_that_got_it():
	var helper = func(): note((await runner.wait_any([_take_late])).index)
	var body = func():
		await helper.call()
		return _is_free()
	check_eq(await runner.start(body).join(), true)


func test_the_groups_coroutine_counts_as_the_holder():
	expect_error("would wait for itself")
	var body = func():
		var _got = await runner.wait_any([lock.acquire])
		await lock.acquire()
	check_failed(runner.start(body), "holds every permit")


func test_a_guard_passes_to_a_plain_function_too():
	var got = await runner.wait_timeout(_take_late, 5.0)
	await frames(1)
	check(not _is_free())
	got.value.release()
	check(_is_free())


func test_a_group_that_loses_releases_the_guards_of_its_items():
	var body = func():
		await runner.wait_timeout(runner.wait_all([lock.acquire, never]), 0.05)
		note(_is_free())
		await runner.wait_any([true, runner.wait_any([lock.acquire])])
		note(_is_free())
	await runner.start(body).join()
	check_eq(trace, [true, true])


func test_an_item_may_return_an_array_that_holds_itself():
	var ring = []
	var item = func():
		ring.append_array([ring, ring, await lock.acquire()])
		return ring
	await runner.wait_any([item])
	check(not _is_free())
	ring.clear()
	check(_is_free())


func _is_free():
	return lock.try_acquire() != null


func _take_late():
	await runner.wait_frames(1)
	return await lock.acquire()


func _visit(label):
	await runner.wait_frames(2)
	note("%s%d" % [label, now()])
