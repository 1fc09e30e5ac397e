extends "res://support/coroutine_case.gd"
## `shake` on a smoothed camera, which moves exactly as a twin that does not shake.

const MAGNITUDE = 0.5

var _cameras = []


func _process(delta):
	for camera in _cameras:
		camera.position.x += 600.0 * delta
		camera.rotation += 0.5 * delta


func test_position_smoothing():
	await _compare({"position_smoothing_enabled": true})


func test_rotation_smoothing():
	await _compare({"rotation_smoothing_enabled": true, "ignore_rotation": false})


func test_both_in_physics_ticks():
	var settings = {
		"position_smoothing_enabled": true,
		"rotation_smoothing_enabled": true,
		"ignore_rotation": false,
		"process_callback": Camera2D.CAMERA2D_PROCESS_PHYSICS,
	}
	await _compare(settings)


func _compare(settings):
	for index in 2:
		var camera = Camera2D.new()
		for key in settings:
			camera.set(key, settings[key])
		add(SubViewport.new()).add_child(camera)
		_cameras.append(camera)
	await frames(20)
	runner.shake(_cameras[0], 0.5, MAGNITUDE)
	for index in 25:
		await get_tree().physics_frame
		check(runner.get_shake_offset(_cameras[0]) != Vector2.ZERO)
		check_eq(_cameras[0].get_canvas_transform(), _cameras[1].get_canvas_transform())
