extends "res://support/pace_case.gd"
## `fast_forward` in a window, in real time.

const Sounds = preload("res://support/sounds.gd")
const UnawareLevel = preload("res://support/unaware_level.gd")


class Headset:
	extends XRInterfaceExtension

	func _get_name():
		return &"Headset"

	func _is_initialized():
		return true


func test_a_level_ends_the_same_at_every_speed():
	# On a busy machine, the watched frames would otherwise be longer than those of a fast-forward.
	Engine.max_physics_steps_per_frame = 3
	var watched = await _play_level(1.0)
	check_eq([watched.bullets_freed, watched.switches], [5, 20])
	check_eq([watched.undrawn_frames, watched.sounds], [0, ["cry", "line"]])
	check(watched.hit_stop_was_short and watched.camera_has_arrived, str(watched))
	for speed in [3.0, 20.0, INF]:
		check_eq(await _play_level(speed), watched, "at a speed of %s" % speed)
	Engine.max_physics_steps_per_frame = before[2]
	await check_put_back()


func test_frames_are_left_undrawn_where_nothing_can_tell():
	var forward = runner.fast_forward(never, INF, INF)
	await _until_a_frame_is_not_shown()
	var shown = Engine.get_frames_drawn()
	await eventually(func(): return Engine.get_frames_drawn() > shown)
	forward.stop()
	await check_put_back()


func test_a_notifier_hears_in_frames_that_are_not_shown():
	var early = add(VisibleOnScreenNotifier2D.new())
	var forward = runner.fast_forward(never, INF, INF)
	await _check_notifier(early)
	early.free()
	await _check_notifier(add(VisibleOnScreenNotifier2D.new()))
	forward.stop()
	await check_put_back()


func test_the_draw_signals_come_once_a_frame_with_the_games_settings():
	for draw_signal in [RenderingServer.frame_pre_draw, RenderingServer.frame_post_draw]:
		var forward = runner.fast_forward(never, 20.0)
		await _until_a_frame_is_not_shown()
		var look = func(): note(settings())
		trace.clear()
		draw_signal.connect(look)
		await frames(30)
		draw_signal.disconnect(look)
		check_eq([trace.size(), trace.count(before)], [30, 30])
		forward.stop()
	await check_put_back()


func test_every_frame_is_shown_while_another_xr_interface_is_active():
	var headset = Headset.new()
	for speed in [20.0, INF]:
		var forward = runner.fast_forward(never, speed, INF)
		await _until_a_frame_is_not_shown()
		XRServer.add_interface(headset)
		var shown = Engine.get_frames_drawn()
		await frames(30)
		check_eq(Engine.get_frames_drawn() - shown, 30)
		XRServer.remove_interface(headset)
		forward.stop()
	await check_put_back()


func test_a_game_that_has_stopped_drawing_is_not_drawn():
	var forward = runner.fast_forward(never, INF, INF)
	await _until_a_frame_is_not_shown()
	RenderingServer.render_loop_enabled = false
	RenderingServer.frame_post_draw.connect(note.bind("drawn"))
	await frames(30)
	forward.stop()
	await frames(3)
	check_eq([trace, RenderingServer.render_loop_enabled], [[], false])
	RenderingServer.render_loop_enabled = true


func _play_level(speed):
	var own = settings()
	var level = add(UnawareLevel.new())
	if speed != 1.0:
		runner.fast_forward(level.finished, speed)
	await level.finished
	var outcome = level.outcome.duplicate(true)
	await frames(3)
	check_eq(settings(), own)
	for player in level.players:
		await Sounds.dispose(self, player)
	level.queue_free()
	await frames(1)
	return outcome


func _until_a_frame_is_not_shown():
	var difference = func(): return now() - Engine.get_frames_drawn()
	var at_first = difference.call()
	await eventually(func(): return difference.call() > at_first)


func _check_notifier(notifier):
	await _until_a_frame_is_not_shown()
	for index in 20:
		var is_inside = index % 2 == 0
		notifier.position = Vector2(50, 50) if is_inside else Vector2(-500, 50)
		await frames(1)
		check_eq(notifier.is_on_screen(), is_inside)
