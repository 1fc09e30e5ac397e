extends "res://support/coroutine_case.gd"
## `start_child`.

var _children = []


func test_a_child_runs_at_once_and_can_be_joined():
	var body = func():
		runner.start_child(note.bind("child"))
		note("parent")
		return await runner.start_child(value_after.bind(3, 42)).join()
	var handle = watch(body)
	check_eq(trace, ["child", "parent"])
	await frames(4)
	check_completed(handle, [42, 3])


func test_stopping_the_root_cleans_up_innermost_first():
	var root = runner.start(_family.bind(0))
	check_eq(runner.get_count(), 4)
	root.stop()
	check_eq(trace, [3, 2, 1, 0])
	check_eq(runner.get_count(), 0)
	check_stopped(root)
	for child in _children:
		check_stopped(child, CoroutineHandle.REASON_PARENT_ENDED)


func test_stopping_a_child_spares_its_parent():
	var root = runner.start(_family.bind(0))
	_children.back().stop()
	check_eq(trace, [3, 2, 1])
	check_eq(runner.get_coroutines(), [root])


func test_a_parent_that_completes_stops_its_children():
	var body = func():
		_children.append(runner.start_child(guard.bind("child")))
		return await value_after(2, 42)
	var parent = note_ending(runner.start(body))
	await frames(2)
	check_completed(parent, 42)
	check_stopped(_children[0], CoroutineHandle.REASON_PARENT_ENDED)
	check_eq(trace, ["child", "ended"])


func test_a_parent_that_fails_stops_its_children():
	expect_error("CoroutineRunner.wait_seconds:")
	var body = func():
		_children.append(runner.start_child(wait_forever))
		await runner.wait_seconds(NAN)
	runner.start(body)
	check_stopped(_children[0], CoroutineHandle.REASON_PARENT_ENDED)


func test_a_plain_start_from_inside_is_independent():
	var body = func():
		runner.start(count_frames)
		await never
	var parent = runner.start(body)
	parent.pause()
	await frames(2)
	parent.stop()
	await frames(2)
	check_eq(steps, 4)


func test_descendants_are_paused_with_the_parent():
	var root = runner.start(_parent_of.bind(_parent_of.bind(sleep.bind(0.5))))
	await frames(10)
	root.pause()
	await frames(100)
	root.resume()
	await frames(20)
	check_completed(_children[0], 130)


func test_resuming_the_parent_leaves_a_childs_own_pause():
	var parent = runner.start(_parent_of.bind(count_frames))
	_children[0].pause()
	parent.pause()
	parent.resume()
	await frames(3)
	check_eq(steps, 0)


func test_resuming_a_child_does_not_escape_the_parents_pause():
	var parent = runner.start(_parent_of.bind(count_frames))
	parent.pause()
	_children[0].resume()
	await frames(3)
	check_eq(steps, 0)


func test_a_child_is_held_with_its_parent():
	var holder = add(Node.new())
	start_with(_parent_of.bind(count_frames), {"owner": holder})
	holder.process_mode = Node.PROCESS_MODE_DISABLED
	await frames(3)
	check_eq(steps, 0)
	holder.process_mode = Node.PROCESS_MODE_INHERIT
	await frames(3)
	check_eq(steps, 3)


func test_speeds_multiply_down_the_family():
	runner.speed_scale = 0.5
	var parent = runner.start(_parent_of.bind(sleep.bind(1.0)))
	parent.speed_scale = 4.0
	_children[0].speed_scale = 3.0
	await frames(10)
	check_completed(_children[0], 10)


func test_a_returned_handle_is_adopted_as_the_child():
	var parent = runner.start(_parent_of.bind(runner.start.bind(count_frames)))
	check_eq(_children[0].name, &"count_frames")
	check_eq(runner.get_count(), 2)
	parent.pause()
	await frames(2)
	check_eq(steps, 0)
	parent.stop()
	check_stopped(_children[0], CoroutineHandle.REASON_PARENT_ENDED)


func test_a_parent_outlives_the_owner_of_its_child():
	var unit = add(Actor.new(self))
	var manager = watch(func(): return await runner.start_child(unit.sleep.bind(1.0)).join())
	await frames(5)
	unit.free()
	await frames(1)
	check_completed(manager, [null, 5])


func test_a_child_may_stop_its_parent_in_its_first_step():
	var body = func():
		var parent = runner.get_current()
		var child = func():
			parent.stop()
			await guard("child")
		runner.start_child(child)
		await guard("parent")
	check_stopped(runner.start(body))
	check_eq(trace, ["child", "parent"])
	check_eq(runner.get_count(), 0)


func test_a_family_three_thousand_deep_is_stopped():
	frame_limit = 4000
	var root = runner.start(_lineage.bind(3000))
	await frames(3000)
	check_eq(runner.get_count(), 3001)
	root.stop()
	check_eq(runner.get_count(), 0)


func _family(level):
	if level < 3:
		_children.append(runner.start_child(_family.bind(level + 1)))
	await guard(level)


func _parent_of(body):
	_children.append(runner.start_child(body))
	await never


func _lineage(generations):
	if generations > 0:
		await runner.wait_next_frame()
		runner.start_child(_lineage.bind(generations - 1))
	await never
