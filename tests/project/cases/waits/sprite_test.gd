extends "res://support/coroutine_case.gd"
## `wait_animation` on animated sprites.

const Animations = preload("res://support/animations.gd")

var _sprite


func _ready():
	_sprite = add(Animations.sprite())


func test_both_kinds_give_true_at_their_end():
	for sprite in [_sprite, add(Animations.sprite(&"AnimatedSprite3D"))]:
		var began = now()
		sprite.play(&"slide")
		check_eq(await runner.wait_animation(sprite, &"slide"), true)
		check_near(now() - began, 30, 1)
		check_eq(sprite.animation_finished.get_connections(), [])
		check_eq(sprite.animation_changed.get_connections(), [])


func test_a_finished_one_gives_true_at_once():
	_sprite.play(&"slide")
	await frames(40)
	check_completed(watch(runner.wait_animation.bind(_sprite, &"slide")), [true, 40])


func test_one_that_is_not_playing_gives_false():
	check_completed(watch(runner.wait_animation.bind(_sprite, &"slide")), [false, 0])


func test_it_gives_false_when_replaced_stopped_or_freed():
	for interrupt in [_sprite.play.bind(&"loop"), _sprite.stop, _sprite.queue_free]:
		var handle = _play(&"slide")
		await frames(10)
		interrupt.call()
		await frames(1)
		check_eq(handle.result[0], false)


func test_one_paused_by_hand_is_still_awaited():
	var handle = _play(&"slide")
	await frames(10)
	_sprite.pause()
	await frames(40)
	_sprite.play()
	await frames(25)
	check_eq(handle.result[0], true)


func test_a_paused_coroutine_learns_which_animation_has_finished():
	runner.drives_sources = false
	_sprite.animation_finished.connect(_sprite.play.bind(&"loop"))
	for is_replaced in [false, true]:
		var handle = _play(&"slide")
		handle.pause()
		if is_replaced:
			_sprite.play(&"other")
		await frames(40)
		handle.resume()
		await frames(1)
		check_eq(handle.result[0], not is_replaced)


func test_a_skip_shows_each_frame_in_either_direction():
	_sprite.animation = &"slide"
	_sprite.frame_changed.connect(func(): note(_sprite.frame))
	_sprite.animation_finished.connect(note.bind("end"))
	for play in [_sprite.play, _sprite.play_backwards]:
		play.call(&"slide")
		var handle = watch(runner.wait_animation.bind(_sprite, &"slide"))
		handle.skip()
		await handle.join()
		check_completed(handle, [true, 0])
	await frames(40)
	check_eq(trace, [1, 2, 3, 4, "end", 3, 2, 1, 0, "end"])


func test_one_that_is_replaced_in_the_middle_of_a_skip_gives_false():
	var handle = _play(&"slide")
	_sprite.frame_changed.connect(_sprite.play.bind(&"loop"), CONNECT_ONE_SHOT)
	handle.skip()
	await handle.join()
	check_completed(handle, [false, 0])


func test_a_looping_one_is_not_skipped():
	var handle = _play(&"loop")
	handle.skip()
	await frames(60)
	check(not handle.is_done())


func test_with_drives_sources_the_next_animation_is_let_go():
	runner.drives_sources = true
	_play(&"slide").pause()
	await frames(20)
	check_eq(_sprite.frame, 0)
	_sprite.play(&"other")
	await frames(20)
	check_eq([_sprite.frame, _sprite.speed_scale], [3, 1.0])


func test_bad_arguments_fail_the_coroutine():
	var causes = {_sprite: 'has no animation "fly"', add(Node2D.new()): "is a Node2D, and no"}
	for node in causes:
		expect_error("CoroutineRunner.wait_animation: the player " + causes[node])
		check_failed(watch(runner.wait_animation.bind(node, &"fly")), causes[node])


func _play(animation):
	_sprite.play(animation)
	return watch(runner.wait_animation.bind(_sprite, animation))
