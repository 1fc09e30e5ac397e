extends "res://support/coroutine_case.gd"
## A coroutine is held while its owner, or failing that its runner, cannot process.

var _actor


func _ready():
	_actor = add(Actor.new(self))


func test_a_paused_tree_holds_the_enemy_but_not_the_menu():
	var menu = add(Actor.new(self))
	menu.process_mode = Node.PROCESS_MODE_ALWAYS
	var enemy_wait = runner.start(_actor.sleep.bind(1.0))
	var menu_wait = runner.start(menu.sleep.bind(1.0))
	await frames(10)
	get_tree().paused = true
	await frames(100)
	get_tree().paused = false
	await frames(50)
	check_completed(enemy_wait, 160)
	check_completed(menu_wait, 60)


func test_an_owner_that_runs_only_when_paused():
	_actor.process_mode = Node.PROCESS_MODE_WHEN_PAUSED
	runner.start(_actor.count_frames)
	await _check_steps_in_three_frames(0)
	get_tree().paused = true
	await _check_steps_in_three_frames(3)


func test_a_disabled_owner_or_ancestor_holds():
	var level = add(Node.new())
	_actor.reparent(level)
	runner.start(_actor.count_frames)
	for node in [_actor, level]:
		node.process_mode = Node.PROCESS_MODE_DISABLED
		await _check_steps_in_three_frames(0)
		node.process_mode = Node.PROCESS_MODE_INHERIT
		await _check_steps_in_three_frames(3)


func test_a_mode_changed_during_a_pause_is_followed():
	runner.start(_actor.count_frames)
	get_tree().paused = true
	await _check_steps_in_three_frames(0)
	_actor.process_mode = Node.PROCESS_MODE_ALWAYS
	await _check_steps_in_three_frames(3)
	_actor.process_mode = Node.PROCESS_MODE_PAUSABLE
	await _check_steps_in_three_frames(0)


func test_set_process_holds_nothing():
	runner.start(_actor.count_frames)
	_actor.set_process(false)
	_actor.set_physics_process(false)
	await _check_steps_in_three_frames(3)


func test_an_owner_outside_the_tree_is_held_until_it_returns():
	var sleeper = runner.start(_actor.sleep.bind(0.1))
	runner.start(_actor.count_frames)
	remove_child(_actor)
	await _check_steps_in_three_frames(0)
	add_child(_actor)
	await _check_steps_in_three_frames(3)
	await frames(3)
	check_completed(sleeper, 9)


func test_reparenting_loses_no_frame():
	var handle = runner.start(_actor.sleep.bind(0.1))
	await frames(3)
	_actor.reparent(add(Node.new()))
	await frames(3)
	check_completed(handle, 6)


func test_reparenting_under_a_disabled_node_holds():
	var pool = add(Node.new())
	pool.process_mode = Node.PROCESS_MODE_DISABLED
	runner.start(_actor.count_frames)
	_actor.reparent(pool)
	await _check_steps_in_three_frames(0)
	_actor.reparent(self)
	await _check_steps_in_three_frames(3)


func test_the_first_step_always_runs():
	remove_child(_actor)
	var body = func():
		note("first")
		await runner.wait_next_frame()
		note("second")
	runner.replace(_actor, &"brain", body)
	await frames(3)
	check_eq(trace, ["first"])
	add_child(_actor)
	await frames(1)
	check_eq(trace, ["first", "second"])


func test_an_emission_is_kept_while_held():
	var handle = runner.start(_actor.await_signal.bind(pinged))
	get_tree().paused = true
	pinged.emit("first")
	pinged.emit("second")
	await frames(3)
	get_tree().paused = false
	check(not handle.is_done())
	await frames(1)
	check_completed(handle, "first")


func test_a_plain_process_frame_loop_is_held():
	var body = func():
		while true:
			await get_tree().process_frame
			_actor.steps += 1
	runner.start(body)
	get_tree().paused = true
	await _check_steps_in_three_frames(0)
	get_tree().paused = false
	await _check_steps_in_three_frames(3)


func test_pause_and_hold_do_not_undo_each_other():
	var handle = runner.start(_actor.count_frames)
	handle.pause()
	get_tree().paused = true
	get_tree().paused = false
	await _check_steps_in_three_frames(0)
	get_tree().paused = true
	handle.resume()
	await _check_steps_in_three_frames(0)
	check_eq(handle.state, CoroutineHandle.STATE_RUNNING)


func test_a_new_owner_takes_over_the_hold():
	var handle = runner.start(_actor.count_frames)
	var disabled = add(Node.new())
	disabled.process_mode = Node.PROCESS_MODE_DISABLED
	handle.owner = disabled
	await _check_steps_in_three_frames(0)
	handle.owner = self
	await _check_steps_in_three_frames(3)


func test_without_a_node_owner_the_runners_mode_decides():
	start_with(_actor.count_frames, {"owner": null})
	start_with(_actor.count_frames, {"owner": RefCounted.new()})
	get_tree().paused = true
	await _check_steps_in_three_frames(0)
	runner.process_mode = Node.PROCESS_MODE_ALWAYS
	await _check_steps_in_three_frames(6)


func test_an_always_runner_does_not_free_a_pausable_owner():
	runner.process_mode = Node.PROCESS_MODE_ALWAYS
	runner.start(_actor.count_frames)
	get_tree().paused = true
	await _check_steps_in_three_frames(0)


func test_physics_coroutines_follow_their_owner_during_a_pause():
	runner.process_callback = CoroutineRunner.CALLBACK_PHYSICS
	_actor.process_mode = Node.PROCESS_MODE_ALWAYS
	runner.start(_actor.count_frames)
	runner.start(count_frames)
	get_tree().paused = true
	await _check_steps_in_three_frames(3)
	check_eq(steps, 0)


func test_a_runner_outside_the_tree_holds_all():
	runner.start(_actor.count_frames)
	var listener = runner.start(next_ping)
	remove_child(runner)
	pinged.emit("kept")
	await _check_steps_in_three_frames(0)
	check(not listener.is_done())
	add_child(runner)
	await _check_steps_in_three_frames(3)
	check_completed(listener, "kept")


func test_an_owner_met_during_its_set_up_is_held_too():
	_actor = Actor.new(self)
	_actor.add_child(Hook.new("_ready", runner.start.bind(_actor.count_frames), 0))
	add(_actor)
	await _check_steps_in_three_frames(3)
	_actor.process_mode = Node.PROCESS_MODE_DISABLED
	await _check_steps_in_three_frames(0)


func _check_steps_in_three_frames(expected):
	var before = _actor.steps
	await frames(3)
	check_eq(_actor.steps - before, expected, "steps up to frame %d" % now())
