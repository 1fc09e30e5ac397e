extends "res://support/coroutine_case.gd"
## `wait_animation` on an AnimationTree, and on the player that it drives.

const Animations = preload("res://support/animations.gd")

var _node
var _player
var _tree


func _ready():
	_node = add(Node2D.new())
	_player = Animations.player_for(_node)
	_tree = Animations.tree_for(_player, Animations.machine())


func test_the_tree_and_its_player_give_true_each_time():
	await frames(3)
	for node in [_tree, _player, _tree]:
		await _check_gives(_travel(&"slide", node), true, 32)
		await frames(3)
	check_eq(_tree.animation_finished.get_connections() + _tree.mixer_applied.get_connections(), [])


func test_a_state_further_on_the_way_is_awaited():
	await frames(3)
	await _check_gives(_travel(&"other"), true, 63)


func test_a_state_that_follows_by_itself_is_awaited():
	_tree.tree_root.remove_transition(&"slide", &"loop")
	_tree.tree_root.get_transition(2).advance_mode = (
		AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO
	)
	await frames(3)
	_playback().travel(&"slide")
	await _check_gives(_watch(&"other"), true, 63)


func test_a_cross_fade_out_of_it_counts_as_its_end():
	_tree.tree_root.get_transition(2).xfade_time = 0.2
	await frames(3)
	await _check_gives(_travel(&"slide"), true, 32)


func test_one_that_rests_at_its_end_gives_true():
	_playback().start(&"other")
	await frames(40)
	await _check_gives(_watch(&"other"), true, 2)


func test_one_that_is_not_playing_gives_false():
	await frames(3)
	await _check_gives(_watch(&"slide", _player), false, 2)


func test_it_gives_false_when_left_switched_off_or_freed():
	var ways = [_playback().start.bind(&"loop"), _tree.set_active.bind(false), _tree.queue_free]
	for index in ways.size():
		_tree.active = true
		await frames(3)
		var handle = _travel(&"slide")
		await frames(10)
		ways[index].call()
		await _check_gives(handle, false, 2 - index)


func test_a_one_shot_in_a_blend_tree():
	var root = AnimationNodeBlendTree.new()
	var space = AnimationNodeBlendSpace1D.new()
	Animations.add_point(space, &"slide", 0.0)
	root.add_node(&"Walk", Animations.leaf(&"loop"))
	root.add_node(&"Attack", space)
	root.add_node(&"Shot", AnimationNodeOneShot.new())
	root.connect_node(&"Shot", 0, &"Walk")
	root.connect_node(&"Shot", 1, &"Attack")
	root.connect_node(&"output", 0, &"Shot")
	_tree.tree_root = root
	for aborts in [false, true, false]:
		await frames(3)
		_tree[&"parameters/Shot/request"] = AnimationNodeOneShot.ONE_SHOT_REQUEST_FIRE
		var handle = _watch(&"slide")
		await frames(10)
		if aborts:
			_tree[&"parameters/Shot/request"] = AnimationNodeOneShot.ONE_SHOT_REQUEST_ABORT
		await _check_gives(handle, not aborts, 2 if aborts else 21)


func test_a_discrete_blend_space_that_moves_off_it_gives_false():
	var space = AnimationNodeBlendSpace1D.new()
	space.blend_mode = AnimationNodeBlendSpace1D.BLEND_MODE_DISCRETE
	Animations.add_point(space, &"slide", -1.0)
	Animations.add_point(space, &"other", 1.0)
	_tree.tree_root = space
	_tree[&"parameters/blend_position"] = -1.0
	await frames(3)
	var handle = _watch(&"slide")
	await frames(5)
	_tree[&"parameters/blend_position"] = 1.0
	await _check_gives(handle, false, 2)
	check_eq((await _watch(&"other").join())[0], true)


func test_a_custom_timeline_has_its_own_loop_mode():
	for clip in [&"loop", &"slide"]:
		var node = Animations.leaf(clip)
		node.use_custom_timeline = true
		node.timeline_length = 0.5
		node.loop_mode = Animation.LOOP_NONE if clip == &"loop" else Animation.LOOP_LINEAR
		var tree = Animations.tree_for(Animations.player_for(add(Node2D.new())), node)
		await frames(3)
		var skipped = _watch(clip, tree)
		skipped.skip()
		await frames(40)
		var late = _watch(clip, tree)
		await frames(3)
		for handle in [skipped, late]:
			check_eq(handle.is_done() and handle.result[0], clip == &"loop", clip)


func test_a_skip_lets_a_state_that_is_left_and_its_keys_have_their_turn():
	Animations.add_key(_player, &"slide", 0.25, "..", &"note", ["key"])
	await frames(3)
	var handle = _travel(&"slide")
	handle.skip()
	await frames(1)
	check_eq([handle.result, trace], [[true, 3], ["key"]])


func test_a_skip_plays_it_to_its_end():
	await frames(3)
	var handle = _travel(&"other")
	handle.skip()
	await handle.join()
	check_completed(handle, [true, 3])
	check_eq([_playback().get_current_node(), _node.position.x], [&"other", 100.0])


func test_with_drives_sources_it_is_paused_and_scaled_in_either_callback():
	runner.drives_sources = true
	runner.speed_scale = 2.0
	for mode in [
		AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_IDLE,
		AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
	]:
		_tree.callback_mode_process = mode
		await frames(3)
		var handle = _travel(&"slide")
		await frames(6)
		handle.pause()
		var x = _node.position.x
		await frames(40)
		check_eq(_node.position.x, x)
		handle.resume()
		await _check_gives(handle, true, 11)
		await frames(5)
		x = _node.position.x
		await frames(3)
		check_near(_node.position.x - x, 10.0, 0.01, "its own speed")


func _playback():
	return _tree[&"parameters/playback"]


func _watch(animation, node = _tree):
	return watch(runner.wait_animation.bind(node, animation))


func _travel(state, node = _tree):
	_playback().travel(state)
	return _watch(state, node)


func _check_gives(handle, finished, frame_count):
	var began = now()
	await handle.join()
	check_eq(handle.result[0], finished)
	check_near(handle.result[1] - began, frame_count, 1, "frames")
