extends "res://support/coroutine_case.gd"
## A Rust node that starts coroutines under `&mut self`, and is notified of everything.

var _enemy


func _ready():
	_enemy = SampleEnemy.new()


func test_gdscript_awaits_a_blink():
	_spawn()
	var handle = _enemy.blink()
	await frames(1)
	check(not _enemy.sprite.visible)
	await handle.join()
	check_eq(now(), 36)
	check(_enemy.sprite.visible)


func test_a_start_under_mut_self_does_not_notify_the_owner():
	_spawn()
	var changes = _enemy.child_changes
	_enemy.patrol()
	await frames(5)
	check_eq(_enemy.child_changes, changes + 1, "notifications that arrived")
	check_eq(_enemy.steps, 5)


func test_a_start_in_ready_works_on_the_global_runner():
	_enemy.patrols_when_ready = true
	add(_enemy)
	check_eq(_enemy.runner, CoroutineRunner.get_global())
	await frames(5)
	check_eq(_enemy.steps, 5)


func test_an_advance_under_mut_self_does_not_notify_the_owner():
	var changes = _spawn().child_changes
	check_completed(_enemy.simulate(1.0))
	await frames(1)
	check_eq(_enemy.child_changes, changes + 1, "notifications that arrived")


func test_an_emission_under_mut_self_resumes_a_coroutine_that_binds():
	_spawn().step_back_when_hit()
	await frames(1)
	_enemy.take_hit(3)
	check_eq(_enemy.steps, -3)


func test_three_overlapping_stuns_leave_one_loop():
	_spawn().patrol()
	for index in 3:
		_enemy.stun(self, 0.5)
		await frames(10)
	check_eq(trace, ["stunned", "recovered", "stunned", "recovered", "stunned"])
	await frames(30)
	check_eq(runner.get_count(), 1)
	check_eq(_enemy.steps, 10)


func test_sixty_replacements_continue_once():
	_spawn()
	for index in 60:
		_enemy.mourn(self)
		await frames(1)
	_enemy.died.emit()
	check_eq(trace, [true])


func test_a_paused_tree_holds_by_process_mode():
	var menu = add(Node.new())
	menu.process_mode = Node.PROCESS_MODE_ALWAYS
	var held = _spawn().sleep(self, 1.0)
	var running = SampleOptions.sleep(self, 1.0, {owner = menu})
	await frames(10)
	get_tree().paused = true
	await frames(100)
	get_tree().paused = false
	await frames(50)
	check_completed(running, [null, 60])
	check_completed(held, [null, 160])


func test_a_disabled_owner_is_held_but_not_one_that_does_not_process():
	_spawn().patrol()
	_enemy.set_process(false)
	await frames(3)
	_enemy.process_mode = Node.PROCESS_MODE_DISABLED
	await frames(3)
	check_eq(_enemy.steps, 3)


func test_an_owner_disabled_in_the_frame_of_the_start_is_held():
	_spawn().patrol()
	_enemy.process_mode = Node.PROCESS_MODE_DISABLED
	await frames(3)
	check_eq(_enemy.steps, 0)


func test_an_owner_outside_the_tree_is_held_and_goes_on_afterwards():
	_spawn().patrol()
	await frames(2)
	remove_child(_enemy)
	await frames(5)
	check_eq(_enemy.steps, 2)
	add(_enemy)
	await frames(2)
	_enemy.reparent(add(Node2D.new()))
	await frames(2)
	check_eq(_enemy.steps, 6)
	check_eq(_enemy.get_children(), [_enemy.sprite])


func test_a_hit_stop_ends_with_its_owner():
	var ways = [
		func(): _enemy.free(),
		func(): _enemy.queue_free(),
		func(): get_tree().change_scene_to_file("res://support/empty.tscn"),
	]
	_enemy.free()
	for way in ways:
		_enemy = SampleEnemy.new()
		_enemy.runner = runner
		_enemy.position = Vector2(3, 4)
		get_tree().unload_current_scene()
		get_tree().root.add_child(_enemy)
		get_tree().current_scene = _enemy
		var handle = _enemy.hit_stop(self)
		await frames(2)
		check_eq(Engine.time_scale, 0.0)
		way.call()
		await frames(2)
		check_eq(Engine.time_scale, 1.0)
		check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)
	check_eq(trace, [Vector2(3, 4), Vector2(3, 4), Vector2(3, 4)])


func test_a_joiner_outlives_the_owner_of_what_it_joined():
	var manager = SampleWaits.join(self, _spawn().sleep(self, 9.0))
	await frames(3)
	_enemy.free()
	await frames(1)
	check_completed(manager, ["Stopped(OwnerFreed)", 3])


func test_a_temporary_owner_lives_until_the_end():
	_spawn()
	check_eq(await SampleControl.work_for_temporary(self).join(), "RefCounted")
	await frames(1)
	check(not is_instance_id_valid(trace[0]))


func test_freed_owners_leave_no_object():
	_spawn()
	# Both counts include the states of this function and of `frames`, which must be as many.
	await frames(1)
	await frames(2)
	var before = Performance.get_monitor(Performance.OBJECT_COUNT)
	var owners = range(1000).map(func(_index): return add(Node.new()))
	for index in owners.size():
		_hoard(owners[index], index % 2 == 0)
	await frames(1)
	check_eq(trace.filter(is_instance_id_valid).size(), 500)
	for each in owners:
		each.free()
	await frames(2)
	check_eq(trace.filter(is_instance_id_valid), [])
	check_eq(Performance.get_monitor(Performance.OBJECT_COUNT), before)


## A function of its own, since the test's would keep the last handle in a temporary.
func _hoard(node, stops):
	var handle = SampleControl.hoard(self, node)
	if stops:
		handle.stop()


func _spawn():
	_enemy.runner = runner
	return add(_enemy)
