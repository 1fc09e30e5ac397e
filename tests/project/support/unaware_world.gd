extends Node2D
## A scene that knows nothing of the runner. Every three seconds a clip starts another, a Timer
## fires three times, and a sliding ball crosses an area, which sets off a hit-stop.

signal finished

var seconds = 3
var events = []
## The time that `_process` has had, and the time that physics has had, at each event.
var clocks = []
## The time scales that the hit-stop has found.
var scales = []
## In an engine without physics, the script moves it.
var ball
var tick_lengths = {}
var shortest_delta = INF
var longest_delta = 0.0

var _clock = Vector2.ZERO
var _has_physics = ClassDB.class_exists(&"RigidBody2D")


func _ready():
	if _has_physics:
		_add_physics()
	else:
		ball = Node2D.new()
		add_child(ball)
	_add_clips()
	var timer = Timer.new()
	timer.autostart = true
	timer.timeout.connect(_count_second)
	add_child(timer)


func _process(delta):
	_clock.x += delta
	shortest_delta = minf(shortest_delta, delta)
	longest_delta = maxf(longest_delta, delta)


func _physics_process(delta):
	_clock.y += delta
	tick_lengths[roundi(1.0 / delta)] = true
	if not _has_physics:
		ball.position.x += 100.0 * delta
		if ball.position.x >= 150.0 + 300.0 * scales.size():
			_hit_stop(ball)


func record(event):
	if seconds > 0:
		events.append(event)
		clocks.append(_clock)


func _count_second():
	record("second")
	seconds -= 1
	if seconds == 0:
		finished.emit()


func _hit_stop(body):
	if body != ball:
		return
	record("hit")
	var before = Engine.time_scale
	scales.append(before)
	Engine.time_scale = 0.05
	# Godot would leak the timer of an `await` if the scene were freed meanwhile.
	get_tree().create_timer(0.1, true, false, true).timeout.connect(_recover.bind(before))


func _recover(before):
	Engine.time_scale = before
	record("recovered")


func _add_physics():
	ball = _place(&"RigidBody2D", &"CircleShape2D", Vector2(0, -100))
	ball.linear_damp_mode = ball.DAMP_MODE_REPLACE
	ball.linear_velocity = Vector2(100, 0)
	ball.physics_material_override = ClassDB.instantiate(&"PhysicsMaterial")
	ball.physics_material_override.bounce = 0.5
	ball.physics_material_override.friction = 0.0
	_place(&"StaticBody2D", &"WorldBoundaryShape2D", Vector2.ZERO)
	for x in range(170, 100 * seconds, 300):
		_place(&"Area2D", &"RectangleShape2D", Vector2(x, -10)).body_entered.connect(_hit_stop)


func _place(type, shape, where):
	var body = ClassDB.instantiate(type)
	var collider = ClassDB.instantiate(&"CollisionShape2D")
	collider.shape = ClassDB.instantiate(shape)
	body.add_child(collider)
	body.position = where
	add_child(body)
	return body


func _add_clips():
	var inner = Animation.new()
	inner.add_track(Animation.TYPE_METHOD)
	inner.track_set_path(0, ^".")
	inner.track_insert_key(0, 0.1, {"method": &"record", "args": ["key"]})
	_add_player("Inner", inner)
	var outer = Animation.new()
	outer.length = 3.0
	outer.loop_mode = Animation.LOOP_LINEAR
	outer.add_track(Animation.TYPE_ANIMATION)
	outer.track_set_path(0, ^"Inner")
	outer.animation_track_insert_key(0, 0.3, &"clip")
	_add_player("Outer", outer).play(&"clip")


func _add_player(player_name, clip):
	var library = AnimationLibrary.new()
	library.add_animation(&"clip", clip)
	var player = AnimationPlayer.new()
	player.name = player_name
	player.add_animation_library(&"", library)
	add_child(player)
	return player
