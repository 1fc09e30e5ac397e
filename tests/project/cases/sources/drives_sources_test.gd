extends "res://support/coroutine_case.gd"
## `drives_sources`: what a coroutine awaits plainly follows it.

const Animations = preload("res://support/animations.gd")

var _node
var _sprite
var _player
var _tween
var _timer


func _ready():
	_node = add(Node2D.new())
	_sprite = add(Animations.sprite())
	_player = Animations.player_for(add(Node2D.new()))


func test_it_is_on_by_default():
	check_eq([runner.drives_sources, runner.start(wait_forever).drives_sources], [true, true])
	check_eq(CoroutineRunner.get_global().drives_sources, true)


func test_when_it_is_off_nothing_is_touched():
	runner.drives_sources = false
	var handle = start_with(_three_seconds, {"speed_scale": 2.0})
	handle.pause()
	await frames(30)
	check_near(_node.position.x, 50.0, 2.0)
	handle.stop()
	check(_tween.is_running())


func test_the_runner_gives_the_default_and_children_inherit():
	runner.drives_sources = false
	var body = func():
		note(runner.start_child(wait_forever))
		await pinged
		note(runner.start_child(wait_forever))
		await never
	var earlier = runner.start(body)
	runner.drives_sources = true
	var later = runner.start(wait_forever)
	pinged.emit(null)
	var all = [earlier, later] + trace
	check_eq(all.map(func(it): return it.drives_sources), [false, true, false, false])
	earlier.drives_sources = true
	later.drives_sources = false
	check_eq(all.map(func(it): return it.drives_sources), [true, false, true, true])
	check_eq(later.restart().drives_sources, false)


func test_a_coroutine_that_is_returned_takes_the_setting_of_its_stand_in():
	for on in [true, false]:
		runner.drives_sources = not on
		var handle = start_with(runner.start.bind(wait_forever), {"drives_sources": on})
		check_eq(runner.get_coroutines().map(func(it): return it.drives_sources).has(not on), false)
		handle.stop()


func test_three_seconds_follow_the_speed():
	for speed in [2.0, 0.5]:
		var began = now()
		await _start(_three_seconds, speed).join()
		check_near(now() - began, 180 / speed, 3)
		check_eq(_sprite.speed_scale, 1.0)
		await frames(1)


func test_a_speed_that_is_set_on_the_way_or_on_the_runner():
	var handle = _start(_three_seconds)
	await frames(30)
	handle.speed_scale = 2.0
	await frames(30)
	runner.speed_scale = 0.0
	await frames(20)
	runner.speed_scale = 1.5
	await handle.join()
	check_near(now(), 80 + 30, 3)


func test_each_source_stands_still_while_its_coroutine_a_parent_or_the_runner_is_paused():
	var family = func():
		note(runner.start_child(_three_seconds))
		await never
	var parent = runner.start(family)
	var handle = trace[0]
	var ways = [
		[handle.pause, handle.resume],
		[parent.pause, parent.resume],
		[runner.set_paused.bind(true), runner.set_paused.bind(false)],
	]
	for index in 9:
		await frames(10)
		ways[index % 3][0].call()
		var before = _progress()
		await frames(70)
		check_eq(_progress(), before)
		ways[index % 3][1].call()
		await frames(10)
	await handle.join()
	check_near(now(), 180 + 9 * 70, 3)


func test_a_hold_leaves_tweens_and_nodes_to_the_engine_and_stops_a_timer():
	var holder = add(Node.new())
	var ways = [
		[remove_child.bind(holder), add_child.bind(holder)],
		[get_tree().set_pause.bind(true), get_tree().set_pause.bind(false)],
		[holder.set_process_mode.bind(PROCESS_MODE_DISABLED), holder.set_process_mode.bind(0)],
	]
	for node in [_node, _sprite, _player]:
		node.process_mode = PROCESS_MODE_ALWAYS
	for way in ways:
		_node.position.x = 0.0
		var bodies = [_slide, _sleep_plainly, _play.bind(_sprite), _play.bind(_player)]
		var handles = bodies.map(start_with.bind({"owner": holder}))
		way[0].call()
		await frames(70)
		check_eq([_node.position.x, _sprite.frame, _player.is_playing()], [100.0, 4, false])
		check_near(_timer.time_left, 1.0, 1e-9)
		way[1].call()
		await frames(2)
		check_eq(handles.map(func(it): return it.is_done()), [true, false, true, true])
		await handles[1].join()


