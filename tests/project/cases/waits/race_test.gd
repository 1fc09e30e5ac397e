extends "res://support/coroutine_case.gd"
## Once an item of `wait_any` has won, no loser takes another step, and the racer goes on as
## promptly as for a Signal.

signal touched


func test_the_racer_goes_on_within_the_emission_whatever_the_item():
	var items = [
		func(): return pinged,
		func(): return next_ping,
		func(): return func(): return await next_ping(),
		func(): return runner.start(next_ping),
		func(): return runner.start.bind(next_ping),
		func(): return _race.bind([next_ping, never]),
	]
	for index in items.size():
		var handle = runner.start(func(): return await _race([never, items[index].call()]))
		pinged.emit(7)
		check_eq([handle.state, handle.result], [CoroutineHandle.STATE_COMPLETED, 7], str(index))


func test_a_loop_of_races_sees_every_emission():
	for item in [pinged, next_ping]:
		var seen = []
		var listen = func():
			while true:
				seen.append(await _race([item, never]))
		var handle = runner.start(listen)
		for key in ["down", "forward", "punch"]:
			pinged.emit(key)
		check_eq(seen, ["down", "forward", "punch"])
		handle.stop()


func test_the_racer_goes_on_after_the_winners_cleanup_and_ended():
	var winner = func():
		runner.on_exit(note.bind("winner's cleanup"))
		note_ending(runner.get_current())
		await pinged
	var body = func():
		await _race([guard.bind("loser's cleanup"), winner])
		note("racer")
	runner.start(body)
	pinged.emit(1)
	check_eq(trace.filter(_is_not.bind("loser's cleanup")), ["winner's cleanup", "ended", "racer"])
	check_eq([trace.size(), trace[-1]], [4, "racer"])


func test_the_racer_goes_on_before_the_next_step_of_the_frame():
	runner.start(func(): note(await _race([value_after.bind(2, "racer"), never])))
	runner.start(func(): note(await value_after(2, "started later")))
	await frames(2)
	check_eq(trace, ["racer", "started later"])


func test_a_skip_from_the_winners_cleanup_lets_no_loser_go_on():
	var winner = func():
		runner.on_exit(runner.find(self, &"racer").skip)
		return await next_ping()
	for loser in _losers(_swing_after.bind(sleep.bind(5.0))):
		var handle = runner.replace(self, &"racer", _race.bind([winner, loser]))
		pinged.emit(1)
		check_completed(handle, 1)
	await _check_no_swing()


func test_a_loser_misses_the_next_signal():
	for winner in [pinged, next_ping]:
		for loser in _losers(_swing):
			runner.start(_race.bind([winner, loser]))
			pinged.emit(1)
			touched.emit()
	await _check_no_swing()


func test_a_loser_misses_the_emission_that_decides():
	for loser in _losers(_swing_after.bind(next_ping)):
		var handle = runner.start(_race.bind([next_ping, loser]))
		pinged.emit(1)
		check_completed(handle, 1)
	await _check_no_swing()


func test_a_loser_that_is_due_in_the_same_frame_takes_no_step():
	var waits = [
		runner.wait_next_frame,
		runner.wait_frames.bind(3),
		runner.wait_physics_frames.bind(2),
		runner.wait_seconds.bind(0.05),
		func(): return get_tree().process_frame,
		func(): return get_tree().create_timer(0.05).timeout,
	]
	for wait in waits:
		for loser in _losers(_swing_after.bind(wait)):
			runner.start(_race.bind([func(): await wait.call(), loser]))
	await frames(5)
	await _check_no_swing()


func test_a_loser_takes_no_step_in_the_frame_in_which_a_wait_wins():
	for loser in _losers(_swing_after.bind(runner.wait_frames.bind(3))):
		runner.start(func(): await _race([runner.wait_frames(3), loser]))
	await frames(4)
	await _check_no_swing()


func test_a_loser_takes_no_step_once_an_observed_handle_has_ended():
	for end in [func(_handle): pinged.emit(1), func(handle): handle.stop()]:
		for loser in _losers(_swing):
			var observed = runner.start(next_ping)
			runner.start(_race.bind([observed, loser]))
			end.call(observed)
			touched.emit()
	await _check_no_swing()


func test_a_loser_takes_no_step_after_a_win_while_the_racer_was_paused():
	for loser in _losers(_swing) + _losers(_swing_after.bind(runner.wait_next_frame)):
		var observed = runner.start(next_ping)
		for winner in [pinged, observed]:
			var handle = runner.start(_race.bind([winner, loser]))
			handle.pause()
			pinged.emit(1)
			touched.emit()
			await frames(2)
			handle.resume()
			touched.emit()
			await frames(1)
			check_completed(handle, 1)
	await _check_no_swing()


