extends "res://support/coroutine_case.gd"
## `drive`, and that a driven source keeps the game's own settings.

const Animations = preload("res://support/animations.gd")
const Sounds = preload("res://support/sounds.gd")

## Each starts a source that lasts half a second, and gives it with the signal of its end.
var _kinds = [_tween, _scene_timer, _timer, _clip, _sprite]


func test_every_source_is_paused_and_scaled_without_being_awaited():
	frame_limit = 2000
	for kind in _kinds:
		for speed in [1.0, 2.0, 0.5]:
			var began = now()
			var handle = start_with(_drive_and_wait.bind(kind), {"speed_scale": speed})
			await frames(5)
			handle.pause()
			await frames(40)
			handle.resume()
			await frames(60)
			if check_eq(trace.size(), 1, kind.get_method()):
				check_near(trace.pop_back() - began, 40 + 30 / speed, 2, kind.get_method())
			handle.stop()


func test_every_source_is_skipped_on_the_coroutines_clock():
	var body = func(kind):
		_drive(kind)
		await runner.wait_seconds(0.45)
		note("before")
		await runner.wait_seconds(0.1)
		note("after")
	for kind in _kinds:
		trace.clear()
		var began = now()
		runner.start(body.bind(kind)).skip()
		await frames(40)
		check_eq(trace, ["before", began, "after"], kind.get_method())


func test_a_stop_or_a_failure_stops_every_source():
	expect_error("wait_seconds")
	for kind in _kinds:
		var handle = runner.start(_drive_and_wait.bind(kind))
		await frames(5)
		handle.stop()
	var failing = func():
		_kinds.map(_drive)
		await runner.wait_seconds(NAN)
	check_failed(runner.start(failing), "NaN")
	await frames(40)
	check_eq(trace, [])


func test_after_a_completion_every_source_plays_on_at_its_own_pace():
	var body = func():
		_kinds.map(_drive)
		await runner.wait_frames(5)
	await frames(1)
	start_with(body, {"speed_scale": 2.0})
	await frames(40)
	check_eq(trace.size(), _kinds.size())
	for frame in trace:
		check_near(frame, 1 + 5 + 20, 2)


func test_a_wind_up_is_heard_to_end_however_the_coroutine_is_paced():
	var body = func():
		var player = runner.drive(_clip()[0])
		await runner.wait_seconds(0.3)
		await player.animation_finished
	var handles = [1.0, 0.25, 1.0].map(func(it): return start_with(body, {"speed_scale": it}))
	handles[2].pause()
	await frames(60)
	handles[2].resume()
	await frames(65)
	for handle in handles:
		check_completed(handle)


func test_a_repeating_timer_that_is_awaited_is_skipped_and_keeps_its_period():
	var timer = add(Timer.new())
	var body = func():
		runner.drive(timer).start(5.0)
		for beat in 3:
			await timer.timeout
			note(beat)
	var handle = runner.start(body)
	handle.skip()
	check_eq([handle.is_done(), trace, timer.wait_time], [true, [0, 1, 2], 5.0])


func test_endless_sources_move_with_a_skip_but_do_not_keep_it_going():
	var sprite = add(Animations.sprite())
	sprite.animation_looped.connect(note.bind("sprite"))
	var body = func():
		runner.drive(sprite).play(&"loop")
		var tween = runner.drive(create_tween().set_loops())
		tween.tween_callback(note.bind("tween")).set_delay(0.7)
		await runner.wait_seconds(1.2)
		await never
	var handle = runner.start(body)
	handle.skip()
	await get_tree().process_frame
	check_eq([trace, handle.is_skipping()], [["sprite", "tween", "sprite"], true])


func test_the_latest_coroutine_drives_it():
	var player = _clip()[0]
	var body = func():
		runner.drive(player)
		await never
	var first = runner.start(body)
	first.pause()
	var second = runner.start(body)
	first.stop()
	await frames(10)
	check(player.is_playing() and player.current_animation_position > 0.1)
	second.stop()
	await get_tree().process_frame
	check(not player.is_playing())


func test_an_endless_loop_keeps_no_source_that_is_over():
	var body = func():
		while true:
			var tween = runner.drive(create_tween())
			tween.tween_interval(0.01)
			note(weakref(tween))
			await runner.wait_frames(1)
	runner.start(body)
	await frames(30)
	check(trace.filter(func(it): return it.get_ref() != null).size() <= 3)


