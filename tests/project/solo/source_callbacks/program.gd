extends Node
## Coroutines that await and drive the sources of a cast, and act on each other in its callbacks.

## Comes from inside a callback, and wakes the coroutines that await it there.
signal poked

const Cast = preload("res://solo/source_callbacks/cast.gd")

const ACTIONS = [
	"stop", "replace", "pause", "resume", "scale", "skip", "end_skip", "poke", "free", "free_source"
]
const KINDS = ["player", "tree", "sprite", "timer", "tween", "scene_timer"]
const ANIMATIONS = ["player", "tree", "sprite"]
## The chance of an action in the callbacks that come in every step, and in those that are rare.
const CHANCES = {
	"continuous": 0.02,
	"bezier": 0.02,
	"mixer_applied": 0.02,
	"setter": 0.1,
	"animation_changed": 1.0,
	"animation_finished": 1.0,
	"animation_looped": 1.0,
}
const COROUTINES = 4
const MAX_ACTIONS = 200

var cast
var faults = []

var _random = RandomNumberGenerator.new()
var _tried
var _runner
var _handles = []
var _actions_left = MAX_ACTIONS
## The callbacks that are going on, the innermost last.
var _callbacks = []
## How many calls of the program's own to a source are going on.
var _own_calls = 0


## `tried` counts the actions by `[callback, action]`.
func _init(program_seed, tried):
	_random.seed = program_seed
	_tried = tried


func _ready():
	cast = Cast.new(_random)
	add_child(cast)
	cast.called.connect(_on_callback)
	_handles.resize(COROUTINES)


func _process(_delta):
	var slot = _random.randi() % COROUTINES
	if not _handles[slot] or _handles[slot].is_done():
		_start(slot)
	elif _random.randf() < 0.3:
		_act(_pick(["resume", "resume", "poke", "stop"]), slot)


func end():
	set_process(false)
	cast.called.disconnect(_on_callback)
	if is_instance_valid(_runner):
		_runner.stop_all()


func _start(slot):
	if not is_instance_valid(_runner):
		_runner = CoroutineRunner.new()
		add_child(_runner)
	var holder = Node.new()
	add_child(holder)
	_handles[slot] = _runner.create(_live.bind(_runner))
	_handles[slot].owner = holder
	_handles[slot].start()


func _on_callback(callback):
	var kind = callback.get_slice(" ", 0)
	if kind in ANIMATIONS and _is_inside_an_action() and _own_calls == 0:
		faults.append("%s came inside %s" % [callback, _callbacks])
	var chance = CHANCES.get(callback.get_slice(" ", 1), 0.25)
	if _actions_left == 0 or _random.randf() >= chance:
		return
	_actions_left -= 1
	var action = _pick(ACTIONS)
	_tried[[callback, action]] = _tried.get([callback, action], 0) + 1
	_callbacks.append(callback)
	_act(action, _random.randi() % COROUTINES)
	_callbacks.pop_back()


func _is_inside_an_action():
	return not _callbacks.is_empty()


## Whether the engine may be in a step of this source, where a game may not play or free it.
func _is_in_step(kind):
	return _callbacks.any(func(it): return it.begins_with(kind))


func _act(action, slot):
	var handle = _handles[slot]
	if action == "poke":
		poked.emit()
	elif action == "free_source":
		_free_source(_pick(cast.nodes.keys()))
	elif handle == null or handle.is_done():
		return
	elif action == "replace":
		handle.stop()
		_start(slot)
	elif action == "scale":
		_pick([handle, handle, _runner]).speed_scale = _pick([0.0, 0.5, 1.0, 2.0, 7.0])
	elif action == "free":
		_free_owner_or_runner(handle)
	else:
		handle.call(action)


func _free_owner_or_runner(handle):
	if _random.randf() < 0.1:
		_runner.queue_free()
	# A coroutine whose owner has been freed in its own step is not done before that step is.
	elif handle.owner != null:
		handle.owner.free()


func _free_source(kind):
	var node = cast.living(kind)
	if node == null or _random.randf() < 0.7:
		return
	# A coroutine that a source's end has resumed may be further up the stack.
	if _is_in_step(kind) or _own_calls > 0 or _runner_is_stepping():
		node.queue_free()
	else:
		_own_calls += 1
		node.free()
		_own_calls -= 1


func _runner_is_stepping():
	return is_instance_valid(_runner) and _runner.get_current() != null


func _live(runner):
	for turn in 6:
		var kind = _pick(KINDS)
		var drives = _random.randf() < 0.4
		var waits = _begin(runner, kind, drives)
		waits.append(func(): await runner.wait_seconds(0.1))
		waits.append(func(): await poked)
		var wait = _pick(waits)
		if _random.randf() < 0.2:
			await runner.wait_any([wait, _pick(waits)])
		else:
			await wait.call()


## Starts a source, and gives the ways to wait for it.
func _begin(runner, kind, drives):
	var made = cast.new_tween() if kind == "tween" else []
	var source = made[0] if made else cast.new_scene_timer() if kind == "scene_timer" else null
	if cast.nodes.has(kind):
		source = cast.living(kind)
	if source == null:
		return []
	if drives and kind != "tree":
		runner.drive(source)
	var waits = []
	match kind:
		"tween":
			waits = [_await.bind(source.finished), _await.bind(made[1].finished)]
			waits.append(runner.wait_tween.bind(source))
		"timer":
			source.one_shot = _random.randf() < 0.5
			source.start(_pick([0.01, 0.1]))
			waits = [_await.bind(source.timeout)]
		"scene_timer":
			waits = [_await.bind(source.timeout)]
		_:
			var clip = _pick([&"slide", &"slide", &"other", &"loop"])
			_play(kind, source, clip)
			waits = [_await.bind(source.animation_finished), _wait_for.bind(runner, kind, clip)]
	return waits + waits


func _play(kind, source, clip):
	_own_calls += 1
	if kind == "tree":
		source[&"parameters/playback"].start(clip)
	elif _own_calls > 1 or _is_in_step(kind):
		source.play.call_deferred(clip)
	else:
		source.play(clip)
		if kind == "player" and is_instance_valid(source) and _random.randf() < 0.4:
			source.queue(&"other")
	_own_calls -= 1


func _wait_for(runner, kind, clip):
	if cast.living(kind):
		await runner.wait_animation(cast.living(kind), clip)


func _await(awaited):
	if is_instance_id_valid(awaited.get_object_id()):
		await awaited


func _pick(choices):
	return choices[_random.randi() % choices.size()]