func test_a_loser_of_higher_priority_than_the_racer_takes_no_step():
	var hurry = func(priority, body):
		runner.get_current().priority = priority
		await body.call()
	for loser in _losers(hurry.bind(1, _swing_after.bind(runner.wait_frames.bind(2)))):
		start_with(_race.bind([hurry.bind(2, value_after.bind(2, 0)), loser]), {"priority": -1})
	await frames(3)
	await _check_no_swing()


func test_a_loser_takes_no_step_while_the_budget_holds_the_racer_back():
	runner.max_steps_per_frame = 1
	var loser = _swing_after.bind(runner.wait_frames.bind(2))
	runner.start(_race.bind([value_after.bind(2, 0), loser]))
	await frames(5)
	await _check_no_swing()


func test_the_winners_ending_cannot_wake_a_loser():
	var by_cleanup = func():
		runner.on_exit(touched.emit)
		await pinged
	var by_ended = func():
		runner.get_current().ended.connect(touched.emit.unbind(1))
		await pinged
	var by_child = func():
		runner.start_child(_touch_on_exit)
		await pinged
	for winner in [by_cleanup, by_ended, by_child]:
		for loser in _losers(_swing):
			runner.start(_race.bind([loser, winner]))
			pinged.emit(1)
	await _check_no_swing()


func test_a_losers_cleanup_cannot_wake_another_loser():
	for winner in [pinged, next_ping]:
		for loser in _losers(_swing):
			runner.start(_race.bind([winner, loser, _touch_on_exit, loser]))
			pinged.emit(1)
	await _check_no_swing()


func test_a_loser_that_decides_the_race_ends_at_its_next_await():
	var loser = func():
		await touched
		pinged.emit(7)
		await runner.wait_next_frame()
		note("swing")
	for winner in [pinged, next_ping]:
		var handle = runner.start(_race.bind([winner, loser]))
		touched.emit()
		await frames(1)
		check_completed(handle, 7)
	await _check_no_swing()


func test_a_race_that_plain_code_awaits_stops_its_losers_too():
	for loser in _losers(_swing):
		_race([next_ping, loser])
		pinged.emit(1)
		touched.emit()
	await _check_no_swing()


func test_a_coroutine_that_was_stopped_from_inside_starts_no_item():
	var item = note.bind("started")
	for wait in [
		runner.wait_any.bind([item]),
		runner.wait_all.bind([item]),
		runner.wait_timeout.bind(item, 1.0),
	]:
		var body = func():
			runner.get_current().stop()
			await wait.call()
		check_stopped(runner.start(body))
	check_eq(trace, [])


func test_a_condition_that_is_asked_before_the_winner_cannot_wake_a_loser():
	var condition = func():
		if now() % 4 == 2:
			touched.emit()
		return false
	var winner = func():
		runner.get_current().priority = 1
		await runner.wait_frames(2)
	for loser in _losers(_swing):
		var handle = runner.start(
			func(): await _race([runner.wait_until(condition), winner, loser])
		)
		await frames(4)
		check_completed(handle)
	await _check_no_swing()


func test_no_resume_lets_the_child_of_a_loser_go_on_while_that_finishes_its_step():
	var loser = func():
		var child = runner.start_child(_swing)
		await runner.wait_frames(1)
		pinged.emit(1)
		runner.get_current().resume()
		child.resume()
		touched.emit()
		await never
	runner.start(_race.bind([pinged, loser]))
	await _check_no_swing()


func test_an_observed_loser_still_takes_its_steps():
	runner.start(_race.bind([next_ping, runner.start(_swing)]))
	pinged.emit(1)
	touched.emit()
	check_eq(trace, ["swing"])


func _race(items):
	return (await runner.wait_any(items)).value


## Callables that run `body`: themselves, adopted, or in a descendant of some kind.
func _losers(body):
	return [
		body,
		func(): return runner.start(body),
		_parent_of.bind(body),
		_parent_of.bind(_parent_of.bind(body)),
		func(): await runner.wait_all([body, never]),
	]


func _parent_of(body):
	runner.start_child(body)
	await never


func _swing():
	await _swing_after(func(): return touched)


func _swing_after(wait):
	await wait.call()
	note("swing")
	await never


func _touch_on_exit():
	runner.on_exit(touched.emit)
	await never


func _is_not(entry, unwanted):
	return entry != unwanted


func _check_no_swing():
	await frames(2)
	check_eq(trace, [])
	check_eq(runner.get_count(), 0, "coroutines left")
