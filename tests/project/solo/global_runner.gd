extends "res://support/coroutine_case.gd"
## The global runner, in a process of its own so that its first use is under test.


class Early:
	extends Node

	var woke_after = -1

	func _init():
		CoroutineRunner.get_global().start(_nap)

	func _nap():
		var start = Engine.get_process_frames()
		await CoroutineRunner.get_global().wait_seconds(0.1)
		woke_after = Engine.get_process_frames() - start


func test_the_first_use_may_come_while_the_root_is_adding_a_scene():
	var level = Node.new()
	level.add_child(Hook.new("_ready", func(): note(add(Early.new())), 0))
	get_tree().root.add_child(level)
	await frames(6)
	check_eq(trace[0].woke_after, 6)
	level.free()


func test_it_is_one_hidden_child_of_the_root():
	var global = CoroutineRunner.get_global()
	await frames(1)
	check_eq(CoroutineRunner.get_global(), global)
	check_eq(global.get_parent(), get_tree().root)
	check(global not in get_tree().root.get_children())


func test_it_outlives_a_scene_change():
	var global = CoroutineRunner.get_global()
	var handle = global.start(func(): await global.wait_frames(10))
	for index in 2:
		get_tree().change_scene_to_file("res://support/empty.tscn")
		await frames(4)
	check_eq(handle.state, CoroutineHandle.STATE_RUNNING)
	await frames(2)
	check_completed(handle)


func test_a_freed_global_runner_is_made_anew():
	var handle = CoroutineRunner.get_global().start(wait_forever)
	await frames(1)
	CoroutineRunner.get_global().free()
	check_stopped(handle, CoroutineHandle.REASON_RUNNER_FREED)
	var early = add(Early.new())
	await frames(6)
	check_eq(early.woke_after, 6)