func test_a_skip_ends_it_in_the_same_frame_in_its_final_state():
	for frame_count in [1, 30, 90, 150]:
		_node.position.x = 0.0
		var handle = _start(_three_seconds, 0.0 if frame_count == 1 else 1.0)
		await frames(frame_count)
		var began = now()
		handle.skip()
		await handle.join()
		check_eq(now(), began)
		check_eq([_node.position.x, _sprite.frame, _sprite.is_playing()], [100.0, 9, false])


func test_a_stop_or_a_failure_reaches_each_source_that_is_awaited():
	expect_error("wait_seconds")
	var bodies = [_slide, _sleep_plainly, _play.bind(_sprite), _play.bind(_player)]
	for fails in [false, true]:
		var family = func():
			bodies.map(runner.start_child)
			await pinged
			await runner.wait_seconds(NAN)
		var handle = runner.start(family)
		_timer.timeout.connect(note.bind("timeout"))
		await frames(10)
		if fails:
			pinged.emit(null)
		else:
			handle.stop()
		var places = [_node.position.x, _player.get_parent().position.x]
		await frames(70)
		check_eq([_node.position.x, _player.get_parent().position.x], places)
		check_eq(
			[_tween.is_valid(), _sprite.is_playing(), _player.is_playing()], [false, false, false]
		)
		check_eq(trace, [])


func test_a_stop_or_a_pause_spares_a_clip_that_the_game_has_played_instead():
	for node in [_sprite, _player]:
		for method in [&"stop", &"pause"]:
			var handle = runner.start(_play.bind(node))
			await frames(5)
			node.play(&"other")
			handle.call(method)
			var began = now()
			await node.animation_finished
			check_near(now() - began, 30, 1)
			handle.stop()


func test_a_freed_owner_or_runner_leaves_the_sources_to_the_engine():
	var family = func():
		runner.start_child(_sleep_plainly)
		runner.start_child(_slide)
		await _play(_sprite)
	for freed in [add(Node.new()), runner]:
		_node.position.x = 0.0
		start_with(family, {"owner": self if freed == runner else freed})
		_timer.timeout.connect(note.bind("timeout"))
		freed.free()
		await frames(62)
		check_eq([_node.position.x, _sprite.frame, trace.pop_back()], [100.0, 4, "timeout"])


func test_a_crowd_that_shares_a_tween_leaves_it_to_the_last():
	var tween = _new_tween()
	var handles = range(300).map(func(_index): return runner.start(func(): await tween.finished))
	var last = handles.pop_at(150)
	for handle in handles:
		handle.stop()
	check(tween.is_valid())
	last.stop()
	check(not tween.is_valid())


func test_a_function_may_await_an_animation_that_is_yet_to_be_played_again():
	await _play(_player)
	var handle = runner.start(func(): return await _player.animation_finished)
	await _play(_player)
	await frames(1)
	check_completed(handle, &"slide")


func test_it_can_be_switched_in_the_middle_of_an_await():
	runner.drives_sources = false
	for body in [_slide, func(): await runner.wait_all([_new_tween().finished])]:
		_node.position.x = 0.0
		var handle = runner.start(body)
		handle.pause()
		handle.drives_sources = true
		await frames(10)
		check_eq(_node.position.x, 0.0)
		handle.drives_sources = false
		await frames(31)
		check_near(_node.position.x, 50.0, 2.0)
		handle.resume()
		handle.drives_sources = true
		handle.skip()
		check_eq([handle.is_done(), _node.position.x], [true, 100.0])


