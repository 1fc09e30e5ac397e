extends "res://support/coroutine_case.gd"
## Stops and skips that come from inside an animation's own step, and what a deferred stop spares.

const Animations = preload("res://support/animations.gd")

var _body
var _player
var _sprite


func _ready():
	_body = add(Sprite2D.new())
	_body.hframes = 5
	_player = Animations.player_for(_body)
	_sprite = add(Animations.sprite())
	var animation = _player.get_animation(&"slide")
	var track = animation.add_track(Animation.TYPE_VALUE, 0)
	animation.track_set_path(track, ^".:frame")
	animation.value_track_set_update_mode(track, Animation.UPDATE_DISCRETE)
	for index in 5:
		animation.track_insert_key(track, index * 0.1, index)


func test_a_replace_from_a_value_track_stops_the_player():
	for drives in [true, false]:
		var on_frame = func():
			if _body.frame == 2:
				runner.replace(self, &"state", wait_forever)
		_body.frame_changed.connect(on_frame)
		runner.replace(self, &"state", _play.bind(_player, drives))
		await frames(40)
		check_eq([_player.is_playing(), _body.frame], [false, 2])
		_body.frame_changed.disconnect(on_frame)


func test_a_skip_that_a_value_track_wakes_plays_the_clip_to_its_end():
	var body = func():
		_player.play(&"slide")
		await _body.frame_changed
		return await runner.wait_animation(_player, &"slide")
	var handle = runner.start(body)
	handle.skip()
	await frames(10)
	check_completed(handle, true)
	check_eq([_body.frame, _body.position.x], [4, 100.0])


func test_a_stopped_animation_takes_no_further_step():
	for node in [_player, _sprite]:
		var handle = runner.start(_play.bind(node, true))
		await frames(6)
		var places = [_body.position.x]
		_sprite.frame_changed.connect(func(): places.append(_sprite.frame))
		call_from(&"_process", handle.stop, -1)
		await frames(5)
		check_eq(places, [_body.position.x, 0] if node == _sprite else [_body.position.x])
		check(not node.is_playing())


func test_a_deferred_stop_spares_another_clip_and_costs_it_no_frame():
	for node in [_player, _sprite]:
		var lengths = []
		for stops in [false, true]:
			var handle = runner.start(_play.bind(node, stops))
			await frames(5)
			var change = func():
				if stops:
					handle.stop()
				node.play(&"other")
			call_from(&"_process", change, -1)
			var began = now()
			await node.animation_finished
			lengths.append(now() - began)
			await frames(1)
		check_eq(lengths[1], lengths[0])


func test_a_clip_that_is_played_again_after_the_stop_begins_anew():
	for node in [_player, _sprite]:
		runner.replace(self, &"state", _play.bind(node, true))
		await frames(20)
		var began = now()
		await runner.replace(self, &"state", _play.bind(node, true)).join()
		check_near(now() - began, 30, 1)
	check(not _player.has_section())


func test_it_begins_anew_in_a_skip_too():
	for node in [_player, _sprite]:
		var body = func():
			var first = runner.start_child(_play.bind(node, true))
			await runner.wait_seconds(0.3)
			first.stop()
			await _play(node, true)
		var handle = runner.start(body)
		handle.skip()
		await handle.join()
		check_near(handle.elapsed, 0.8, 2.1 * FRAME)


func test_a_stop_drops_the_queue_but_not_what_is_queued_afterwards():
	var handle = runner.start(_play.bind(_player, true))
	_player.queue(&"loop")
	await frames(5)
	handle.stop()
	_player.queue(&"other")
	await frames(2)
	check_eq([_player.current_animation, _player.get_queue().size()], ["other", 0])


func test_a_stop_in_the_last_step_keeps_the_queued_clip_from_playing():
	var handle = runner.start(func(): await runner.drive(_player).tree_exited)
	_player.play(&"slide")
	_player.queue(&"loop")
	_player.get_animation(&"slide").track_insert_key(0, 0.495, 0)
	var on_frame = func():
		if _body.frame == 0:
			handle.stop()
	await frames(10)
	_body.frame_changed.connect(on_frame)
	await frames(30)
	check_eq([handle.is_done(), _player.is_playing()], [true, false])


func _play(node, drives):
	if drives:
		runner.drive(node)
	node.play(&"slide")
	await node.animation_finished
