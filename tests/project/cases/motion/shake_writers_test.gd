extends "res://support/coroutine_case.gd"
## `shake`, while something else writes the camera's offset. Each test looks at what is drawn: in
## two and three dimensions, with and without physics interpolation.

const REST = Vector2(40, 0)
const GOAL = Vector2(-13.37, 21.73)
const MAGNITUDE = 24.0
const TOLERANCE = 0.01

## Where the other writer has put the offset.
var _wanted = REST
var _camera


class Writer:
	extends Node

	var each_frame = func(): pass
	var each_tick = func(): pass

	func _process(_delta):
		each_frame.call()

	func _physics_process(_delta):
		each_tick.call()


func _exit_tree():
	get_tree().physics_interpolation = false


func test_no_other_writer():
	await _check_with(func(_writer): pass)


func test_a_script_that_assigns_in_each_frame():
	for priority in [-1, 1]:
		var set_up = func(writer):
			writer.process_priority = priority
			writer.each_frame = _assign.bind(REST)
		await _check_with(set_up)


func test_a_script_that_assigns_in_each_tick():
	await _check_with(func(writer): writer.each_tick = _assign.bind(REST))


func test_a_script_that_assigns_a_moving_value():
	var sway = func(): _assign(_wanted.move_toward(GOAL, 1.7))
	await _check_with(func(writer): writer.each_frame = sway, 1.7)


func test_a_script_that_eases_towards_its_goal():
	var ease_back = func(): _write(_offset().lerp(REST, 0.1))
	await _check_with(func(writer): writer.each_frame = ease_back)


func test_a_script_that_adds_odd_amounts():
	var nudge = func():
		var step = Vector2(sin(now()), cos(now())) * 0.3
		_wanted += step
		_write(_offset() + step)
	await _check_with(func(writer): writer.each_frame = nudge, 0.3)


func test_a_single_assignment():
	for value in [REST, Vector2(0, -7.5)]:
		var set_up = func(_writer):
			await frames(10)
			_assign(value)
		await _check_with(set_up, value.distance_to(REST))


func test_an_assignment_to_one_axis():
	var set_up = func(_writer):
		await frames(10)
		_wanted.x = 38.0
		_write(Vector2(38.0, _offset().y))
	await _check_with(set_up, 2.0)


func test_a_tween_that_begins_during_the_shake():
	var set_up = func(_writer):
		await frames(8)
		var tween = create_tween().set_parallel()
		tween.tween_property(self, ^"_wanted", GOAL, 0.2)
		if _camera is Camera2D:
			tween.tween_property(_camera, ^"offset", GOAL, 0.2)
		else:
			tween.tween_property(_camera, ^"h_offset", GOAL.x, 0.2)
			tween.tween_property(_camera, ^"v_offset", GOAL.y, 0.2)
	await _check_with(set_up, 5.0)


func test_a_stop_leaves_the_view_of_a_camera_that_does_not_refresh_it():
	_camera = add(Camera2D.new())
	_camera.offset = REST
	add(Writer.new()).each_frame = _assign.bind(REST)
	var view = get_viewport().canvas_transform
	var handle = runner.shake(_camera, 1.0, MAGNITUDE)
	await frames(10)
	_camera.set_process_internal(false)
	await frames(10)
	check(get_viewport().canvas_transform != view)
	handle.stop()
	await frames(2)
	check_eq(get_viewport().canvas_transform, view)


## `lag` is how far the writer moves in a frame: an interpolated view is up to two behind.
func _check_with(set_up, lag = 0.0):
	frame_limit += 400
	for type in [&"Camera2D", &"Camera3D"]:
		for interpolated in [false, true]:
			get_tree().physics_interpolation = interpolated
			_camera = ClassDB.instantiate(type)
			if interpolated and _camera is Camera2D:
				_camera.process_callback = Camera2D.CAMERA2D_PROCESS_PHYSICS
			_assign(REST)
			add(_camera)
			await frames(3)
			var writer = add(Writer.new())
			set_up.call(writer)
			var slack = 2.0 * lag if interpolated and _camera is Camera2D else 0.0
			await _check_shake("%s, interpolated %s" % [type, interpolated], slack)
			writer.free()
			_camera.free()


func _check_shake(what, slack):
	await frames(3)
	runner.shake(_camera, 0.5, MAGNITUDE)
	var errors = []
	for index in 80:
		errors.append((await _drawn_offset()).distance_to(_wanted))
	check(errors.max() <= MAGNITUDE + slack + TOLERANCE, "%s: peak %s" % [what, errors.max()])
	check(errors.slice(12, 24).max() > 4.0, "%s: it does not shake" % what)
	check_near(errors.back(), 0.0, slack + TOLERANCE, what + ", view")
	check_near(_offset(), _wanted, TOLERANCE, what)


## Returns in the next frame's last deferred call.
func _drawn_offset():
	await frames(1)
	await get_tree().create_timer(0.0).timeout
	pinged.emit.call_deferred(null)
	await pinged
	if _camera is Camera3D:
		var origin = _camera.get_camera_transform().origin
		return Vector2(origin.x, origin.y)
	return get_viewport().get_visible_rect().size / 2.0 - get_viewport().canvas_transform.origin


func _offset():
	return _camera.offset if _camera is Camera2D else Vector2(_camera.h_offset, _camera.v_offset)


func _write(offset):
	if _camera is Camera2D:
		_camera.offset = offset
	else:
		_camera.h_offset = offset.x
		_camera.v_offset = offset.y


func _assign(offset):
	_wanted = offset
	_write(offset)
