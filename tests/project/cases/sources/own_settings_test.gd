extends "res://support/coroutine_case.gd"
## What the game does to a source still counts while a coroutine holds or scales that source.

const Animations = preload("res://support/animations.gd")
const Sounds = preload("res://support/sounds.gd")


## A node with a `_process` of its own stays in the engine's list without its internal processing.
class Busy:
	extends Node

	func _process(_delta):
		pass


var _node


func _ready():
	_node = add(Node2D.new())


func test_a_tween_may_be_driven_at_any_speed_before_it_has_tweeners():
	var body = func():
		var tween = runner.drive(create_tween()).set_speed_scale(0.5)
		tween.tween_property(_node, ^"position:x", 100.0, 1.0)
		await tween.finished
	await start_with(body, {"speed_scale": 4.0}).join()
	check_near(now(), 30, 2)


func test_a_held_tween_keeps_the_games_pause_stop_and_is_running():
	for wait in [runner.wait_tween, func(tween): await tween.finished]:
		for method in [&"pause", &"stop"]:
			for hold in [runner.set_paused, get_tree().set_pause]:
				var tween = _slide()
				var handle = runner.start(wait.bind(tween))
				await frames(5)
				hold.call(true)
				await frames(2)
				check(tween.is_running())
				tween.call(method)
				var x = _node.position.x
				hold.call(false)
				await frames(5)
				check_eq([tween.is_running(), _node.position.x], [false, x])
				handle.stop()
				tween.kill()


func test_a_tween_that_is_paused_at_birth_is_waited_for():
	var tween = _slide()
	tween.pause()
	var handle = runner.start(func(): return [await runner.wait_tween(tween), _node.position.x])
	await frames(5)
	tween.play()
	await frames(62)
	check_completed(handle, [true, 100.0])


func test_a_tween_keeps_any_speed_that_the_game_sets_while_it_is_held_or_scaled():
	for speeds in [[0.0, 0.0], [0.0, 3.0], [2.0, 2.0]]:
		var tween = _slide()
		var handle = start_with(func(): await tween.finished, {"speed_scale": speeds[0]})
		await frames(2)
		tween.set_speed_scale(speeds[1])
		await frames(2)
		handle.speed_scale = 1.0
		var before = tween.get_total_elapsed_time()
		await frames(6)
		check_near(tween.get_total_elapsed_time() - before, 0.1 * speeds[1], 1e-5, str(speeds))
		handle.stop()


func test_a_pause_from_the_tweens_own_callback_holds_it():
	var body = func():
		var tween = create_tween().set_speed_scale(2.0)
		tween.tween_callback(runner.get_current().pause).set_delay(0.2)
		tween.tween_interval(1.0)
		await tween.finished
	var handle = runner.start(body)
	await frames(60)
	handle.resume()
	await handle.join()
	check_near(now(), 90, 1)


func test_a_repeating_timer_that_is_shorter_than_a_frame_survives_a_pause_and_a_speed():
	for callback in [Timer.TIMER_PROCESS_IDLE, Timer.TIMER_PROCESS_PHYSICS]:
		for hold in [get_tree().set_pause, runner.set_paused, _slow_down]:
			var timer = add(Timer.new())
			timer.process_callback = callback
			timer.timeout.connect(note.bind("timeout"))
			timer.start(0.01)
			var handle = _drive(timer)
			await frames(10)
			hold.call(true)
			await frames(3)
			hold.call(false)
			trace.clear()
			await frames(20)
			check_near(trace.size(), 20, 1)
			check_eq(timer.wait_time, 0.01)
			handle.stop()


func test_a_timer_that_the_game_stops_while_it_is_held_stays_stopped():
	var timer = add(Timer.new())
	timer.timeout.connect(note.bind("timeout"))
	timer.start(0.01)
	var handle = _drive(timer)
	await frames(5)
	handle.pause()
	timer.stop()
	trace.clear()
	handle.resume()
	await frames(5)
	check_eq(trace, [])


func test_a_play_in_every_frame_does_not_defeat_a_pause_or_a_speed():
	for type in [&"AnimatedSprite2D", &"AnimatedSprite3D"]:
		var sprite = Animations.sprite(type)
		sprite.set_script(Busy)
		add(sprite).frame_changed.connect(note.bind("frame"))
		var handle = _drive(sprite)
		for speed in [0.5, 0.0]:
			handle.speed_scale = speed
			trace.clear()
			for frame in 120:
				call_from(&"_process", sprite.play.bind(&"loop"), -1)
				await frames(1)
			check_near(trace.size(), 20 * speed, 1 if speed else 0, type)
		sprite.free()


func test_a_player_that_is_played_while_it_is_held_does_not_move():
	var player = Animations.player_for(_node)
	_node.remove_child(player)
	player.set_script(Busy)
	_node.add_child(player)
	_drive(player).pause()
	_node.position.x = 7.0
	call_from(&"_process", player.play.bind(&"slide"), -1)
	await frames(5)
	check_eq([player.is_playing(), _node.position.x], [true, 7.0])


func test_a_looping_sprite_emits_what_its_twin_does_in_long_frames():
	Engine.time_scale = 4.0
	for direction in [1.0, -1.0]:
		var logs = [[], []]
		var sprites = logs.map(_logging_sprite.bind(direction))
		var handle = _drive(sprites[0])
		handle.speed_scale = 0.5
		sprites[1].speed_scale = 0.5
		await frames(120)
		check_near(logs[0].size(), logs[1].size(), 2)
		check_eq(logs[0].slice(0, 100), logs[1].slice(0, 100))
		sprites.map(func(it): it.free())


func test_a_speed_leaves_the_pitch_to_the_game():
	var player = add(Sounds.player(60.0))
	_drive(player).speed_scale = 2.0
	for hit in 3:
		await frames(2)
		player.pitch_scale += 0.1
	await frames(2)
	check_near(player.pitch_scale, 1.3)
	await Sounds.dispose(self, player)


func _logging_sprite(entries, direction):
	var sprite = add(Animations.sprite())
	sprite.sprite_frames.set_animation_speed(&"loop", 23.0)
	sprite.play(&"loop", direction, direction < 0.0)
	sprite.frame_changed.connect(func(): entries.append(sprite.frame))
	sprite.animation_looped.connect(func(): entries.append("looped at %d" % sprite.frame))
	return sprite


func _slow_down(is_slow):
	runner.speed_scale = 0.5 if is_slow else 1.0


func _slide():
	var tween = _node.create_tween()
	tween.tween_property(_node, ^"position:x", 100.0, 1.0).from(0.0)
	return tween


func _drive(source):
	var body = func():
		runner.drive(source)
		await never
	return runner.start(body)
