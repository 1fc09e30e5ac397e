extends "res://support/coroutine_case.gd"
## `wait_animation`.

const Animations = preload("res://support/animations.gd")

var _node
var _player


func _ready():
	_node = add(Node2D.new())
	_player = Animations.player_for(_node)


func test_a_finishing_animation_gives_true_within_a_frame():
	var handle = _play(&"slide")
	await _player.animation_finished
	var finished_in = now()
	await frames(1)
	check_eq(handle.result[0], true)
	check(handle.result[1] - finished_in in [0, 1])
	check_eq(_player.animation_finished.get_connections(), [])


func test_a_finished_animation_gives_true_at_once():
	_player.play(&"slide")
	await frames(40)
	check_completed(watch(runner.wait_animation.bind(_player, &"slide")), [true, 40])


func test_the_wait_does_not_play_the_animation():
	var handle = watch(runner.wait_animation.bind(_player, &"slide"))
	await _check_gives_false(handle)
	check(not _player.is_playing())


func test_a_replaced_animation_gives_false():
	var handle = _play(&"slide")
	await frames(5)
	_player.play(&"other")
	await _check_gives_false(handle)


func test_a_stopped_animation_gives_false():
	var handle = _play(&"slide")
	await frames(5)
	_player.stop()
	await _check_gives_false(handle)


func test_a_freed_player_gives_false():
	var handle = _play(&"slide")
	await frames(5)
	_player.free()
	await _check_gives_false(handle)


func test_an_animation_that_finishes_into_a_queued_one_gives_true():
	var handle = _play(&"slide")
	_player.queue(&"other")
	await frames(35)
	check_eq(handle.result[0], true)


## As Godot 4.5 does it, with no `animation_finished`.
func test_an_animation_that_only_changes_into_a_queued_one_gives_true():
	var handle = _play(&"slide")
	_player.play(&"other")
	_player.animation_changed.emit(&"slide", &"other")
	await frames(1)
	check_eq(handle.result[0], true)


func test_an_animation_followed_up_by_its_finished_handler_gives_true():
	_player.animation_finished.connect(func(_name): _player.play(&"loop"))
	var handle = _play(&"slide")
	await frames(35)
	check_eq(handle.result[0], true)


func test_an_animation_played_backwards_gives_true():
	_player.play_backwards(&"slide")
	var handle = watch(runner.wait_animation.bind(_player, &"slide"))
	await frames(20)
	check(not handle.is_done())
	await frames(15)
	check_eq(handle.result[0], true)


func test_a_looping_animation_is_awaited_until_it_is_stopped():
	var handle = _play(&"loop")
	await frames(100)
	check(not handle.is_done())
	_player.stop()
	await _check_gives_false(handle)


func test_a_finish_during_a_pause_is_kept():
	runner.drives_sources = false
	var handle = _play(&"slide")
	handle.pause()
	await frames(40)
	handle.resume()
	await frames(1)
	check_completed(handle, [true, 41])


func test_a_skip_goes_through_the_queue_up_to_the_awaited_one():
	_player.play(&"slide")
	_player.queue(&"other")
	_player.queue(&"loop")
	var handle = watch(runner.wait_animation.bind(_player, &"other"))
	handle.skip()
	await handle.join()
	check_completed(handle, [true, 0])
	check_eq(_player.current_animation, "loop")


func test_only_with_drives_sources_it_is_paused_and_scaled():
	for drives in [false, true]:
		runner.drives_sources = drives
		var began = now()
		var handle = _play(&"slide")
		handle.speed_scale = 2.0
		handle.pause()
		await frames(10)
		handle.resume()
		await handle.join()
		check_near(now() - began, 25 if drives else 30, 1)
		check_eq(_player.speed_scale, 1.0)


func _play(animation):
	_player.play(animation)
	return watch(runner.wait_animation.bind(_player, animation))


func _check_gives_false(handle):
	await frames(1)
	if check(handle.is_done(), "still waiting a frame later"):
		check_eq(handle.result[0], false)
