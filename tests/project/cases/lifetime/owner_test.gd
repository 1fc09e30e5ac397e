extends "res://support/coroutine_case.gd"
## A coroutine ends with its owner, and leaves no trace on it.


class Job:
	extends RefCounted

	func work(runner):
		await runner.wait_frames(3)
		return 42


func test_a_freed_owner_stops_its_coroutines_only():
	var actor = add(Actor.new(self))
	var owned = [runner.start(actor.count_frames), runner.start(actor.sleep.bind(1.0))]
	var other = runner.start(wait_forever)
	actor.free()
	for handle in owned:
		check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)
		check_eq(handle.owner, null)
	check_eq(runner.get_coroutines(), [other])


func test_cleanup_can_still_use_the_owner():
	for in_tree in [true, false]:
		trace.clear()
		var actor = Actor.new(self)
		actor.position = Vector2(3, 4)
		if in_tree:
			add(actor)
		runner.start(actor.guard)
		actor.free()
		check_eq(trace, [Vector2(3, 4)])


func test_an_owner_freed_with_its_parent_is_still_usable_in_cleanup():
	var level = add(Node.new())
	var actor = Actor.new(self)
	level.add_child(actor)
	var handle = runner.start(actor.guard)
	level.queue_free()
	await frames(1)
	check_eq(trace, [Vector2.ZERO])
	check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)


func test_awaiting_the_owners_own_signal_ends_as_owner_freed():
	var actor = add(Actor.new(self))
	var handle = runner.start(actor.await_signal.bind(actor.poked))
	actor.free()
	await frames(1)
	check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)


func test_an_owner_may_queue_its_own_free():
	var handle = runner.start(add(Actor.new(self)).die_after.bind(2))
	await frames(5)
	check_eq(trace, ["cleanup"])
	check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)


func test_a_joiner_is_released_when_the_owner_is_freed():
	var enemy = add(Actor.new(self))
	var attack = runner.start(enemy.sleep.bind(5.0))
	var manager = watch(attack.join)
	await frames(10)
	enemy.queue_free()
	await frames(1)
	check_eq(manager.state, CoroutineHandle.STATE_COMPLETED)
	check_eq(manager.result[0], null)


func test_only_the_current_owner_counts():
	var first = add(Node.new())
	var second = add(Node.new())
	var moved = start_with(wait_forever, {"owner": first})
	var disowned = start_with(wait_forever, {"owner": first})
	moved.owner = second
	disowned.owner = null
	first.free()
	check_eq(runner.get_count(), 2)
	second.free()
	check_stopped(moved, CoroutineHandle.REASON_OWNER_FREED)
	check_eq(runner.get_coroutines(), [disowned])


func test_an_owner_on_two_runners_stops_both():
	var actor = add(Actor.new(self))
	var other = add(CoroutineRunner.new())
	var handles = [runner.replace(actor, &"a", next_ping), other.replace(actor, &"b", next_ping)]
	actor.free()
	for handle in handles:
		check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)


func test_a_plain_object_can_be_the_owner():
	var object = Object.new()
	var handle = start_with(count_frames, {"owner": object})
	await frames(2)
	object.free()
	await frames(1)
	check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)
	check_eq(steps, 2)


func test_a_temporary_refcounted_lives_until_the_end():
	var job = Job.new()
	var reference = weakref(job)
	var handle = runner.start(job.work.bind(runner))
	job = null
	await frames(3)
	check_completed(handle, 42)
	check_eq(reference.get_ref(), null)


func test_a_refcounted_owner_is_released_by_a_stop():
	var job = Job.new()
	var reference = weakref(job)
	var handle = runner.start(job.work.bind(runner))
	job = null
	handle.stop()
	await frames(1)
	check_eq(reference.get_ref(), null)


func test_an_owner_that_is_setting_up_its_children_is_watched_too():
	for callback in ["_enter_tree", "_ready"]:
		trace.clear()
		var actor = Actor.new(self)
		actor.add_child(Hook.new(callback, runner.start.bind(actor.guard), 0))
		add(actor)
		await frames(1)
		actor.free()
		check_eq(trace, [Vector2.ZERO], callback)


func test_an_owner_freed_right_after_its_set_up_stops_its_coroutines():
	var actor = Actor.new(self)
	actor.add_child(Hook.new("_ready", func(): note(runner.start(actor.count_frames)), 0))
	add(actor).free()
	await frames(1)
	check_stopped(trace[0], CoroutineHandle.REASON_OWNER_FREED)


func test_the_owners_children_copy_and_scene_show_nothing():
	var node = add(Node2D.new())
	var handle = start_with(count_frames, {"owner": node})
	await frames(1)
	check_eq(node.get_children(), [])

	var copy = node.duplicate()
	check_eq(copy.get_child_count(true), 0)
	check_eq(copy.get_meta_list(), [])
	copy.free()
	check(not handle.is_done(), "freeing a copy stopped the original's coroutine")

	var scene = PackedScene.new()
	check_eq(scene.pack(node), OK)
	check_eq(scene.get_state().get_node_count(), 1)
	check_eq(scene.get_state().get_node_property_count(0), 0)
	check_eq(scene.get_state().get_connection_count(), 0)
