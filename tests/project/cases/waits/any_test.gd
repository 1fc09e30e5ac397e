extends "res://support/coroutine_case.gd"
## `wait_any`.


func test_a_signal_beats_a_timer_and_leaves_nothing_behind():
	var body = func():
		note(await runner.wait_any([pinged, runner.wait_seconds(5.0)]))
		await never
		note("woken by the lost timer")
	var handle = runner.start(body)
	await frames(10)
	pinged.emit("pressed")
	await frames(1)
	check_result(trace[0], true, "pressed")
	check_eq(trace[0].index, 0)
	check_eq(pinged.get_connections(), [])
	check_eq(runner.get_coroutines(), [handle])
	await frames(300)
	check_eq(trace.size(), 1)


func test_a_timer_beats_a_signal_and_leaves_nothing_behind():
	var handle = watch(func(): return await runner.wait_any([pinged, runner.wait_seconds(5.0)]))
	await frames(301)
	check_eq(handle.result[0].index, 1)
	check_eq(handle.result[1], 300)
	check_eq(pinged.get_connections(), [])
	check_eq(runner.get_count(), 0)


func test_losing_children_are_stopped_before_it_goes_on():
	var body = func():
		var first = await runner.wait_any([guard.bind("loser"), value_after.bind(2, "winner")])
		note(first.value)
		await never
	runner.start(body)
	await frames(3)
	check_eq(trace, ["loser", "winner"])
	check_eq(runner.get_count(), 1)


func test_an_observed_loser_runs_on():
	var observed = runner.start(count_frames)
	var handle = _watch_any([observed, value_after.bind(2, "winner")])
	await frames(5)
	check_eq(handle.result[0].index, 1)
	check_eq(steps, 5)


func test_an_adopted_loser_is_stopped():
	var body = func():
		await runner.wait_any([runner.start.bind(guard.bind("adopted")), value_after.bind(2, 0)])
		await never
	runner.start(body)
	await frames(3)
	check_eq(trace, ["adopted"])


func test_a_losing_predicate_is_not_called_again():
	var predicate = func():
		steps += 1
		return false
	var body = func():
		await runner.wait_any([runner.wait_until(predicate), runner.wait_frames(2)])
		await never
	runner.start(body)
	await frames(3)
	var calls = steps
	await frames(5)
	check_eq(steps, calls)


func test_an_item_that_has_already_ended_wins_at_once():
	var handle = _watch_any([wait_forever, pinged, 7])
	check_result(handle.result[0], true, 7)
	check_eq(handle.result[0].index, 2)
	check_eq(runner.get_count(), 0)
	check_eq(pinged.get_connections(), [])


func test_a_tie_goes_to_the_earlier_item():
	var children = _watch_any([value_after.bind(2, "a"), value_after.bind(2, "b")])
	var values = _watch_any(["a", "b"])
	await frames(3)
	check_eq(children.result[0].index, 0)
	check_eq(values.result[0].index, 0)


func test_the_first_emission_during_a_pause_wins():
	var actor = add(Actor.new(self))
	var handle = _watch_any([pinged, actor.poked])
	handle.pause()
	actor.poked.emit("first")
	pinged.emit("second")
	handle.resume()
	await frames(1)
	check_result(handle.result[0], true, "first")


func test_a_stopped_winner_is_not_ok():
	var observed = runner.start(wait_forever)
	var handle = _watch_any([pinged, observed])
	observed.stop()
	await frames(1)
	check_result(handle.result[0], false, null)
	check_eq(handle.result[0].index, 1)


func test_a_failed_winner_is_not_ok():
	if skip_in_release():
		return
	expect_script_error()
	expect_failure("crash_after")
	var handle = _watch_any([crash_after.bind(1), guard.bind("loser")])
	await frames(2)
	check_result(handle.result[0], false, null)
	check_eq(trace, ["loser"])


func test_a_race_in_a_loop_gathers_no_connections():
	var body = func():
		while true:
			await runner.wait_any([pinged, runner.wait_next_frame()])
			steps += 1
	runner.start(body)
	await frames(50)
	check_eq(steps, 50)
	check_eq(pinged.get_connections().size(), 1)


func _watch_any(items):
	return watch(runner.wait_any.bind(items))
