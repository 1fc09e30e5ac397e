extends "res://support/coroutine_case.gd"
## Whatever happens to the nodes above it, a runner in the tree loses a frame or two at most.

var _level
var _inner


func _ready():
	_level = add(Node.new())
	_inner = CoroutineRunner.new()
	_level.add_child(_inner)


func test_an_ancestor_becomes_a_sub_thread_group():
	await _check_survives(_set_group.bind(_level, PROCESS_THREAD_GROUP_SUB_THREAD))


func test_the_runner_becomes_a_sub_thread_group():
	await _check_survives(_set_group.bind(_inner, PROCESS_THREAD_GROUP_SUB_THREAD))


func test_an_ancestor_changes_its_group_back_and_forth():
	for group in [
		PROCESS_THREAD_GROUP_MAIN_THREAD,
		PROCESS_THREAD_GROUP_SUB_THREAD,
		PROCESS_THREAD_GROUP_INHERIT,
		PROCESS_THREAD_GROUP_SUB_THREAD,
	]:
		await _check_survives(_set_group.bind(_level, group))


func test_the_runner_is_moved_into_a_sub_thread_group():
	var group = add(Node.new())
	group.process_thread_group = PROCESS_THREAD_GROUP_SUB_THREAD
	await _check_survives(_inner.reparent.bind(group))


func test_a_runner_that_was_idle_meanwhile_ticks_too():
	await frames(2)
	_set_group(_level, PROCESS_THREAD_GROUP_SUB_THREAD)
	await frames(2)
	var handle = _inner.start(value_after.bind(2, 7))
	await frames(4)
	check_completed(handle, 7)


func test_a_propagated_process_mode():
	var disturb = func():
		_level.propagate_call(&"set_process_mode", [PROCESS_MODE_DISABLED])
		_level.process_mode = PROCESS_MODE_INHERIT
		_inner.process_mode = PROCESS_MODE_INHERIT
	await _check_survives(disturb)


func test_a_propagated_process_mode_does_not_pause_what_must_run_in_a_pause():
	process_mode = PROCESS_MODE_ALWAYS
	var disturb = func():
		_level.propagate_call(&"set_process_mode", [PROCESS_MODE_PAUSABLE])
		get_tree().paused = true
	await _check_survives(disturb)


## The engine drops the node's grandchildren from their group, and complains when they leave it.
func _set_group(node, group):
	allow_errors('Condition "!found" is true')
	node.process_thread_group = group


func _check_survives(disturb):
	var counts = [0, 0]
	var count = func(index, wait):
		while true:
			await wait.call()
			counts[index] += int(OS.get_thread_caller_id() == OS.get_main_thread_id())
			steps += 1
	_inner.start(count.bind(0, _inner.wait_next_frame))
	_inner.start(count.bind(1, _inner.wait_physics_frames.bind(1)))
	var sleeper = _inner.start(sleep.bind(0.1))
	await frames(2)
	disturb.call()
	await frames(3)
	var before = counts.duplicate()
	await frames(5)
	check_eq(counts, [before[0] + 5, before[1] + 5], "idle and physics steps on the main thread")
	check(sleeper.is_done(), "the timed wait did not end")
	_inner.stop_all()
