extends "res://support/coroutine_case.gd"
## Rust's waits for signals, tweens, animations and movement.

signal paired(first, second)

const Animations = preload("res://support/animations.gd")


func test_a_signal_resumes_during_the_emission_with_what_await_gives():
	var handles = [never, pinged, paired].map(func(it): return SampleWaits.emission(self, it))
	await frames(1)
	never.emit()
	pinged.emit(7)
	paired.emit(1, "two")
	check_eq(handles.map(func(handle): return handle.result[0]), [null, 7, [1, "two"]])


func test_an_emission_before_the_first_step_is_kept():
	var handle = SampleWaits.emission(self, pinged)
	pinged.emit(7)
	check_eq(await handle.join(), [7, 0])


func test_a_typed_signal_gives_a_tuple():
	var enemy = add(SampleEnemy.new())
	var handle = enemy.next_hit(self)
	await frames(1)
	enemy.take_hit(5)
	check_completed(handle, [[5, "sword"], 1])


func test_a_typed_signal_of_an_engine_class():
	var handle = SampleWaits.child_entered(self, self)
	var child = Node.new()
	child.name = "Newcomer"
	add(child)
	check_eq(await handle.join(), ["Newcomer", 0])


func test_a_typed_signal_with_other_arguments_fails_the_coroutine():
	var enemy = add(SampleEnemy.new())
	for arguments in [[5], ["five", "sword"]]:
		expect_failure("watch")
		var handle = enemy.next_hit(self)
		await frames(1)
		enemy.callv(&"emit_signal", [&"hit"] + arguments)
		check_failed(handle, "wait::signal:")


func test_a_freed_emitter_gives_none():
	var emitter = Node.new()
	var handle = SampleWaits.emission(self, emitter.renamed)
	await frames(1)
	emitter.free()
	await frames(1)
	check_completed(handle, ["None", 1])


func test_a_worker_s_emission_resumes_on_the_main_thread():
	if skip_without_threads():
		return
	var source = RefCounted.new()
	source.add_user_signal("done")
	var handle = SampleWaits.emission(self, Signal(source, &"done"))
	handle.ended.connect(func(_result): note(OS.get_thread_caller_id()))
	await frames(1)
	var thread = Thread.new()
	thread.start(source.emit_signal.bind(&"done", 7))
	thread.wait_to_finish()
	await frames(1)
	check_completed(handle, [7, 2])
	check_eq(trace, [OS.get_main_thread_id()])


func test_a_stop_three_calls_deep_leaves_no_connection():
	var handle = SampleGroups.nested(self, 3, pinged)
	await frames(1)
	check(pinged.has_connections())
	handle.stop()
	check(not pinged.has_connections())
	pinged.emit(1)
	await frames(1)
	check_eq(trace, [])


func test_a_pause_three_calls_deep_keeps_the_first_emission():
	var handle = SampleGroups.nested(self, 3, pinged)
	await frames(1)
	handle.pause()
	pinged.emit("first")
	pinged.emit("second")
	await frames(3)
	check_eq(trace, [])
	handle.resume()
	await frames(1)
	check_completed(handle, ["first", 5])
	check_eq(trace, [1, 2, 3])


func test_a_tween_gives_true_when_it_finishes_and_afterwards():
	var tween = _tween(0.1)
	check_eq((await SampleWaits.tween(self, tween).join())[0], true)
	await frames(2)
	var began = now()
	check_eq(await SampleWaits.tween(self, tween).join(), [true, began])


func test_a_killed_tween_gives_false():
	var tween = _tween(9.0)
	var handle = SampleWaits.tween(self, tween)
	await frames(2)
	tween.kill()
	await frames(1)
	check_completed(handle, [false, 3])


func test_a_tween_is_paused_and_killed_with_the_coroutine():
	var tween = _tween(9.0)
	var handle = SampleWaits.tween(self, tween)
	await frames(2)
	handle.pause()
	var elapsed = tween.get_total_elapsed_time()
	await frames(2)
	check_eq(tween.get_total_elapsed_time(), elapsed)
	handle.resume()
	await frames(2)
	check_near(tween.get_total_elapsed_time(), elapsed + 2 * FRAME)
	handle.stop()
	check(not tween.is_valid())


func test_an_animation_gives_true_only_if_it_finishes():
	var players = range(3).map(func(_index): return Animations.player_for(add(Node2D.new())))
	var handles = []
	for player in players:
		player.play(&"slide")
		handles.append(SampleWaits.animation(self, player, &"slide"))
	await frames(5)
	players[1].play(&"other")
	players[2].free()
	await frames(1)
	check_eq([handles[1].result[0], handles[2].result[0]], [false, false])
	check_eq((await handles[0].join())[0], true)


func test_move_to_ends_exactly_on_target():
	var targets = {Node2D.new(): Vector2(0.3, 9), Control.new(): Vector2(4, 5)}
	targets[Node3D.new()] = Vector3(1, 2, 3)
	var handles = targets.keys().map(
		func(node): return SampleWaits.move_to(self, add(node), targets[node], 0.5)
	)
	await frames(30)
	for handle in handles:
		check_completed(handle, [true, 30])
	for node in targets:
		check_eq(node.position, targets[node])


func test_move_to_gives_false_if_the_node_is_freed():
	var node = add(Node2D.new())
	var handle = SampleWaits.move_to(self, node, Vector2.ONE, 0.5)
	await frames(3)
	node.free()
	check_eq(await handle.join(), [false, 4])


func test_a_skipped_cutscene_reaches_its_end_state_in_that_frame():
	var actor = add(Node2D.new())
	var player = Animations.player_for(actor)
	player.animation_finished.connect(func(_name): note(actor.position))
	var handle = SampleWaits.cutscene(self, actor, player)
	await frames(2)
	handle.skip()
	await handle.join()
	check_completed(handle, [null, 2])
	check_eq(trace, [1, 2, Vector2(100, 0), 3, 4])
	check_near(actor.rotation, 1.0)
	await frames(3)
	check_eq(actor.position, Vector2(7, 9))


func test_fifty_shakes_and_a_stopped_one_stay_in_bounds_and_leave_nothing():
	var target = add(Node2D.new())
	var camera = Camera2D.new()
	target.add_child(camera)
	for index in 51:
		var handle = SampleControl.shake(self, camera, 0.25 if index < 50 else 9.0, 16.0)
		var peak = 0.0
		for frame in 15:
			target.position.x += 3.0
			await frames(1)
			peak = maxf(peak, runner.get_shake_offset(camera).length())
		check(peak > 0.0 and peak <= 16.0, "peak of %s" % peak)
		check_eq(handle.is_done(), index < 50)
		handle.stop()
		check_eq([runner.get_shake_offset(camera), camera.offset], [Vector2.ZERO, Vector2.ZERO])


func _tween(seconds):
	var tween = create_tween()
	tween.tween_interval(seconds)
	return tween
