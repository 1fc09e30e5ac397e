extends "res://support/coroutine_case.gd"
## Tweens, clips and moves take their time on a skip's clock; `wait_skip` and `end_skip`.

const Animations = preload("res://support/animations.gd")
const IMMEDIATE = AnimationMixer.ANIMATION_CALLBACK_MODE_METHOD_IMMEDIATE

var _node
var _player
## What a key that calls `cue` does.
var _cue


func _ready():
	_node = add(Node2D.new())
	_player = Animations.player_for(_node)


func test_a_child_and_a_race_turn_out_as_when_watched():
	runner.drives_sources = true
	var half_seconds = [
		func(): await runner.move_to(_node, Vector2(100, 0), 0.5),
		func(): await runner.wait_tween(_tween(0.5)),
		func(): await _tween(0.5).finished,
		func(): await create_tween().tween_subtween(_tween(0.5)).finished,
		func(): await get_tree().create_timer(0.5).timeout,
		_slide,
		_slide_in_a_tree,
	]
	var body = func(wait):
		runner.start_child(_note_after.bind(0.4, "early"))
		runner.start_child(_note_after.bind(0.65, "late"))
		await wait.call()
		note("waited")
		note((await runner.wait_any([wait, runner.wait_seconds(0.3)])).index)
	for index in half_seconds.size():
		trace.clear()
		var began = now()
		var handle = runner.start(body.bind(half_seconds[index]))
		handle.skip()
		await handle.join()
		check_eq([trace, now()], [["early", "waited", "late", 1], began], str(index))


func test_method_keys_come_in_order_after_the_caller_and_see_their_moment():
	Animations.add_key(_player, &"slide", 0.4, "..", &"note_x")
	Animations.add_key(_player, &"slide", 0.1, "..", &"note_x")
	var handle = watch(_slide)
	handle.skip()
	note("caller")
	await frames(1)
	check_completed(handle, [true, 0])
	check_eq(trace, ["caller", 2, 8])


func test_immediate_keys_are_called_inside_the_skip():
	_player.callback_mode_method = IMMEDIATE
	Animations.add_key(_player, &"slide", 0.25, "..", &"note_x")
	var handle = watch(_slide)
	handle.skip()
	await handle.join()
	check_eq([handle.result, trace], [[true, 0], [5]])


func test_a_key_may_stop_pause_pool_or_free_its_player():
	var cues = {
		"stop": func(): _player.stop(),
		"pause": func(): _player.pause(),
		"pool": func(): remove_child(_node),
		"free": func(): _node.free(),
	}
	for how in cues:
		_ready()
		_cue = cues[how]
		Animations.add_key(_player, &"slide", 0.25, "..", &"cue")
		var began = now()
		var handle = watch(_slide)
		handle.skip()
		await frames(5)
		if how in ["stop", "free"]:
			check_completed(handle, [false, began])
			continue
		check_near(_node.position.x, 50.0, 4.0, how)
		if how == "pause":
			_player.play()
		else:
			add_child(_node)
		await frames(2)
		check_eq([handle.is_done(), _node.position.x], [true, 100.0], how)


func test_no_key_follows_one_that_has_queued_its_node_for_deletion():
	Animations.add_key(_player, &"slide", 0.2, ".", &"queue_free")
	Animations.add_key(_player, &"slide", 0.4, "..", &"note", ["too late"])
	var body = func():
		note(await _slide())
		return await sleep(10.0)
	var handle = runner.start(body)
	handle.skip()
	await frames(2)
	check_completed(handle, 1)
	check_eq(trace, [false])


