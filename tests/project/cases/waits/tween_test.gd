extends "res://support/coroutine_case.gd"
## `wait_tween`.

var _node
var _tween


func _ready():
	_node = add(Node2D.new())
	_tween = _node.create_tween()
	_tween.tween_property(_node, "position:x", 100.0, 0.5)


func test_a_finishing_tween_gives_true_within_a_frame():
	var handle = _watch_tween()
	await _tween.finished
	var finished_in = now()
	await frames(1)
	check_eq(handle.result[0], true)
	check(handle.result[1] - finished_in in [0, 1])
	check_near(_node.position.x, 100.0)


func test_a_finished_tween_gives_true_at_once():
	await frames(40)
	check_completed(_watch_tween(), [true, 40])


func test_a_tween_killed_beforehand_gives_false():
	_tween.kill()
	await frames(2)
	await _check_gives_false(_watch_tween())


func test_a_killed_tween_gives_false():
	var handle = _watch_tween()
	await frames(5)
	_tween.kill()
	await _check_gives_false(handle)


func test_a_stopped_tween_gives_false():
	var handle = _watch_tween()
	await frames(5)
	_tween.stop()
	await _check_gives_false(handle)


func test_a_tween_whose_node_is_freed_gives_false():
	var handle = _watch_tween()
	await frames(5)
	_node.free()
	await _check_gives_false(handle)


func test_a_tween_paused_by_hand_is_still_awaited():
	var handle = _watch_tween()
	await frames(5)
	_tween.pause()
	await frames(40)
	check(not handle.is_done())
	_tween.play()
	await frames(30)
	check_eq(handle.result[0], true)


func test_every_loop_is_awaited():
	_tween.set_loops(2)
	var handle = _watch_tween()
	await frames(55)
	check(not handle.is_done())
	await frames(10)
	check_eq(handle.result[0], true)


func test_the_tween_is_paused_with_the_coroutine():
	var handle = _watch_tween()
	await frames(10)
	handle.pause()
	await _check_stands_still()
	handle.resume()
	await frames(25)
	check_eq(handle.result[0], true)


func test_the_tween_is_paused_while_the_coroutine_is_held():
	var holder = add(Node.new())
	var handle = watch(runner.wait_tween.bind(_tween), {"owner": holder})
	await frames(10)
	holder.process_mode = Node.PROCESS_MODE_DISABLED
	await frames(1)
	await _check_stands_still()
	holder.process_mode = Node.PROCESS_MODE_INHERIT
	await frames(25)
	check_eq(handle.result[0], true)


func test_the_tween_is_killed_with_the_coroutine():
	var handle = _watch_tween()
	await frames(10)
	handle.stop()
	await _check_stands_still()
	check(not _tween.is_valid())


func test_the_tween_is_killed_when_it_loses_a_race():
	var body = func(): return await runner.wait_any([runner.wait_tween(_tween), pinged])
	var handle = runner.start(body)
	await frames(10)
	pinged.emit(null)
	await frames(1)
	check_eq(handle.result.index, 1)
	await _check_stands_still()


func test_it_follows_the_speed_on_top_of_its_own():
	for speeds in [[4.0, 1.0], [0.25, 1.0], [4.0, 0.125]]:
		await frames(1)
		var began = now()
		var tween = create_tween().set_speed_scale(speeds[1])
		tween.tween_interval(1.0)
		await watch(runner.wait_tween.bind(tween), {"speed_scale": speeds[0]}).join()
		check_near(now() - began, 60.0 / speeds[0] / speeds[1], 1)


func test_a_speed_that_the_game_gives_the_tween_meanwhile_counts():
	var handle = _watch_tween()
	handle.speed_scale = 0.5
	await frames(20)
	_tween.set_speed_scale(4.0)
	await handle.join()
	check_near(now(), 29, 1)


func test_at_speed_zero_it_stands_before_its_first_step():
	var handle = watch(runner.wait_tween.bind(_tween), {"speed_scale": 0.0})
	await frames(40)
	check_eq([handle.is_done(), _node.position.x], [false, 0.0])
	handle.speed_scale = 1.0
	await frames(32)
	check_eq(handle.result[0], true)


func test_a_scaled_tween_starts_from_the_value_at_its_first_step():
	watch(runner.wait_tween.bind(_tween), {"speed_scale": 2.0})
	_node.position.x = 50.0
	await frames(3)
	check_near(_node.position.x, 60.0, 0.01)


func test_a_skip_of_an_endless_loop_of_tweens_meets_the_limit():
	if skip_when_emulated():
		return
	expect_error("has not ended after")
	var body = func():
		while true:
			var tween = create_tween()
			tween.tween_interval(1.0)
			await runner.wait_tween(tween)
	var handle = runner.start(body)
	handle.skip()
	check_eq(handle.state, CoroutineHandle.STATE_RUNNING)
	handle.stop()
	await frames(2)


func _watch_tween():
	return watch(runner.wait_tween.bind(_tween))


func _check_gives_false(handle):
	await frames(1)
	if check(handle.is_done(), "still waiting a frame later"):
		check_eq(handle.result[0], false)


func _check_stands_still():
	var x = _node.position.x
	check(x > 0.0 and x < 100.0, "not midway: %s" % x)
	await frames(40)
	check_eq(_node.position.x, x)
