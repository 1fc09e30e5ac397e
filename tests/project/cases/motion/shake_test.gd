extends "res://support/coroutine_case.gd"
## `shake`, on a camera that follows a moving target.

const REST = Vector2(12, -7)
const MAGNITUDE = 16.0
const TOLERANCE = 0.001

var _target
var _camera


func _ready():
	_target = add(Node2D.new())
	_camera = Camera2D.new()
	_camera.offset = REST
	_target.add_child(_camera)


func _process(_delta):
	_target.position.x += 3.0


func test_fifty_shakes_stay_in_bounds_and_leave_nothing():
	frame_limit = 2000
	for index in 50:
		var handle = runner.shake(_camera, 0.25, MAGNITUDE)
		var peak = _peak(await _record(16))
		check(peak > 0.0 and peak <= MAGNITUDE + TOLERANCE, "peak of %s" % peak)
		check_eq(handle.state, CoroutineHandle.STATE_COMPLETED)
		_check_at_rest()


func test_it_is_owned_by_the_camera_and_lasts_its_duration():
	var handle = runner.shake(_camera, 0.5, MAGNITUDE)
	check_eq(handle.owner, _camera)
	await handle.join()
	check_eq(now(), 30)


func test_a_stop_ends_the_noise():
	var handle = runner.shake(_camera, 1.0, MAGNITUDE)
	check(_peak(await _record(10)) > 0.0)
	handle.stop()
	_check_at_rest()
	check_near(_peak(await _record(5)), 0.0, TOLERANCE)


func test_a_freed_runner_ends_the_noise():
	runner.shake(_camera, 1.0, MAGNITUDE)
	check(_peak(await _record(10)) > 0.0)
	runner.free()
	_check_at_rest()


func test_a_skip_ends_the_noise():
	var handle = runner.shake(_camera, 1.0, MAGNITUDE)
	await frames(10)
	handle.skip()
	check_eq(handle.state, CoroutineHandle.STATE_COMPLETED)
	_check_at_rest()


func test_a_new_shake_replaces_the_old():
	var old = runner.shake(_camera, 1.0, 1000.0)
	await frames(5)
	runner.shake(_camera, 0.25, 1.0)
	check_stopped(old, CoroutineHandle.REASON_REPLACED)
	check(_peak(await _record(16)) <= 1.0 + TOLERANCE)
	_check_at_rest()


func test_two_cameras_shake_independently():
	runner.shake(_camera, 1.0, MAGNITUDE)
	runner.shake(add(Camera2D.new()), 1.0, MAGNITUDE)
	await frames(2)
	check_eq(runner.get_count(), 2)


func test_a_script_may_add_to_the_offset():
	runner.shake(_camera, 0.25, MAGNITUDE)
	for index in 20:
		_camera.offset.x += 1.0
		await frames(1)
	check_near(_camera.offset, REST + Vector2(20, 0), TOLERANCE)


func test_it_decays():
	runner.shake(_camera, 4.0, MAGNITUDE)
	var added = await _record(240)
	check(_peak(added.slice(0, 60)) > 2.0 * _peak(added.slice(216)))


func test_a_lower_frequency_moves_less_from_frame_to_frame():
	var travel = []
	for frequency in [1.0, 30.0]:
		runner.shake(_camera, 4.0, MAGNITUDE, frequency)
		var added = await _record(120)
		var sum = 0.0
		for index in range(1, added.size()):
			sum += added[index].distance_to(added[index - 1])
		travel.append(sum)
	check(travel[0] * 2.0 < travel[1], "travelled %s" % [travel])


func test_it_goes_on_during_a_hit_stop():
	Engine.time_scale = 0.001
	var handle = runner.shake(_camera, 0.25, MAGNITUDE)
	await eventually(handle.is_done)
	_check_at_rest()


func test_a_freed_camera_stops_it():
	var handle = runner.shake(_camera, 1.0, MAGNITUDE)
	await frames(5)
	_camera.free()
	await frames(1)
	check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)


func test_it_is_adopted_as_a_child():
	var body = func():
		note(runner.start_child(runner.shake.bind(_camera, 1.0, MAGNITUDE)))
		await runner.wait_frames(5)
	runner.start(body)
	await frames(5)
	check_stopped(trace[0], CoroutineHandle.REASON_PARENT_ENDED)
	_check_at_rest()


func test_a_gunshot_leaves_a_quake_on_another_layer_running():
	var quake = runner.shake(_camera, 5.0, 4.0, 8.0, &"quake")
	await frames(30)
	var first = runner.shake(_camera, 0.1, 100.0, 30.0, &"gun")
	var shot = runner.shake(_camera, 0.1, 100.0, 30.0, &"gun")
	check_stopped(first, CoroutineHandle.REASON_REPLACED)
	check(_peak(await _record(6)) > 4.0)
	check_completed(shot)
	var peak = _peak(await _record(60))
	check(peak > 1.0 and peak <= 4.0, "peak of %s" % peak)
	await quake.join()
	check_eq(now(), 300)
	_check_at_rest()