func test_a_players_clip_is_paused_scaled_and_skipped():
	if not _player.has_method(&"is_animation_active"):
		return skip("Godot 4.5 emits no animation_finished before a queued clip")
	var body = func():
		_player.play(&"slide")
		_player.queue(&"other")
		note(await _player.animation_finished)
		note(await _player.animation_finished)
	_player.speed_scale = 0.5
	var handle = _start(body, 4.0)
	await frames(5)
	handle.pause()
	await frames(30)
	handle.resume()
	await frames(13)
	check_eq([trace, _player.speed_scale], [[&"slide"], 0.5])
	handle.skip()
	await get_tree().process_frame
	check_eq([trace, _player.speed_scale], [[&"slide", &"other"], 0.5])


func test_a_speed_that_the_game_sets_meanwhile_is_kept():
	_player.play(&"loop")
	var handle = _start(runner.wait_animation.bind(_player, &"loop"), 2.0)
	_player.speed_scale = 3.0
	await frames(3)
	check_eq(_player.speed_scale, 3.0)
	check_near(_player.current_animation_position, 2 * 6.0 * FRAME)
	handle.stop()
	check_eq(_player.speed_scale, 3.0)


func test_a_tweener_takes_its_own_tween_along():
	var body = func():
		_tween = create_tween()
		var other = create_tween()
		var tweener = _tween.tween_property(_node, ^"position:x", 100.0, 1.0)
		other.tween_property(_node, ^"position:y", 100.0, 1.0)
		await tweener.finished
	var handle = _start(body, 0.5)
	await frames(30)
	check_near(_node.position, Vector2(25, 50), 2.0)
	handle.stop()
	await frames(35)
	check_near(_node.position, Vector2(25, 100), 2.0)


func test_tweeners_are_skipped_one_after_the_other():
	var body = func():
		_tween = create_tween()
		var first = _tween.tween_property(_node, ^"position:x", 100.0, 20.0)
		var second = _tween.tween_property(_node, ^"position:y", 100.0, 20.0)
		await first.finished
		note(_node.position.round())
		await second.finished
		note(_node.position)
	_start(body).skip()
	check_eq(trace, [Vector2(100, 0), Vector2(100, 100)])


func test_a_tween_gets_its_own_speed_back_after_its_tweener():
	var body = func():
		_tween = create_tween().set_speed_scale(0.5)
		var first = _tween.tween_interval(0.5)
		_tween.tween_property(_node, ^"position:x", 120.0, 1.0)
		await first.finished
	await _start(body, 4.0).join()
	check_near(now(), 15, 1)
	await frames(2)
	var x = _node.position.x
	await frames(10)
	check_near(_node.position.x - x, 10.0, 0.001)


func test_a_source_that_another_function_awaits_is_left_alone():
	var tween = _new_tween()
	var body = func(): await tween.finished
	var handle = _start(body)
	body.call()
	handle.skip()
	handle.pause()
	await frames(31)
	check_near(_node.position.x, 50.0, 2.0)
	handle.stop()
	check(tween.is_running())
	await tween.finished


func test_a_held_source_is_let_go_for_a_function_that_comes_later():
	_start(_sleep_plainly).pause()
	await frames(30)
	await _timer.timeout
	check_near(now(), 90, 2)


func test_a_source_is_taken_along_once_the_other_coroutine_has_gone():
	var tween = _new_tween()
	var body = func(): await tween.finished
	var handles = [_start(body), _start(body)]
	handles[0].pause()
	await frames(10)
	handles[1].stop()
	await frames(30)
	check_near(_node.position.x, 17.0, 2.0)


func test_a_skipped_timer_calls_its_listeners_once():
	var handle = _start(_sleep_plainly)
	_timer.timeout.connect(note.bind("timeout"))
	handle.skip()
	await frames(70)
	check_eq(trace, ["timeout"])


func test_a_skip_from_an_earlier_listener_does_not_emit_the_signal_again():
	var timer = get_tree().create_timer(0.1)
	var body = func():
		timer.timeout.connect(note.bind("timeout"))
		timer.timeout.connect(runner.get_current().skip)
		await timer.timeout
		await _three_seconds()
	await _start(body).join()
	check_eq(trace, ["timeout"])
	check_near(now(), 6, 1)


