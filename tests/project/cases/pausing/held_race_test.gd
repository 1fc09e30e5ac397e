extends "res://support/coroutine_case.gd"
## A race whose racer is held while an item runs on, as with a pause menu; and ties.

signal closed


func test_a_pause_menu_ends_its_pause_beside_any_rival_that_has_not_finished():
	var lock = CoroutineLock.new()
	var _permit = lock.try_acquire()
	var rivals = [
		func(): return never,
		func(): return runner.wait_until(func(): return false),
		runner.wait_next_frame,
		runner.wait_seconds.bind(0.01),
		func(): return get_tree().process_frame,
		func(): return runner.move_to(add(Node2D.new()), Vector2.ONE, 1.0),
		func(): return runner.wait_all([pinged, never]),
		func(): return count_frames,
		lock.acquire,
	]
	for index in rivals.size():
		var handle = runner.start(func(): return await _first([_menu, rivals[index].call()]))
		await frames(3)
		pinged.emit(1)
		check(get_tree().paused)
		closed.emit()
		check_eq(get_tree().paused, false, str(index))
		await frames(1)
		check_completed(handle, 0)


func test_a_rival_that_finishes_closes_the_menu_at_once():
	var rivals = [
		func(): return pinged,
		func(): return runner.wait_signal(pinged),
		func(): return runner.wait_all([pinged, 1]),
		func(): return runner.wait_any([never, pinged]),
		func(): return start_with(next_ping, {"process_mode": Node.PROCESS_MODE_ALWAYS}),
	]
	for menu in [_menu, _parent_of_menu]:
		for rival in rivals:
			var handle = runner.start(func(): return await _first([menu, rival.call()]))
			await frames(2)
			pinged.emit(1)
			check_eq(get_tree().paused, false)
			closed.emit()
			await frames(1)
			check_completed(handle, 1)
	check_eq(trace, [])


func test_a_real_time_limit_closes_the_menu():
	var handle = watch(runner.wait_timeout.bind(_menu, 0.02, true))
	await eventually(handle.is_done)
	check_eq([handle.result[0].timed_out, get_tree().paused], [true, false])


func test_the_racer_itself_takes_no_step_until_its_hold_is_over():
	var item = func():
		runner.get_current().process_mode = Node.PROCESS_MODE_ALWAYS
		await guard("item stopped")
	var handle = runner.start(func(): note(await _first([item, pinged])))
	get_tree().paused = true
	pinged.emit(1)
	await frames(3)
	check_eq([trace, handle.is_done()], [["item stopped"], false])
	get_tree().paused = false
	await frames(1)
	check_eq(trace, ["item stopped", 1])


func test_an_item_hears_every_emission_just_after_its_racer_has_resumed():
	var listen = func():
		while true:
			note(await pinged)
	var handle = runner.start(
		func(): await _first([listen, runner.wait_until(func(): return false)])
	)
	handle.pause()
	await frames(2)
	handle.resume()
	pinged.emit(1)
	pinged.emit(2)
	check_eq(trace, [1, 2])


func test_a_tie_goes_to_the_earlier_item_whatever_the_kinds_of_wait():
	var kinds = [
		runner.wait_frames.bind(6),
		runner.wait_seconds.bind(0.1),
		func(): return runner.wait_until(func(): return now() >= 6),
		func(): return runner.move_to(add(Node2D.new()), Vector2.ONE, 0.1),
	]
	var handles = []
	for a in kinds:
		for b in kinds:
			handles.append(runner.start(func(): return await _first([a.call(), b.call()])))
	var frame = runner.start(
		func(): return await _first([runner.wait_next_frame(), runner.wait_frames(1)])
	)
	await frames(6)
	for handle in handles + [frame]:
		check_completed(handle, 0)


func _first(items):
	return (await runner.wait_any(items)).index


func _menu():
	runner.get_current().process_mode = Node.PROCESS_MODE_ALWAYS
	runner.on_exit(get_tree().set_pause.bind(false))
	get_tree().paused = true
	await closed
	note("closed")


func _parent_of_menu():
	await runner.start_child(_menu).join()


func test_an_item_that_pauses_its_racer_and_ends_lets_no_later_item_start():
	var racer = func():
		var first = await runner.wait_any([runner.get_current().pause, note.bind("started")])
		return first.index
	var handle = runner.start(racer)
	handle.resume()
	await frames(2)
	check_completed(handle, 0)
	check_eq(trace, [])


func test_a_racer_that_is_paused_as_its_signal_comes_waits_for_its_resume():
	var pause_and_emit = func(paused):
		paused.pause()
		closed.emit()
		await never
	var racer = func():
		var first = await runner.wait_any([pause_and_emit.bind(runner.get_current()), closed])
		return first.index
	var handle = runner.start(racer)
	await frames(2)
	check_eq(handle.state, CoroutineHandle.STATE_PAUSED)
	handle.resume()
	await frames(2)
	check_completed(handle, 1)


func test_the_child_of_a_loser_that_is_finishing_its_step_takes_none():
	var child = func():
		await pinged
		note("child")
	var loser = func():
		runner.start_child(child)
		await runner.wait_next_frame()
		closed.emit()
		pinged.emit(0)
		note("loser")
	var handle = runner.start(func(): return (await runner.wait_any([loser, closed])).index)
	await frames(2)
	check_completed(handle, 1)
	check_eq(trace, ["loser"])


func test_no_descendant_steps_while_a_losers_child_is_finishing_its_step():
	var child = func():
		runner.start_child(func(): note(await pinged))
		await runner.wait_next_frame()
		closed.emit()
		pinged.emit("grandchild")
		note("child")
	var loser = func(): await runner.start_child(child).join()
	var handle = runner.start(func(): return (await runner.wait_any([loser, closed])).index)
	await frames(2)
	check_completed(handle, 1)
	check_eq(trace, ["child"])