func test_layers_add_up():
	var layers = [&"", &"other"].map(func(it): return runner.shake(_camera, INF, 9.0, 0.0, it))
	var sum = (await _record(2)).back()
	layers[0].pause()
	layers[1].stop()
	var one = (await _record(2)).back()
	check(one != Vector2.ZERO and one != sum and (sum - one).length() <= 9.0)
	layers[0].stop()
	_check_at_rest()


func test_an_offset_that_a_script_assigns_is_kept_exactly():
	var handle = runner.shake(_camera, 0.5, MAGNITUDE)
	await frames(5)
	var aim = Vector2.ONE.normalized() * 48.0
	_camera.offset = aim
	await frames(5)
	check(_noise() != Vector2.ZERO and _camera.offset == aim)
	await handle.join()
	check_eq(_camera.offset, aim)


func test_a_camera_3d_keeps_its_offsets():
	var camera = add(Camera3D.new())
	runner.shake(camera, 0.5, 0.2)
	await frames(5)
	check(runner.get_shake_offset(camera) != Vector2.ZERO)
	check_eq([camera.h_offset, camera.v_offset, camera.position], [0.0, 0.0, Vector3.ZERO])


func test_there_is_noise_in_the_frame_of_the_call():
	runner.shake(_camera, 1.0, MAGNITUDE)
	check(_noise() != Vector2.ZERO)


func test_a_shake_of_no_duration_has_no_noise():
	for duration in [0.0, -1.0]:
		runner.shake(_camera, duration, MAGNITUDE)
		_check_at_rest()


func test_a_shake_that_is_called_in_every_frame_moves_like_one_long_shake():
	var twin = add(Camera2D.new())
	await frames(1)
	runner.shake(twin, INF, MAGNITUDE, 4.0)
	for index in 60:
		runner.shake(_camera, 0.3, MAGNITUDE, 4.0)
		check_near(_noise(), runner.get_shake_offset(twin), 0.1)
		note(_noise())
		await frames(1)
	check(_peak(trace) > 1.0)


func test_the_scale_multiplies_the_shakes_of_its_runner_at_once():
	var other = add(CoroutineRunner.new())
	other.shake(_camera, INF, MAGNITUDE, 0.0, &"other")
	var others = _noise()
	var handle = runner.shake(_camera, INF, MAGNITUDE, 0.0)
	var own = _noise() - others
	check(own != Vector2.ZERO and runner.shake_scale == 1.0)
	handle.pause()
	for factor in [0.0, 0.5, 3.0]:
		runner.shake_scale = factor
		check_near(_noise(), others + own * factor, TOLERANCE)
	handle.restart()
	await frames(2)
	check_near(_noise(), others + own * 3.0, TOLERANCE)


func test_the_scale_is_stored_in_a_scene():
	runner.shake_scale = 0.25
	var scene = PackedScene.new()
	scene.pack(runner)
	check_eq(add(scene.instantiate()).shake_scale, 0.25)


func test_a_bad_scale_is_refused():
	for bad in [-1.0, NAN, INF]:
		expect_error("CoroutineRunner.shake_scale: the scale must be finite and not negative")
		runner.shake_scale = bad
		check_eq(runner.shake_scale, 1.0)


func test_the_offset_of_anything_but_a_camera_is_refused():
	expect_error("CoroutineRunner.get_shake_offset: the camera is a Node2D")
	check_eq(runner.get_shake_offset(_target), Vector2.ZERO)
	expect_error("CoroutineRunner.get_shake_offset: the camera is null")
	check_eq(runner.get_shake_offset(null), Vector2.ZERO)


func test_nothing_listens_to_the_draws_between_shakes():
	var before = RenderingServer.frame_pre_draw.get_connections().size()
	var handles = [&"a", &"b"].map(func(it): return runner.shake(_camera, 0.1, 1.0, 30.0, it))
	check_eq(RenderingServer.frame_pre_draw.get_connections().size(), before + 1)
	await runner.wait_all(handles)
	check_eq(RenderingServer.frame_pre_draw.get_connections().size(), before)


func test_another_kind_of_node_is_refused():
	expect_error("CoroutineRunner.shake: the camera is a Node2D, and no Camera2D or Camera3D")
	check_failed(runner.shake(_target, 1.0, MAGNITUDE), "Node2D")


## Gives the noise of each of the next frames.
func _record(frame_count):
	var added = []
	for index in frame_count:
		await frames(1)
		added.append(_noise())
		check_eq([_camera.position, _camera.offset], [Vector2.ZERO, REST], "the camera")
	return added


func _peak(added):
	return added.map(func(offset): return offset.length()).max()


func _noise():
	return CoroutineRunner.get_global().get_shake_offset(_camera)


func _check_at_rest():
	check_eq([_noise(), _camera.offset], [Vector2.ZERO, REST])