func test_a_skip_keeps_the_order_of_timers():
	var after = func(seconds):
		await get_tree().create_timer(seconds).timeout
		note(seconds)
	var body = func():
		runner.start_child(after.bind(3.0))
		runner.start_child(after.bind(1.0))
		await runner.wait_seconds(2.0)
		note(2.0)
		await after.call(4.0)
	_start(body).skip()
	check_eq(trace, [1.0, 2.0, 3.0, 4.0])


func test_a_skip_of_an_endless_loop_meets_the_limit():
	if skip_when_emulated():
		return
	expect_error("has not ended after")
	var body = func():
		runner.start_child(count_frames)
		while true:
			await _sleep_plainly()
	var handle = _start(body)
	handle.skip()
	check_eq(handle.state, CoroutineHandle.STATE_RUNNING)
	_timer.time_left = 0.0
	handle.stop()
	await frames(2)


func test_a_skip_from_the_tweens_own_callback_ends_it_in_the_same_frame():
	var body = func():
		_tween = create_tween()
		_tween.tween_callback(runner.get_current().skip).set_delay(0.09)
		_tween.tween_interval(5.0)
		await _tween.finished
	await frames(1)
	await _start(body).join()
	check_eq(now(), 6)


func test_a_signal_that_loses_a_race_keeps_its_tween():
	var body = func(): await runner.wait_any([_new_tween().finished, pinged])
	_start(body, 0.0)
	await frames(5)
	pinged.emit(null)
	await frames(31)
	check_near(_node.position.x, 50.0, 2.0)


func test_wait_signal_only_listens():
	_start(runner.wait_signal.bind(_new_tween().finished)).stop()
	check(_tween.is_running())


func test_a_source_that_is_freed_while_it_is_held():
	var clip = func():
		_sprite.play(&"long")
		await _sprite.animation_finished
	var handles = [runner.replace(self, &"a", _slide), runner.replace(self, &"b", clip)]
	for handle in handles:
		expect_source_freed(handle.name)
		handle.drives_sources = true
		handle.pause()
	_node.free()
	_sprite.free()
	await frames(2)
	handles[0].resume()
	await frames(2)
	for handle in handles:
		check_stopped(handle, CoroutineHandle.REASON_SOURCE_FREED)


func test_a_crowd_of_held_timers():
	var handles = range(500).map(func(_index): return _start(_sleep_plainly))
	for handle in handles:
		handle.pause()
	await _timer.timeout
	check_near(now(), 62, 3)
	for handle in handles:
		handle.resume()
	await frames(55)
	check_eq(runner.get_count(), 499)
	await frames(8)
	check_eq(runner.get_count(), 0)


func test_a_skip_that_has_to_wait_warns_once_for_each_function():
	runner.drives_sources = false
	if skip_in_release():
		return
	for culprit in ["a tween in _slide", "a timer in _sleep_plainly", "an animation in _three"]:
		expect_error("A skip has to wait for " + culprit)
	var handles = [runner.start(_three_seconds), runner.start(_sleep_plainly)]
	for handle in handles:
		handle.skip()
	await handles[0].join()
	check_near(now(), 180, 3)
	check_contains(logged("a timer")[0], "drives_sources_test.gd:")
	check_contains(logged("a timer")[0], "drives_sources is off")


func _start(body, speed = 1.0):
	return start_with(body, {"drives_sources": true, "speed_scale": speed})


func _three_seconds():
	await _slide()
	await _sleep_plainly()
	_sprite.play(&"long")
	await _sprite.animation_finished


func _new_tween():
	_tween = _node.create_tween()
	_tween.tween_property(_node, ^"position:x", 100.0, 1.0)
	return _tween


func _slide():
	await _new_tween().finished


func _play(node):
	node.play(&"slide")
	await node.animation_finished


func _sleep_plainly():
	_timer = get_tree().create_timer(1.0)
	await _timer.timeout


func _progress():
	return [
		_node.position.x, _timer and _timer.time_left > 0.0, _sprite.frame, _sprite.frame_progress
	]
