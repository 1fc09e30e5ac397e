extends "res://support/coroutine_case.gd"
## What has to hold of a fast-forward both under `--fixed-fps` and in real time.

const Options = preload("res://harness/options.gd")
const UnawareWorld = preload("res://support/unaware_world.gd")

## What `settings()` gave before the test.
var before = settings()


func _init():
	frame_limit = 1_000_000


func _input(event):
	if event.is_action_pressed(&"ui_accept"):
		note(settings())
		Engine.time_scale *= 2.0
	elif event is InputEventMouseMotion:
		note(settings())
		Engine.time_scale *= 0.75


func settings():
	return [
		Engine.time_scale,
		Engine.physics_ticks_per_second,
		Engine.max_physics_steps_per_frame,
		Engine.physics_jitter_fix,
		Engine.max_fps,
		OS.low_processor_usage_mode_sleep_usec,
		OS.delta_smoothing,
		RenderingServer.render_loop_enabled,
	]


## Under `--fixed-fps`, checks the game time of a frame, as a multiple of the normal one.
func check_pace(pace):
	await frames(6)
	check_near(get_process_delta_time() / FRAME, pace, 0.001, "pace")


## Use as `if skip_where_paced(): return`.
func skip_where_paced():
	if OS.has_feature("web"):
		skip("the browser decides when frames come")
	return OS.has_feature("web")


func move_mouse(to = Vector2.ZERO):
	var motion = InputEventMouseMotion.new()
	motion.position = to
	Input.parse_input_event(motion)


func check_put_back():
	await frames(3)
	check_eq(settings(), before)
	if Engine.has_singleton(&"XRServer"):
		var names = Engine.get_singleton(&"XRServer").get_interfaces().map(func(it): return it.name)
		check(not "CoroutineRunner.fast_forward" in names)
	check(not get_tree().root.has_node(^"CoroutineInputRelay"))
	var unscaled = get_tree().create_timer(1000.0, true, false, true)
	var scaled = get_tree().create_timer(1000.0)
	await frames(3)
	# A very long frame loses game time, so the scaled timer may be behind.
	check(scaled.time_left >= unscaled.time_left - 0.001, "the engine is still fast")


## `--seconds=60` makes it a minute.
func check_world():
	var watched = await _play_world(false)
	var forwarded = await _play_world(true)
	check_eq(watched.events.slice(0, 5), ["key", "second", "hit", "recovered", "second"])
	# The method key waits for the end of a frame three times.
	var slack = 3.0 * (watched.longest_delta + forwarded.longest_delta)
	if check_eq(forwarded.events, watched.events):
		for index in watched.events.size():
			for clock in 2:
				var times = [forwarded, watched].map(func(it): return it.clocks[index][clock])
				check_near(times[0], times[1], slack, watched.events[index])
	check_near(forwarded.ball, watched.ball, 100.0 * slack, "the ball")
	check_eq(forwarded.scales, watched.scales, "the time scale in a physics callback")
	check_eq(forwarded.tick_lengths, {60: true, 1200: true}, "ticks in a second")
	check(forwarded.shortest_delta >= 0.0, "a delta of %s" % forwarded.shortest_delta)
	await check_put_back()
	return [watched, forwarded]


func check_input():
	var forward = runner.fast_forward(never)
	await frames(30)
	var press = InputEventAction.new()
	press.action = &"ui_accept"
	press.pressed = true
	Input.parse_input_event(press)
	await frames(3)
	check_eq(trace, [before])
	check_eq(Engine.time_scale, 2.0)
	move_mouse()
	await frames(3)
	check_eq(trace[1], [2.0] + before.slice(1))
	check_eq(Engine.time_scale, 1.5)
	Engine.time_scale = 1.0
	forward.stop()
	await check_put_back()


func check_scene_change():
	var level = Node.new()
	get_tree().root.add_child(level)
	get_tree().current_scene = level
	var forward = runner.fast_forward(start_with(wait_forever, {"owner": level}))
	await frames(30)
	get_tree().change_scene_to_file("res://support/empty.tscn")
	await frames(2)
	check_eq([forward.state, forward.result.ok], [CoroutineHandle.STATE_COMPLETED, false])
	await check_put_back()


func _play_world(is_forwarded):
	var world = UnawareWorld.new()
	world.seconds = Options.number("seconds", 3)
	add(world)
	var began = [Time.get_ticks_usec(), now()]
	if is_forwarded:
		runner.fast_forward(world.finished)
	await world.finished
	var outcome = {"usec": Time.get_ticks_usec() - began[0], "frames": now() - began[1]}
	for key in ["events", "clocks", "scales", "tick_lengths", "shortest_delta", "longest_delta"]:
		outcome[key] = world.get(key)
	outcome.ball = world.ball.position
	world.queue_free()
	await frames(2)
	return outcome
