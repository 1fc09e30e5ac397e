extends "res://support/coroutine_case.gd"
## Runners and owners each have an internal child, which code that walks a whole tree will meet.

var _actor


func _ready():
	_actor = add(Actor.new(self))


func test_a_runner_and_an_owner_survive_the_freeing_of_all_their_children():
	runner.start(_actor.count_frames)
	for way in [func(node): node.free(), func(node): node.queue_free()]:
		await frames(2)
		for child in _internal_children():
			way.call(child)
		await _check_ticks_and_holds()


func test_they_survive_the_removal_of_all_their_children():
	runner.start(_actor.count_frames)
	await frames(2)
	var children = _internal_children()
	for child in children:
		child.get_parent().remove_child(child)
	await _check_ticks_and_holds()
	for child in children:
		if is_instance_valid(child) and child.get_parent() == null:
			child.free()


func test_a_child_that_was_moved_to_another_runner_does_not_tick_that_twice():
	var other = add(CoroutineRunner.new())
	other.start(count_frames)
	runner.start(_actor.count_frames)
	await frames(2)
	for child in _internal_children():
		child.reparent(other)
	await _check_ticks_and_holds()
	check_eq(steps, now())


func test_a_step_may_queue_them_for_freeing():
	var body = func():
		await runner.wait_next_frame()
		for child in _internal_children():
			child.queue_free()
	runner.start(_actor.count_frames)
	runner.start(body)
	await _check_ticks_and_holds()


func test_a_propagated_set_process_holds_nothing():
	runner.start(_actor.count_frames)
	var physics = start_with(count_frames, {process_callback = CoroutineRunner.CALLBACK_PHYSICS})
	await frames(1)
	propagate_call(&"set_process", [false])
	propagate_call(&"set_physics_process", [false])
	await _check_ticks_and_holds()
	check_eq(steps, now())
	physics.stop()


func test_copies_of_a_runner_and_an_owner_in_use_are_independent():
	var handle = runner.start(_actor.count_frames)
	await frames(2)
	var copy = add(runner.duplicate())
	copy.start(count_frames)
	add(_actor.duplicate()).free()
	await frames(3)
	check_eq([steps, _actor.steps, copy.get_count()], [3, 5, 1])
	copy.free()
	check(not handle.is_done())


func test_an_owner_that_is_replaced_by_another_node_keeps_its_coroutines():
	var handle = runner.start(_actor.guard)
	await frames(2)
	var successor = Node2D.new()
	_actor.replace_by(successor)
	await frames(2)
	successor.free()
	check(not handle.is_done())
	_actor.free()
	check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)
	check_eq(trace, [Vector2.ZERO])


## There, the freeing of its child cannot be told from its own.
func test_an_owner_without_a_parent_can_own_coroutines_again():
	var handle = runner.start(_actor.count_frames)
	remove_child(_actor)
	_actor.get_child(0, true).free()
	check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)
	add(_actor)
	await frames(1)
	runner.start(_actor.count_frames)
	await _check_ticks_and_holds()


func test_a_coroutine_may_be_started_for_every_node_that_is_added():
	var greet = func(node): runner.replace(node, &"greet", sleep.bind(0.1))
	get_tree().node_added.connect(greet)
	var node = add(Node.new())
	await frames(8)
	get_tree().node_added.disconnect(greet)
	check_eq(node.find_children("*", "", true, false).size(), 1)
	check_eq(runner.get_count(), 0)


func _internal_children():
	var children = runner.get_children(true) + _actor.get_children(true)
	check_eq(children.size(), 2, "internal children")
	return children


func _check_ticks_and_holds():
	await frames(2)
	var before = _actor.steps
	await frames(3)
	check_eq(_actor.steps - before, 3, "steps")
	_actor.process_mode = Node.PROCESS_MODE_DISABLED
	await frames(3)
	check_eq(_actor.steps - before, 3, "steps while held")
	_actor.process_mode = Node.PROCESS_MODE_INHERIT