func test_an_immediate_key_may_skip_or_stop_the_coroutine_that_drives_its_player():
	var body = func():
		runner.drive(_player)
		await _slide()
	for method in [&"skip", &"stop"]:
		for speed in [1.0, 2.0]:
			_ready()
			_player.callback_mode_method = IMMEDIATE
			Animations.add_key(_player, &"slide", 0.25, "..", &"cue")
			var animation = _player.get_animation(&"slide")
			animation.track_swap(0, 1)
			var handle = start_with(body, {"speed_scale": speed})
			_cue = Callable(handle, method)
			await frames(18)
			check_eq([handle.is_done(), _player.is_playing()], [true, false])
			check_eq(_node.position.x == 100.0, method == &"skip")


func test_a_skip_gets_past_a_prompt_at_any_moment():
	var talk = func():
		for line in 3:
			await runner.wait_seconds(0.1)
			await runner.wait_any([runner.wait_action(&"ui_accept"), runner.wait_skip()])
	for frame in [1, 30]:
		var handle = runner.start(talk)
		await frames(frame)
		check(not handle.is_done())
		handle.skip()
		check_completed(handle)


func test_after_end_skip_waits_and_sources_have_the_rest_of_their_time():
	var body = func():
		runner.start_child(func(): note([await runner.wait_tween(_tween(2.0)), now()]))
		runner.start_child(func(): note(await sleep(2.5)))
		await runner.wait_seconds(1.0)
		runner.get_current().end_skip()
		await never
	var handle = runner.start(body)
	handle.skip()
	check(not handle.is_skipping())
	await frames(100)
	check_near(trace[0][1], 60, 2)
	check_near(trace[1], 90, 1)


func test_end_skip_from_outside_and_a_second_skip():
	var body = func():
		await pinged
		note(await sleep(1.0))
		note(await sleep(1.0))
	var handle = runner.start(body)
	handle.end_skip()
	handle.skip()
	handle.end_skip()
	pinged.emit(null)
	await frames(70)
	handle.skip()
	check_eq(trace, [60, 70])


func test_a_very_long_tween_clip_or_move_is_skipped_within_the_limit():
	if skip_when_emulated():
		return
	_player.get_animation(&"slide").length = 2000.0
	var body = func():
		await runner.wait_tween(_tween(2000.0))
		await _slide()
		await runner.move_to(_node, Vector2.ONE, 2000.0)
	var handle = runner.start(body)
	handle.skip()
	await handle.join()
	check_eq([now(), _node.position], [0, Vector2.ONE])


func test_what_a_skip_cannot_reach_gets_one_warning_with_the_cure():
	if skip_in_release():
		return
	runner.drives_sources = true
	var cures = {
		"A skip has to wait for a Timer node": "runner.drive",
		'A skip has to wait for "wait_forever"': "start_child",
		"animation playback track": "fast_forward",
	}
	cures.keys().map(expect_error)
	var timer = add(Timer.new())
	timer.start(5.0)
	var other = Animations.player_for(add(Node2D.new()))
	var animation = _player.get_animation(&"slide")
	var track = animation.add_track(Animation.TYPE_ANIMATION)
	animation.track_set_path(track, _node.get_path_to(other))
	animation.animation_track_insert_key(track, 0.2, &"slide")
	var stranger = runner.start(wait_forever)
	var bodies = [func(): await timer.timeout, func(): await runner.wait_all([stranger]), _slide]
	for body in bodies + bodies:
		runner.start(body).skip()
		await frames(2)
	for warning in cures:
		check_contains(logged(warning)[0], cures[warning])


func note_x():
	note(roundi(_node.position.x / 10.0))


func cue():
	_cue.call()


func _note_after(seconds, entry):
	await runner.wait_seconds(seconds)
	note(entry)


func _tween(seconds):
	var tween = create_tween()
	tween.tween_interval(seconds)
	return tween


func _slide():
	_player.play(&"slide")
	return await runner.wait_animation(_player, &"slide")


func _slide_in_a_tree():
	var player = Animations.player_for(add(Node2D.new()))
	var tree = Animations.tree_for(player, Animations.leaf(&"slide"))
	await runner.wait_animation(tree, &"slide")
