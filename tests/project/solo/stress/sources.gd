extends Node
## What the stress run's coroutines await and drive: tweens, timers, clips, moves and shakes.
## Several may await one node. Once they are all gone, each node has to be as it was.

const Animations = preload("res://support/animations.gd")

const OWN_SPEED = 8.0
const REST = Vector2(3.3, -4.4)

var _random
var _clips = []
var _camera = Camera2D.new()
var _mover = Node2D.new()


func _init(random):
	_random = random
	_camera.offset = REST
	add_child(_camera)
	add_child(_mover)
	for index in 8:
		var holder = Node2D.new()
		add_child(holder)
		_clips.append(Animations.player_for(holder))
		_clips.append(Animations.sprite())
		add_child(_clips.back())
	for clip in _clips:
		clip.speed_scale = OWN_SPEED


func random_wait(runner):
	var clip = _clips[_random.randi_range(0, _clips.size() - 1)]
	var kind = _random.randi_range(0, 7)
	if kind < 2:
		clip.play([&"slide", &"other"][_random.randi_range(0, 1)])
	var waits = [
		func(): return clip.animation_finished,
		func(): return runner.wait_animation(clip, &"slide"),
		func(): return _tween().finished,
		func(): return _tween().tween_interval(0.02).finished,
		func(): return runner.wait_tween(_tween()),
		func(): return runner.wait_any([_tween().finished, get_tree().create_timer(0.04).timeout]),
		func(): return runner.move_to(_mover, REST, 0.05, Tween.TRANS_BACK, Tween.EASE_OUT),
		func(): return runner.shake(_camera, 0.1, 9.0, 30.0, str(_random.randi() % 3)).join(),
	]
	return waits[kind].call()


func check_put_back(case):
	case.check_eq(_camera.offset, REST, "the camera")
	for clip in _clips:
		case.check_eq(clip.speed_scale, OWN_SPEED, "a clip's speed")
	case.check_eq(get_tree().get_processed_tweens(), [], "tweens left")


func _tween():
	var tween = _mover.create_tween()
	tween.tween_property(_mover, ^"rotation", _random.randf(), 0.04)
	return tween
