extends "res://support/coroutine_case.gd"
## Fast-forwarding with `skip`.

const Animations = preload("res://support/animations.gd")


func test_a_cutscene_reaches_its_end_state_in_that_frame():
	for skip_frame in [0, 10, 40, 70, 100]:
		trace.clear()
		var cast = [add(Node2D.new()), add(Node2D.new()), add(Node2D.new())]
		var handle = runner.start(_cutscene.bind(cast, Animations.player_for(cast[1])))
		await frames(skip_frame)
		handle.skip()
		var skipped_in = now()
		await frames(1)
		check_completed(handle, skipped_in)
		check_eq(trace, ["waited", true, true, true, "curtain"])
		for node in cast:
			check_near(node.position, Vector2(100, 0))


func test_every_timed_and_frame_wait_ends_at_once():
	var body = func():
		await runner.wait_seconds(100.0)
		await runner.wait_real_seconds(100.0)
		await runner.wait_interval(100.0)
		await runner.wait_frames(1000)
		await runner.wait_physics_frames(1000)
		await runner.wait_end_of_frame()
		return await runner.wait_next_frame()
	var handle = watch(body)
	handle.skip()
	await frames(1)
	check_near(handle.result[0], FRAME, 1e-6)
	check_eq(handle.result[1], 0)


func test_a_loop_on_delta_runs_to_its_end():
	var body = func():
		var time = 0.0
		while time < 0.99:
			time += await runner.wait_next_frame()
			steps += 1
	var handle = watch(body)
	handle.skip()
	await frames(1)
	check_completed(handle, [null, 0])
	check_eq(steps, 60)


func test_a_tweens_callbacks_run_once():
	var tween = create_tween().set_loops(2)
	tween.tween_interval(5.0)
	tween.tween_callback(note.bind("callback"))
	var handle = watch(runner.wait_tween.bind(tween))
	handle.skip()
	await frames(2)
	check_completed(handle, [true, 0])
	check_eq(trace, ["callback", "callback"])


func test_children_are_skipped_too():
	var body = func():
		await runner.start_child(sleep.bind(5.0)).join()
		await runner.start_child(sleep.bind(5.0)).join()
		return await runner.wait_all([sleep.bind(5.0), runner.wait_seconds(5.0)])
	var handle = watch(body)
	handle.skip()
	await frames(1)
	check_result(handle.result[0], true, [0, null])
	check_eq(handle.result[1], 0)


func test_other_coroutines_are_not_skipped():
	if OS.is_debug_build():
		expect_error('A skip has to wait for "sleep"')
	var other = runner.start(sleep.bind(0.5))
	var joiner = watch(other.join)
	joiner.skip()
	await frames(31)
	check_completed(joiner, [30, 30])


func test_other_waits_still_wait_and_skipping_goes_on_after_them():
	var body = func():
		await pinged
		await runner.wait_seconds(100.0)
		await runner.wait_until(func(): return now() >= 6)
		return await sleep(100.0)
	var handle = runner.start(body)
	handle.skip()
	await frames(3)
	pinged.emit(null)
	await frames(4)
	check_completed(handle, 6)


func test_an_endless_tween_still_waits():
	var tween = create_tween().set_loops()
	tween.tween_interval(0.1)
	var handle = watch(runner.wait_tween.bind(tween))
	handle.skip()
	await frames(20)
	check_eq(handle.state, CoroutineHandle.STATE_RUNNING)


func test_a_skip_from_inside():
	var body = func():
		await runner.wait_frames(2)
		runner.get_current().skip()
		note("same step")
		await runner.wait_seconds(100.0)
		return await sleep(100.0)
	var handle = runner.start(body)
	await frames(3)
	check_completed(handle, 2)
	check_eq(trace, ["same step"])


func test_a_stop_during_a_skip_ends_it():
	var body = func():
		while true:
			await runner.wait_seconds(1.0)
			steps += 1
			if steps == 5:
				runner.get_current().stop()
	var handle = runner.start(body)
	handle.skip()
	await frames(1)
	check_stopped(handle)
	check_eq(steps, 5)


func test_skipping_twice_runs_each_line_once():
	var body = func():
		await runner.wait_seconds(1.0)
		note("line")
		await pinged
	var handle = runner.start(body)
	handle.skip()
	handle.skip()
	await frames(70)
	check_eq(trace, ["line"])


func test_a_skip_is_outside_the_budget():
	runner.max_steps_per_frame = 1
	var body = func():
		for index in 10:
			await runner.wait_seconds(1.0)
	var handle = watch(body)
	handle.skip()
	await frames(1)
	check_completed(handle, [null, 0])


func test_a_restart_is_not_skipped():
	var old = runner.start(sleep.bind(0.5))
	old.skip()
	var fresh = old.restart()
	await frames(30)
	check_completed(fresh, 30)


func test_a_child_gets_as_far_as_it_would_have():
	var walker = add(Node2D.new())
	var body = func():
		runner.start_child(runner.move_to.bind(walker, Vector2(100, 0), 0.5))
		runner.start_child(count_frames)
		await runner.wait_seconds(1.0)
	runner.start(body).skip()
	check_eq(walker.position, Vector2(100, 0))
	check_eq(steps, 59)


func test_the_shorter_item_wins_a_race():
	var lap = func(seconds):
		await runner.wait_seconds(seconds)
		note(seconds)
	var handle = watch(runner.wait_any.bind([lap.bind(3.0), lap.bind(1.0)]))
	handle.skip()
	check_eq(handle.result[0].index, 1)
	check_eq(trace, [1.0])


func test_an_animations_method_tracks_run_before_its_wait_ends():
	var player = Animations.player_for(add(Node2D.new()))
	var slide = player.get_animation(&"slide")
	var track = slide.add_track(Animation.TYPE_METHOD)
	slide.track_set_path(track, "..")
	slide.track_insert_key(track, 0.25, {"method": &"note", "args": ["key"]})
	var body = func():
		player.play(&"slide")
		note(await runner.wait_animation(player, &"slide"))
	runner.start(body).skip()
	await frames(1)
	check_eq(trace, ["key", true])
	check_eq(player.callback_mode_method, AnimationMixer.ANIMATION_CALLBACK_MODE_METHOD_DEFERRED)


func _cutscene(cast, player):
	await runner.wait_seconds(0.5)
	note("waited")
	var tween = create_tween()
	tween.tween_property(cast[0], "position", Vector2(100, 0), 0.5)
	note(await runner.wait_tween(tween))
	player.play(&"slide")
	note(await runner.wait_animation(player, &"slide"))
	note(await runner.move_to(cast[2], Vector2(100, 0), 0.5))
	await runner.wait_seconds(0.5)
	note("curtain")
	return now()