func test_a_hit_stop_that_saves_and_restores_the_speed_gets_its_own_value():
	for kind in [_clip, _sprite]:
		var source = kind.call()
		var handle = start_with(
			func(): await source[1], {"drives_sources": true, "speed_scale": 3.0}
		)
		await frames(3)
		var saved = source[0].speed_scale
		source[0].speed_scale = 0.0
		await frames(30)
		check(not handle.is_done())
		source[0].speed_scale = saved
		await frames(10)
		check_eq([handle.is_done(), source[0].speed_scale], [true, 1.0])


func test_a_copy_or_a_saved_scene_of_a_paused_source_plays():
	for kind in [_clip, _sprite, _timer]:
		var source = kind.call()[0]
		var stored = _stored(source)
		runner.start(func(): await runner.drive(source).tree_exited).pause()
		await frames(2)
		var scene = PackedScene.new()
		scene.pack(source)
		for copy in [source.duplicate(), scene.instantiate()]:
			check_eq(_stored(copy), stored)
			copy.free()


func test_a_paused_timer_shows_the_time_that_it_has_left():
	for kind in [_scene_timer, _timer]:
		var timer = kind.call()[0]
		var body = func():
			runner.drive(timer)
			await never
		runner.start(body).pause()
		for frame in 3:
			check_near(timer.time_left, 0.5, 1e-9)
			await frames(20)


func test_a_sound_is_stopped_paused_and_skipped():
	var player = add(Sounds.player(60.0))
	var body = func():
		runner.drive(player).play()
		await runner.wait_seconds(30.0)
		await never
	var handle = runner.start(body)
	handle.pause()
	check(player.stream_paused)
	handle.stop()
	check(not player.playing)
	var short = func():
		runner.drive(player).play()
		await runner.wait_seconds(30.0)
	# The lock keeps the mixer, which goes by the wall clock, from playing on meanwhile.
	AudioServer.lock()
	runner.start(short).skip()
	check_near(player.get_playback_position(), 30.0, 1.0, "it plays on from there")
	AudioServer.unlock()
	await Sounds.dispose(self, player)


func test_awaiting_the_end_of_what_is_over_warns_once():
	if skip_in_release():
		return
	expect_error("is already over")
	expect_error("the Tween had already finished")
	for kind in [_clip, _sprite, _tween]:
		start_with(_await_too_late.bind(kind), {"speed_scale": 0.9})
	await frames(70)
	check_contains(logged("already over")[0], "runner.drive")


func test_bad_arguments_log_one_error_and_change_nothing():
	for cause in ["no coroutine is running", "is a Node2D, and no", "is null"]:
		allow_errors(cause)
	var tween = _tween()[0]
	check_eq(runner.drive(tween), tween)
	var body = func():
		runner.drive(add(Node2D.new()))
		runner.drive(null)
		return 7
	check_completed(runner.start(body), 7)
	check_eq(logged("CoroutineRunner.drive:").size(), 3)
	check(tween.is_running())


func _stored(node):
	var names = [&"speed_scale", &"wait_time", &"paused", &"active", &"callback_mode_process"]
	return names.map(node.get)


func _await_too_late(kind):
	var source = kind.call()
	await runner.wait_seconds(1.0)
	await source[1]


func _drive(kind):
	var source = kind.call()
	check_eq(runner.drive(source[0]), source[0])
	source[1].connect(func(_name = null): note(now()))


func _drive_and_wait(kind):
	_drive(kind)
	await never


func _tween():
	var tween = create_tween()
	tween.tween_interval(0.5)
	return [tween, tween.finished]


func _scene_timer():
	var timer = get_tree().create_timer(0.5)
	return [timer, timer.timeout]


func _timer():
	var timer = add(Timer.new())
	timer.one_shot = true
	timer.start(0.5)
	return [timer, timer.timeout]


func _clip():
	var player = Animations.player_for(add(Node2D.new()))
	player.play(&"slide")
	return [player, player.animation_finished]


func _sprite():
	var sprite = add(Animations.sprite())
	sprite.play(&"slide")
	return [sprite, sprite.animation_finished]
