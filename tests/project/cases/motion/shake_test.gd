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


func test_a_stop_takes_the_offset_back():
	var handle = runner.shake(_camera, 1.0, MAGNITUDE)
	check(_peak(await _record(10)) > 0.0)
	handle.stop()
	_check_at_rest()
	check_near(_peak(await _record(5)), 0.0, TOLERANCE)


func test_a_freed_runner_takes_the_offset_back():
	runner.shake(_camera, 1.0, MAGNITUDE)
	check(_peak(await _record(10)) > 0.0)
	runner.free()
	_check_at_rest()


func test_a_skip_takes_the_offset_back():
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


func test_it_composes_with_another_writer_of_offset():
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
	Engine.time_scale = 0.0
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


func test_the_offset_shows_the_noise_while_a_script_adds_to_it():
	runner.shake(_camera, 1.0, MAGNITUDE)
	for index in 20:
		_camera.offset.x += 0.5
		await frames(1)
		check(_camera.offset.y != REST.y)


func test_another_kind_of_node_is_refused():
	expect_error("CoroutineRunner.shake: the camera is a Node2D, and no Camera2D or Camera3D")
	check_failed(runner.shake(_target, 1.0, MAGNITUDE), "Node2D")


## What the shake has added in each of the next frames.
func _record(frame_count):
	var added = []
	for index in frame_count:
		await frames(1)
		added.append(_camera.offset - REST)
		check_eq(_camera.position, Vector2.ZERO, "position")
	return added


func _peak(added):
	return added.map(func(offset): return offset.length()).max()


func _check_at_rest():
	check_near(_camera.offset, REST, TOLERANCE)
