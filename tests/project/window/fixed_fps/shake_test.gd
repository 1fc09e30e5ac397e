extends "res://support/coroutine_case.gd"
## `shake` in the drawn pixels. Each view draws one mark on a clear background, and a shake has to
## put that mark where the same noise in the camera's offset puts it.

const MAGNITUDE = 30.0
const SIZE = Vector2i(200, 160)
## Rounding may put an edge into the next pixel.
const PIXEL = 1.5

var _moving = []


func _physics_process(delta):
	for camera in _moving:
		camera.translate(Vector2(40.0 * delta, 0) if camera is Node2D else Vector3(delta, 0, 0))


func _exit_tree():
	get_tree().physics_interpolation = false
	OS.low_processor_usage_mode = false


func test_the_world_with_smoothing():
	await _compare(_view_2d.bind(Node2D, {"position_smoothing_enabled": true}))


func test_the_world_through_a_camera_that_is_zoomed_and_turned():
	var settings = {"zoom": Vector2(1.5, 1.5), "rotation": 0.6, "ignore_rotation": false}
	await _compare(_view_2d.bind(Node2D, settings))


func test_a_parallax_2d_with_smoothing():
	await _compare(_view_2d.bind(Parallax2D, {"position_smoothing_enabled": true}))


func test_a_parallax_background_with_smoothing():
	await _compare(_view_2d.bind(ParallaxLayer, {"position_smoothing_enabled": true}))


func test_a_parallax_2d_with_physics_interpolation():
	get_tree().physics_interpolation = true
	var settings = {"process_callback": Camera2D.CAMERA2D_PROCESS_PHYSICS}
	await _compare(_view_2d.bind(Parallax2D, settings))


func test_3d():
	await _compare(_view_3d)


func test_3d_with_physics_interpolation():
	get_tree().physics_interpolation = true
	await _compare(_view_3d)


func test_each_frame_shows_its_noise_from_the_call_to_the_stop():
	var camera = _view_2d(Node2D)
	var rest = await _drawn_at(camera)
	var places = {}
	for index in 20:
		await frames(1)
		runner.shake(camera, 0.3, MAGNITUDE)
		var place = await _drawn_at(camera)
		check_near(place, rest - runner.get_shake_offset(camera), PIXEL)
		places[place] = true
	check(places.size() > 10, "it was drawn in %d places" % places.size())
	runner.stop_all()
	check_eq(await _drawn_at(camera), rest)


func test_the_picture_comes_to_rest_behind_a_camera_that_does_not_refresh_it():
	for camera in [_view_2d(Node2D), _view_2d(Parallax2D), _view_2d(ParallaxLayer), _view_3d()]:
		var rest = await _drawn_at(camera)
		var handle = _shake_steadily(camera)
		camera.process_mode = PROCESS_MODE_DISABLED
		var shaken = await _drawn_at(camera)
		check(shaken != rest)
		check_eq(await _drawn_at(camera), shaken, "a held shake adds nothing more")
		runner.shake_scale = 0.0
		check_eq(await _drawn_at(camera), rest)
		runner.shake_scale = 1.0
		check_eq(await _drawn_at(camera), shaken)
		handle.stop()
		check_eq(await _drawn_at(camera), rest)


func test_only_the_current_camera_shakes_the_picture():
	var camera = _view_2d(Node2D)
	var other = Camera2D.new()
	camera.add_sibling(other)
	var rest = await _drawn_at(camera)
	_shake_steadily(other)
	check_eq(await _drawn_at(camera), rest)
	other.make_current()
	check(await _drawn_at(camera) != rest)
	other.free()
	check_eq(await _drawn_at(camera), rest)


func test_a_canvas_layer_stands_still():
	var camera = _view_2d(CanvasLayer)
	var rest = await _drawn_at(camera)
	_shake_steadily(camera)
	check_eq(await _drawn_at(camera), rest)


func test_a_script_reads_its_own_values_around_a_draw():
	for kind in [Parallax2D, ParallaxLayer]:
		var camera = _view_2d(kind)
		var mark = camera.get_viewport().find_child("Mark", true, false)
		await _drawn_at(camera)
		var rest = mark.get_global_transform_with_canvas()
		_shake_steadily(camera)
		for moment in [RenderingServer.frame_pre_draw, RenderingServer.frame_post_draw]:
			await moment
			check_eq(mark.get_global_transform_with_canvas(), rest)


func test_a_game_that_draws_only_after_a_change_draws_a_shake():
	var camera = _view_3d()
	OS.low_processor_usage_mode = true
	await frames(5)
	var drawn = Engine.get_frames_drawn()
	await frames(5)
	check_eq(Engine.get_frames_drawn(), drawn, "nothing else is drawn")
	runner.shake(camera, 1.0, 0.5)
	await frames(5)
	check_eq(Engine.get_frames_drawn(), drawn + 5)


## Moves three cameras alike: a shaken one, one with the noise as its offset, and a plain one.
func _compare(make_view):
	var cameras = [make_view.call(), make_view.call(), make_view.call()]
	_shake_steadily(cameras[0])
	var noise = runner.get_shake_offset(cameras[0])
	if cameras[1] is Camera2D:
		cameras[1].offset = noise
	else:
		cameras[1].h_offset = noise.x
		cameras[1].v_offset = noise.y
	await frames(2)
	_moving = cameras
	for index in 12:
		await RenderingServer.frame_post_draw
		var places = cameras.map(_mark_in)
		check_near(places[0], places[1], PIXEL)
		check(places[0].distance_to(places[2]) > 3.0 * PIXEL, "it is drawn at %s" % [places])


## At a frequency of 0 and with no end, the noise stays the same.
func _shake_steadily(camera):
	return runner.shake(camera, INF, MAGNITUDE if camera is Camera2D else 1.0, 0.0)


func _drawn_at(camera):
	await RenderingServer.frame_post_draw
	return _mark_in(camera)


func _mark_in(camera):
	var used = Rect2(camera.get_viewport().get_texture().get_image().get_used_rect())
	check(used.has_area(), "the mark is in sight")
	return used.get_center()


func _view():
	var view = SubViewport.new()
	view.size = SIZE
	view.transparent_bg = true
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	return add(view)


## The mark is the child of a node of this kind. Gives the camera.
func _view_2d(kind, settings = {}):
	var view = _view()
	var parent = kind.new()
	var mark = ColorRect.new()
	mark.name = "Mark"
	mark.size = Vector2(8, 8)
	parent.add_child(mark)
	if parent is ParallaxLayer:
		parent.motion_scale = Vector2(0.5, 0.5)
		var background = ParallaxBackground.new()
		background.add_child(parent)
		parent = background
	elif parent is Parallax2D:
		parent.scroll_scale = Vector2(0.5, 0.5)
	view.add_child(parent)
	var camera = Camera2D.new()
	for key in settings:
		camera.set(key, settings[key])
	view.add_child(camera)
	return camera


func _view_3d():
	var view = _view()
	var camera = Camera3D.new()
	camera.rotation.z = 0.5
	view.add_child(camera)
	var mark = MeshInstance3D.new()
	mark.mesh = QuadMesh.new()
	mark.position.z = -5.0
	view.add_child(mark)
	return camera
