extends "res://support/coroutine_case.gd"
## Each language starts and awaits the other.


func test_rust_awaits_any_kind_of_callable():
	var lambda = func(): return await value_after(2, "lambda")
	var functions = [now, lambda, _double.bind(21), value_after.bind(3, "bound")]
	var handles = functions.map(func(function): return SampleWaits.call_script(self, function))
	await frames(3)
	var results = handles.map(func(handle): return handle.result)
	check_eq(results, [[0, 0], ["lambda", 2], [42, 0], ["bound", 3]])


func test_a_called_function_is_paused_and_stopped_with_its_caller():
	var handle = SampleWaits.call_script(self, count_frames)
	await frames(2)
	handle.pause()
	await frames(2)
	handle.resume()
	await frames(1)
	handle.stop()
	await frames(2)
	check_eq(steps, 3)
	check_eq(runner.get_count(), 0)


func test_rust_hears_of_a_script_error():
	if skip_in_release():
		return
	expect_script_error()
	expect_failure("crash_after")
	var result = await SampleWaits.call_script(self, crash_after.bind(1)).join()
	check(result[0].begins_with("Failed("), result[0])
	check_contains(result[0], "coroutine_case.gd:")


func test_rust_hears_that_the_function_s_object_was_freed():
	var actor = add(Actor.new(self))
	var handle = SampleWaits.call_script(self, actor.count_frames)
	await frames(2)
	actor.free()
	check_eq(await handle.join(), ["Stopped(OwnerFreed)", 2])


func test_rust_starts_and_joins_a_function():
	var started = SampleControl.start_script(self, value_after.bind(2, 42))
	check_eq([started.name, started.owner], ["value_after", self])
	check_eq(await SampleWaits.join(self, started).join(), [42, 2])
	check_eq(await SampleWaits.join(self, started).join(), [42, 2])


func test_a_script_coroutine_joins_a_rust_one():
	var handle = watch(func(): return await SampleControl.restartable(self).join())
	await frames(3)
	check_completed(handle, [42, 3])


func test_a_start_adopts_the_handle_that_a_func_returns():
	var handle = runner.start(_enemy().sleep.bind(self, 0.1))
	check_eq(runner.get_coroutines(), [handle])
	check_eq(await handle.join(), [null, 6])


func test_an_adopted_child_is_stopped_with_its_parent():
	var enemy = _enemy()
	var body = func():
		note(runner.start_child(enemy.blink))
		await runner.wait_frames(3)
	runner.start(body)
	await frames(3)
	check_stopped(trace[0], CoroutineHandle.REASON_PARENT_ENDED)


func test_a_replacement_adopts_and_is_replaced():
	var enemy = _enemy()
	var first = runner.replace(enemy, &"effect", enemy.blink)
	var second = runner.replace(enemy, &"effect", enemy.blink)
	check_stopped(first, CoroutineHandle.REASON_REPLACED)
	check_eq(runner.find(enemy, &"effect"), second)


func test_items_adopt_and_a_loser_is_stopped():
	var items = [_enemy().blink, func(): return SampleControl.restartable(self)]
	var result = await runner.wait_any(items)
	check_result(result, true, 42)
	check_eq([result.index, now(), runner.get_count()], [1, 3, 0])


func test_a_result_that_has_been_freed_is_no_valid_instance():
	var node = Node.new()
	var handle = SampleControl.give(self, node)
	check_eq(await handle.join(), node)
	node.free()
	check(not is_instance_valid(handle.result))


func test_a_result_that_is_freed_before_the_end_still_ends_it():
	expect_error("after it has been freed")
	var node = Node.new()
	var handle = note_ending(SampleControl.give(self, node))
	node.free()
	check(not is_instance_valid(await handle.join()))
	check_eq(trace, ["ended"])


func _enemy():
	var enemy = SampleEnemy.new()
	enemy.runner = runner
	return add(enemy)


static func _double(number):
	return 2 * number
