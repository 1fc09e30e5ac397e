extends Node
## Plays one generated cutscene. Whatever moves goes one pixel in a frame of its own time.

const Animations = preload("res://support/animations.gd")

const SECONDS = 0.5
const FRAMES = 30

## Each is `[label, the clock or null, a position or null]`.
var events = []
var handle: CoroutineHandle

var _runner
var _actors = {}
var _victims = {}
var _clock


## With `counts_frames`, a child times the events. That keeps a skip from jumping over frames.
func _init(runner, counts_frames):
	_runner = runner
	_clock = 0 if counts_frames else null


func begin(program, speed):
	handle = _runner.create(_main.bind(program))
	handle.drives_sources = true
	handle.speed_scale = speed
	handle.start()


## Where each actor has ended up, or null for one that is gone.
func world():
	var places = {}
	for id in _actors:
		places[id] = _actors[id].position.x if is_instance_valid(_actors[id]) else null
	return places


## For method keys.
func act(id, what):
	_note("%d %s" % [id, what], _actors[id].position.x)
	var victim = _victims.get(id)
	match what:
		"pause", "resume":
			victim.call(what)
		"stop_child":
			victim.stop()
		"free_child":
			victim.owner.free()
		"stop":
			_actors[id].get_child(0).stop(true)
		"free":
			_actors[id].free()


func _note(label, x = null):
	events.append([label, _clock, x])


func _main(program):
	if _clock != null:
		_runner.start_child(_count_frames)
	await _play(program)


func _count_frames():
	while true:
		await _runner.wait_next_frame()
		_clock += 1


func _play(block):
	for step in block:
		var value = await call("_" + step.kind, step, _actor(step))
		_note("%d %s %s" % [step.id, step.kind, value])


func _actor(step):
	if not _actors.has(step.id):
		_actors[step.id] = Node2D.new()
		add_child(_actors[step.id])
	return _actors[step.id]


func _child(step, _actor_of_step):
	_runner.start_child(_play.bind(step.block))


func _race(step, _actor_of_step):
	return (await _runner.wait_any(step.blocks.map(func(block): return _play.bind(block)))).index


func _driven(step, actor):
	var on_end = func(_name = null): _note("%d ends" % step.id, actor.position.x)
	match step.source:
		"tween":
			_runner.drive(_new_tween(step, actor)).finished.connect(on_end)
		"clip":
			_runner.drive(_new_player(step.slots, actor)).animation_finished.connect(on_end)
		"timer_node":
			_runner.drive(_new_timer(step, actor)).timeout.connect(on_end)


func _seconds(step, _actor_of_step):
	await _runner.wait_seconds(step.slots * SECONDS)


func _frames(step, actor):
	while actor.position.x < step.slots * FRAMES - 0.01:
		var delta = await _runner.wait_next_frame()
		actor.position.x += delta * 60.0


func _move(step, actor):
	return await _runner.move_to(actor, Vector2(step.slots * FRAMES, 0), step.slots * SECONDS)


func _tween(step, actor):
	var tween = _new_tween(step, actor)
	if step.variant == 0:
		return await _runner.wait_tween(tween)
	await (_runner.drive(tween) if step.variant == 1 else tween).finished


func _subtween(step, actor):
	var tween = actor.create_tween()
	tween.tween_subtween(_new_tween(step, actor))
	return await _runner.wait_tween(tween)


func _timer(step, _actor_of_step):
	await get_tree().create_timer(step.slots * SECONDS).timeout


func _timer_node(step, actor):
	await _runner.drive(_new_timer(step, actor)).timeout


func _sprite(step, actor):
	var sprite = Animations.sprite()
	actor.add_child(sprite)
	sprite.speed_scale = 1.0 / step.slots
	sprite.play(&"slide")
	if step.variant == 0:
		return await _runner.wait_animation(sprite, &"slide")
	await sprite.animation_finished


func _clip(step, actor):
	var player = _runner.drive(_new_player(step.slots + (2 if step.ending else 0), actor))
	for index in step.keys.size():
		_add_key(player, step, step.keys[index], step.acts[index])
	if step.ending:
		_add_key(player, step, step.slots, step.ending)
	if step.victim:
		_victims[step.id] = _runner.start_child(_play.bind([step.victim]))
		_victims[step.id].owner = _actor(step.victim)
	if step.ending or step.variant == 0:
		return await _runner.wait_animation(player, &"slide")
	return await player.animation_finished


func _add_key(player, step, slot, what):
	Animations.add_key(player, &"slide", slot * SECONDS, "..", &"act", [step.id, what])


func _new_tween(step, actor):
	var tween = actor.create_tween()
	tween.tween_property(actor, ^"position:x", step.slots * FRAMES, step.slots * SECONDS)
	return tween


func _new_timer(step, actor):
	var timer = Timer.new()
	timer.one_shot = true
	actor.add_child(timer)
	timer.start(step.slots * SECONDS)
	return timer


func _new_player(slots, actor):
	var player = Animations.player_for(actor)
	var animation = player.get_animation(&"slide")
	animation.length = slots * SECONDS
	animation.track_set_key_time(0, 1, animation.length)
	animation.track_set_key_value(0, 1, Vector2(slots * FRAMES, 0))
	player.play(&"slide")
	return player
