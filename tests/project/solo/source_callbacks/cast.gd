extends Node
## One source of each kind, with a listener on every callback that the source can make.

## A callback's name begins with the kind of its source.
signal called(callback)

const Animations = preload("res://support/animations.gd")

const REPLAY_FRAMES = 12
const SIGNALS = {
	"player":
	[
		"animation_started",
		"animation_finished",
		"animation_changed",
		"current_animation_changed",
		"mixer_applied",
		"caches_cleared"
	],
	"tree": ["animation_started", "animation_finished", "mixer_applied"],
	"sprite": ["frame_changed", "animation_changed", "animation_looped", "animation_finished"],
	"timer": ["timeout"],
	"tween": ["step_finished", "loop_finished", "finished"],
}
const TRACKS = ["discrete", "continuous", "bezier", "method"]
const TWEENERS = ["setter", "method", "callback", "tweener_finished"]
## Godot 4.6 has added these.
const STATE_SIGNALS = ["state_started", "state_finished"]


## Each track and tweener reaches the script of its target.
class Target:
	extends Node2D

	var report
	var discrete = 0:
		set(_value):
			report.call("discrete")
	var continuous = 0.0:
		set(_value):
			report.call("continuous")
	var bezier = 0.0:
		set(_value):
			report.call("bezier")
	var setter = 0.0:
		set(_value):
			report.call("setter")

	func method(_value = null):
		report.call("method")


## The sources that are nodes, by kind. Any of them may have been freed.
var nodes = {}

var _random
var _tweens = []
var _tween_target
var _began = {}


static func callbacks():
	var more = {"player": TRACKS, "tree": TRACKS + _state_signals(), "tween": TWEENERS}
	var names = ["scene_timer timeout"]
	for kind in SIGNALS:
		for callback in SIGNALS[kind] + more.get(kind, []):
			names.append("%s %s" % [kind, callback])
	return names


static func _state_signals():
	return STATE_SIGNALS.filter(
		func(it): return ClassDB.class_has_signal(&"AnimationNodeStateMachinePlayback", it)
	)


func _init(random):
	_random = random


func _ready():
	nodes.player = _set_up(_new_player("player"))
	nodes.player.playback_default_blend_time = _pick([0.0, 0.1])
	var machine = Animations.machine()
	for index in range(1, machine.get_transition_count()):
		machine.get_transition(index).xfade_time = _pick([0.0, 0.05])
	nodes.tree = _set_up(Animations.tree_for(_new_player("tree"), machine))
	nodes.sprite = Animations.sprite(_pick([&"AnimatedSprite2D", &"AnimatedSprite3D"]))
	nodes.sprite.speed_scale = 2.0
	nodes.timer = Timer.new()
	nodes.timer.process_callback = _random.randi() % 2
	add_child(nodes.sprite)
	add_child(nodes.timer)
	_tween_target = _new_target("tween")
	for kind in nodes:
		_listen(kind, nodes[kind], SIGNALS[kind])
	_listen("tree", nodes.tree[&"parameters/playback"], _state_signals())


func living(kind):
	return nodes[kind] if is_instance_valid(nodes[kind]) else null


func new_tween():
	var tween = _tween_target.create_tween().set_loops(2).set_process_mode(_random.randi() % 2)
	var first = tween.tween_property(_tween_target, ^"setter", 1.0, 0.05)
	first.finished.connect(called.emit.bind("tween tweener_finished"))
	tween.tween_method(_tween_target.method, 0.0, 1.0, 0.05)
	tween.tween_callback(called.emit.bind("tween callback"))
	_listen("tween", tween, SIGNALS.tween)
	_tweens.append(tween)
	return [tween, first]


func new_scene_timer():
	var timer = get_tree().create_timer(0.1, true, _random.randi() % 2 == 0)
	_listen("scene_timer", timer, ["timeout"])
	return timer


## Plays every source that is left, now that no coroutine has any.
func replay():
	if living("player"):
		nodes.player.stop()
		nodes.player.play(&"slide")
	if living("tree"):
		nodes.tree[&"parameters/playback"].start(&"slide")
	if living("sprite"):
		nodes.sprite.stop()
		nodes.sprite.play(&"long")
	if living("timer"):
		nodes.timer.start(1.0)
	_tweens = _tweens.filter(func(it): return it.is_running())
	for tween in _tweens:
		_began[tween] = tween.get_total_elapsed_time()


## Names the sources that have not kept their own speed since `replay`.
func faults_of_replay():
	var seconds = {}
	if living("player"):
		seconds.player = nodes.player.current_animation_position
	if living("tree"):
		seconds.tree = nodes.tree[&"parameters/playback"].get_current_play_position()
	if living("sprite"):
		seconds.sprite = (nodes.sprite.frame + nodes.sprite.frame_progress) / 20.0
	if living("timer"):
		seconds.timer = 1.0 - nodes.timer.time_left
	for tween in _tweens.filter(func(it): return it.is_running()):
		seconds[tween] = tween.get_total_elapsed_time() - _began[tween]
	var is_off = func(kind): return absf(seconds[kind] * 60.0 - REPLAY_FRAMES) > 1.01
	return seconds.keys().filter(is_off).map(func(it): return "%s played %s s" % [it, seconds[it]])


func _new_target(kind):
	var target = Target.new()
	target.report = func(callback): called.emit("%s %s" % [kind, callback])
	add_child(target)
	return target


func _new_player(kind):
	var player = Animations.player_for(_new_target(kind))
	for clip in player.get_animation_list():
		var animation = player.get_animation(clip)
		animation.length = 0.3
		for property in ["discrete", "continuous"]:
			var track = animation.add_track(Animation.TYPE_VALUE, _random.randi() % 2)
			animation.track_set_path(track, ".:" + property)
			if property == "discrete":
				animation.value_track_set_update_mode(track, Animation.UPDATE_DISCRETE)
			for index in 4:
				animation.track_insert_key(track, index * 0.1, float(index))
		var bezier = animation.add_track(Animation.TYPE_BEZIER)
		animation.track_set_path(bezier, ^".:bezier")
		animation.bezier_track_insert_key(bezier, 0.0, 1.0)
		for time in [0.0, 0.15, 0.3]:
			Animations.add_key(player, clip, time, ^".", &"method")
	return player


func _set_up(mixer):
	mixer.callback_mode_method = _random.randi() % 2
	mixer.callback_mode_process = _random.randi() % 2
	mixer.callback_mode_discrete = _random.randi() % 3
	return mixer


func _listen(kind, source, signal_names):
	for signal_name in signal_names:
		var callback = "%s %s" % [kind, signal_name]
		source.connect(signal_name, func(_a = null, _b = null): called.emit(callback))


func _pick(choices):
	return choices[_random.randi() % choices.size()]
