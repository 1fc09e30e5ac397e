extends "res://support/coroutine_case.gd"
## `wait_timeout`, and `is_skipping`.


func test_each_kind_of_item_gives_its_value():
	var items = [
		func(): return value_after.bind(2, 7),
		func(): return runner.start(value_after.bind(2, 7)),
		func(): return pinged,
		func(): return runner.start(value_after.bind(2, 7)).join(),
		func(): return 7,
	]
	var handles = items.map(
		func(item): return watch(func(): return runner.wait_timeout(item.call(), 1.0))
	)
	pinged.emit(7)
	await frames(2)
	for handle in handles:
		check_result(handle.result[0], true, 7)
		check_eq([handle.result[0].timed_out, handle.result[0].index], [false, -1])


func test_a_timeout_stops_what_it_started_but_not_a_handle():
	var observed = runner.start(wait_forever)
	var node = add(Node2D.new())
	var handles = [
		watch(runner.wait_timeout.bind(guard.bind("cleanup"), 0.5)),
		watch(runner.wait_timeout.bind(observed, 0.5)),
		watch(func(): return runner.wait_timeout(runner.move_to(node, Vector2(60, 0), 1.0), 0.5)),
	]
	await frames(40)
	for handle in handles:
		check_result(handle.result[0], false, null)
		check_eq([handle.result[0].timed_out, handle.result[1]], [true, 30])
	check_eq([trace, observed.is_done()], [["cleanup"], false])
	check_near(node.position.x, 30.0)


func test_an_item_that_does_not_complete_has_not_timed_out():
	var observed = runner.start(wait_forever)
	var handle = watch(runner.wait_timeout.bind(observed, 0.5))
	observed.stop()
	await frames(1)
	check_eq([handle.result[0].ok, handle.result[0].timed_out], [false, false])


func test_in_a_tie_an_item_has_either_won_or_not_happened():
	var wait = watch(func(): return runner.wait_timeout(runner.wait_seconds(0.5), 0.5))
	var work = func():
		await runner.wait_seconds(0.5)
		note("happened")
	var child = watch(runner.wait_timeout.bind(work, 0.5))
	await frames(31)
	check(wait.result[0].ok)
	check_eq([child.result[0].timed_out, trace], [true, []])


func test_game_time_stands_in_a_pause_and_real_time_does_not():
	var game = watch(runner.wait_timeout.bind(never, 0.05))
	var real = watch(runner.wait_timeout.bind(never, 0.01, true))
	var answered = watch(runner.wait_timeout.bind(pinged, 0.01, true))
	get_tree().paused = true
	OS.delay_msec(20)
	await frames(10)
	pinged.emit(7)
	get_tree().paused = false
	await frames(1)
	check_eq([game.is_done(), real.result[0].timed_out], [false, true])
	check_result(answered.result[0], true, 7)


func test_a_skip_hurries_the_item_but_not_the_limit():
	var game = watch(runner.wait_timeout.bind(never, 0.5))
	var real = watch(runner.wait_timeout.bind(never, 1000.0, true))
	var hurried = watch(runner.wait_timeout.bind(sleep.bind(9.0), 0.5))
	for handle in [game, real, hurried]:
		handle.skip()
	check_result(hurried.result[0], true, 0)
	await frames(40)
	check_eq([game.result[1], real.is_done()], [30, false])


func test_is_skipping_lasts_from_the_skip_to_the_end_and_reaches_children():
	var line = func():
		note(runner.get_current().is_skipping())
		await runner.wait_seconds(1.0)
	var body = func():
		await line.call()
		await runner.start_child(line).join()
		await pinged
	var handle = runner.start(body)
	handle.skip()
	check_eq([trace, handle.is_skipping()], [[false, true], true])
	pinged.emit(0)
	check(not handle.is_skipping())


func test_it_works_outside_coroutines():
	check_result(await runner.wait_timeout(value_after.bind(2, 7), 1.0), true, 7)
	check((await runner.wait_timeout(runner.wait_seconds(1.0), 0.1)).timed_out)
	check_eq(now(), 8)


func test_bad_arguments_fail_the_coroutine_and_start_nothing():
	var waits = [
		runner.wait_timeout.bind(Callable(), 1.0),
		runner.wait_timeout.bind(note.bind("started"), NAN),
		func(): return runner.wait_timeout(runner.wait_seconds(1.0), NAN),
	]
	allow_errors("CoroutineRunner.wait_timeout:")
	for wait in waits:
		check_failed(watch(wait), "CoroutineRunner.wait_timeout:")
	check_eq([trace, logged("wait_timeout").size()], [[], 3])
