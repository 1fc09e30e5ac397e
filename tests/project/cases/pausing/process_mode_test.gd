extends "res://support/coroutine_case.gd"
## A handle's `process_mode`, the cause of a hold, and `stop_owned_by`.

const MODES = [
	PROCESS_MODE_PAUSABLE, PROCESS_MODE_WHEN_PAUSED, PROCESS_MODE_ALWAYS, PROCESS_MODE_DISABLED
]


func test_each_mode_decides_alone_whatever_the_owner_and_the_runner_do():
	var outside = Node.new()
	var owners = [null, outside, RefCounted.new()] + MODES.map(_node_with)
	for runner_mode in MODES:
		runner.process_mode = runner_mode
		for holder in owners:
			var handles = MODES.map(
				func(mode): return start_with(_count, {"owner": holder, "process_mode": mode})
			)
			for paused in [true, false]:
				get_tree().paused = paused
				trace = []
				await frames(1)
				check_eq(trace, [handles[1 if paused else 0], handles[2]])
			runner.stop_all()
	outside.free()


func test_the_default_is_inherit_and_going_back_to_it_follows_the_owner_again():
	var handle = start_with(count_frames, {"owner": _node_with(PROCESS_MODE_DISABLED)})
	check_eq(handle.process_mode, PROCESS_MODE_INHERIT)
	handle.process_mode = PROCESS_MODE_ALWAYS
	await frames(3)
	handle.process_mode = PROCESS_MODE_INHERIT
	await frames(3)
	check_eq(steps, 3)


func test_a_modal_sets_its_own_mode_and_its_items_inherit_it():
	var modal = func():
		get_tree().paused = true
		runner.get_current().process_mode = PROCESS_MODE_ALWAYS
		await runner.wait_all([sleep.bind(0.1), next_ping])
		get_tree().paused = false
	var handle = runner.start(modal)
	pinged.emit(1)
	await frames(6)
	check_completed(handle)
	check(not get_tree().paused)


func test_running_children_follow_a_change_unless_they_have_their_own_mode():
	var children = []
	var body = func():
		children.append_array([runner.start_child(_count), runner.start_child(_count)])
		await never
	var parent = runner.start(body)
	children[1].process_mode = PROCESS_MODE_PAUSABLE
	parent.process_mode = PROCESS_MODE_ALWAYS
	get_tree().paused = true
	await frames(1)
	get_tree().paused = false
	parent.process_mode = PROCESS_MODE_DISABLED
	await frames(1)
	check_eq(trace, children)
	check_eq(children[0].process_mode, PROCESS_MODE_INHERIT)


func test_a_signal_is_kept_under_a_runner_that_does_not_hear_of_the_pause():
	runner.process_mode = PROCESS_MODE_ALWAYS
	var handle = start_with(next_ping, {"process_mode": PROCESS_MODE_PAUSABLE, "owner": null})
	get_tree().paused = true
	pinged.emit(7)
	check(not handle.is_done())
	get_tree().paused = false
	await frames(1)
	check_completed(handle, 7)


func test_always_is_still_paused_by_its_handle_and_stopped_with_its_owner():
	var handle = start_with(count_frames, {"process_mode": 3, "owner": add(Node.new())})
	handle.pause()
	await frames(3)
	check_eq(steps, 0)
	handle.owner.free()
	check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)


func test_a_restart_keeps_the_mode_and_a_bad_one_is_ignored():
	var handle = start_with(count_frames, {"process_mode": PROCESS_MODE_ALWAYS}).restart()
	expect_error("CoroutineHandle.process_mode: 9 is not one of Node's PROCESS_MODE_")
	handle.set(&"process_mode", 9)
	get_tree().paused = true
	await frames(2)
	check_eq([steps, handle.get_info().process_mode], [2, PROCESS_MODE_ALWAYS])


func test_held_by_names_the_owner_and_the_cause():
	var level = _node_with(PROCESS_MODE_INHERIT)
	var mob = Node.new()
	level.name = "Level"
	mob.name = "Mob"
	level.add_child(mob)
	var handle = start_with(wait_forever, {"owner": mob})
	_check_held_by(handle, "")
	get_tree().paused = true
	_check_held_by(handle, 'the tree is paused, and the owner "Mob" is pausable')
	get_tree().paused = false
	level.process_mode = PROCESS_MODE_DISABLED
	_check_held_by(handle, 'the owner "Mob" is disabled, along with "Level"')
	mob.process_mode = PROCESS_MODE_DISABLED
	_check_held_by(handle, 'the owner "Mob" is disabled')
	mob.process_mode = PROCESS_MODE_WHEN_PAUSED
	_check_held_by(handle, 'the owner "Mob" runs only while the tree is paused')
	level.remove_child(mob)
	_check_held_by(handle, 'the owner "Mob" is outside the tree')
	mob.free()
	_check_held_by(handle, "")


func test_held_by_names_the_parent_the_runner_and_the_mode():
	runner.name = "Runner"
	var body = func():
		note(runner.start_child(runner.wait_seconds.bind(9.0)))
		await never
	var parent = start_with(body, {"name": "brain", "owner": null})
	parent.pause()
	_check_held_by(parent, "")
	_check_held_by(trace[0], 'the parent "brain" is paused')
	parent.resume()
	parent.process_mode = PROCESS_MODE_DISABLED
	_check_held_by(trace[0], 'the process mode is disabled (through the parent "brain")')
	parent.process_mode = PROCESS_MODE_INHERIT
	get_tree().paused = true
	_check_held_by(parent, 'the tree is paused, and the runner "Runner" is pausable')
	remove_child(runner)
	_check_held_by(parent, 'the runner "Runner" is outside the tree')
	add_child(runner)


func test_stop_owned_by_stops_one_owner_and_leaves_it_usable():
	var pooled = add(Actor.new(self))
	var handles = [runner.start(pooled.guard), runner.start(pooled.count_frames)]
	var other = runner.start(wait_forever)
	remove_child(pooled)
	check_eq([runner.stop_owned_by(pooled), runner.stop_owned_by(pooled)], [2, 0])
	handles.map(check_stopped)
	check_eq([trace, other.is_done()], [[Vector2.ZERO], false])
	check_eq(await runner.start(add(pooled).sleep.bind(0.1)).join(), 6)
	check_eq(runner.stop_owned_by(RefCounted.new()), 0)
	expect_error("CoroutineRunner.stop_owned_by: the object is null")
	check_eq(runner.stop_owned_by(null), 0)


func _check_held_by(handle, cause):
	check_eq([handle.get_info().held_by, handle.get_info().held], [cause, cause != ""])


func _node_with(mode):
	var node = add(Node.new())
	node.process_mode = mode
	return node


func _count():
	while true:
		await runner.wait_next_frame()
		note(runner.get_current())
