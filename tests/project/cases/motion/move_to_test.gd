extends "res://support/coroutine_case.gd"
## `move_to`.

const TARGET = Vector2(100.1, -33.3)

var _node


func _ready():
	_node = add(Node2D.new())


func test_every_kind_of_node_arrives_exactly_and_on_time():
	var targets = {_node: TARGET, add(Control.new()): TARGET, add(Node3D.new()): Vector3(1, 2, 0.3)}
	var handles = []
	for node in targets:
		handles.append(watch(runner.move_to.bind(node, targets[node], 0.5)))
	await frames(30)
	for node in targets:
		check_eq(node.position, targets[node], node.get_class())
	await frames(1)
	for handle in handles:
		check_completed(handle, [true, 30])


func test_it_gets_closer_every_frame():
	_node.position = Vector2(-50, 20)
	_move(0.5)
	for index in 30:
		var distance = _node.position.distance_to(TARGET)
		await frames(1)
		check(_node.position.distance_to(TARGET) < distance, "frame %d" % now())


func test_a_zero_duration_arrives_in_one_frame():
	var handle = _move(0.0)
	await frames(2)
	check_completed(handle, [true, 1])
	check_eq(_node.position, TARGET)


func test_a_freed_node_gives_false():
	var handle = _move(0.5)
	await frames(5)
	_node.free()
	await frames(1)
	check_eq(handle.result[0], false)


func test_a_stop_leaves_the_node_where_it_is():
	var handle = _move(0.5)
	await frames(10)
	handle.stop()
	var stopped_at = _node.position
	await frames(30)
	check(stopped_at != Vector2.ZERO and stopped_at != TARGET)
	check_eq(_node.position, stopped_at)
	check_eq(runner.get_count(), 0)


func test_it_follows_the_coroutines_pause_and_speed():
	var handle = _move(1.0)
	handle.speed_scale = 2.0
	await frames(10)
	handle.pause()
	var paused_at = _node.position
	await frames(10)
	check_eq(_node.position, paused_at)
	handle.resume()
	await frames(21)
	check_completed(handle, [true, 40])


func test_it_can_be_started_as_a_coroutine():
	var handle = runner.start(runner.move_to.bind(_node, TARGET, 0.5))
	await frames(29)
	check(not handle.is_done())
	await frames(2)
	check_completed(handle, true)


func test_moves_run_side_by_side_in_wait_all():
	var other = add(Node2D.new())
	var body = func():
		var moves = [runner.move_to(_node, TARGET, 0.5), runner.move_to.bind(other, TARGET, 0.25)]
		return await runner.wait_all(moves)
	var handle = watch(body)
	await frames(31)
	check_result(handle.result[0], true, [true, true])
	check_eq(handle.result[1], 30)


func test_each_curve_is_that_of_a_tween():
	for transition in Tween.TRANS_SPRING + 1:
		var easing = transition % 4
		_node.position = Vector2.ZERO
		runner.move_to(_node, TARGET, 0.5, transition, easing)
		await frames(10)
		var expected = Tween.interpolate_value(Vector2.ZERO, TARGET, 1.0, 3.0, transition, easing)
		check_near(_node.position, expected, 0.001)
		await frames(20)
		check_eq(_node.position, TARGET)


func test_an_unknown_curve_fails_the_coroutine():
	for curve in [
		[12, 0, "12 is not one of Tween's TRANS_"], [0, -1, "-1 is not one of Tween's EASE_"]
	]:
		expect_error("CoroutineRunner.move_to: " + curve[2])
		check_failed(watch(runner.move_to.bind(_node, TARGET, 0.5, curve[0], curve[1])), curve[2])


func _move(duration):
	return watch(runner.move_to.bind(_node, TARGET, duration))
