extends "res://support/coroutine_case.gd"
## Rust's process modes and guards, and its waits for actions, real time and passed deadlines.


func test_always_runs_through_a_pause():
	get_tree().paused = true
	var handle = SampleHolds.always(self, 3)
	await frames(3)
	check_completed(handle, [null, 3])
	check_eq(handle.process_mode, PROCESS_MODE_ALWAYS)


func test_a_modal_sets_its_own_mode_and_its_guard_unpauses():
	var handle = SampleHolds.modal(self, true)
	await frames(2)
	check(get_tree().paused)
	await frames(1)
	check_completed(handle)
	check(not get_tree().paused)


func test_a_modal_that_holds_itself_says_why():
	if OS.is_debug_build():
		expect_error('Coroutine "modal false" cannot go on because of a hold that it made itself')
	var handle = SampleHolds.modal(self, false)
	await frames(10)
	check_contains(SampleHolds.held_by(handle), "the tree is paused")
	check_eq(SampleHolds.stop_owned_by(self, self), 1)
	check_eq([get_tree().paused, SampleHolds.held_by(handle)], [false, ""])


func test_rust_pauses_and_stops_awaits():
	check(SampleHolds.pause_awaits(self))
	var node = add(preload("res://support/awaits/waiter.gd").new())
	node.receive(pinged)
	node.process_mode = PROCESS_MODE_DISABLED
	pinged.emit(1)
	check_eq([SampleHolds.stop_awaits(self, node), node.trace], [1, []])
	expect_error("RunnerExt::stop_awaits: the object has been freed")
	check_eq(SampleHolds.stop_awaits_of_a_freed_node(self), 0)


func test_an_action_ends_at_a_press_or_its_timeout():
	var handles = [INF, 0.05].map(func(limit): return SampleHolds.action(self, "ui_accept", limit))
	await frames(5)
	Input.action_press(&"ui_accept")
	await frames(1)
	Input.action_release(&"ui_accept")
	check_eq(handles.map(func(it): return it.result), [[true, 6], [false, 3]])


func test_an_unknown_action_fails():
	expect_failure("watch")
	var handle = SampleHolds.action(self, "moonwalk", INF)
	await frames(1)
	check_failed(handle, 'wait::action: the input map has no action "moonwalk"')


func test_a_real_timeout_passes_without_game_time():
	runner.speed_scale = 0.0
	var handle = SampleHolds.real_timeout(self, 0.01)
	await eventually(handle.is_done)
	check_eq(handle.result[0], true)


func test_intervals_catch_up():
	check_eq(await SampleHolds.catch_up(self, 200, 0.005).join(), [null, 60])
