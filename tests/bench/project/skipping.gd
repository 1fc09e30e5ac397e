extends RefCounted
## A fast-forward against watching, and the pause of a source that many coroutines await.

const Stage = preload("res://stage.gd")

const BALLS = 20

var _stage: Stage
var _seconds := 0


func _init(stage: Stage) -> void:
	_stage = stage


func run() -> void:
	if _stage.wants("fast_forward_real_time"):
		for _round in 3:
			await _play("plain", 1)
			await _play("ours", 60)
	if _stage.wants("shared_source"):
		for _round in 15:
			for count: int in _stage.counts([50, 500]):
				await _pause_awaiters("driven", count)
				await _pause_awaiters("awaited", count)


## The figure is per second of the game.
func _play(side: String, seconds: int) -> void:
	await _stage.reset(1)
	var world := _make_world()
	var timer := Timer.new()
	timer.autostart = true
	world.add_child(timer)
	_seconds = 0
	var began := _stage.now()
	_stage.owners[0].add_child(world)
	var play := _stage.runner.start(_count_seconds.bind(timer, seconds))
	if side == "ours":
		_stage.runner.fast_forward(play)
	await play.join()
	_stage.report(
		"fast_forward_real_time", side, seconds, (_stage.now() - began) / seconds, _seconds
	)


func _count_seconds(timer: Timer, seconds: int) -> void:
	while _seconds < seconds:
		await timer.timeout
		_seconds += 1


## Balls that bounce on a floor, and a tween that nobody awaits.
func _make_world() -> Node2D:
	var world := Node2D.new()
	world.add_child(_body(StaticBody2D.new(), WorldBoundaryShape2D.new(), Vector2(0, 300)))
	for index in BALLS:
		var ball := RigidBody2D.new()
		ball.can_sleep = false
		ball.physics_material_override = PhysicsMaterial.new()
		ball.physics_material_override.bounce = 0.9
		world.add_child(_body(ball, CircleShape2D.new(), Vector2(40 * index, 10 * index)))
	var tween := _stage.create_tween().bind_node(world).set_loops()
	tween.tween_property(world, ^"modulate:a", 0.0, 1.0).from(1.0)
	return world


func _body(body: Node2D, shape: Shape2D, position: Vector2) -> Node2D:
	var collider := CollisionShape2D.new()
	collider.shape = shape
	body.add_child(collider)
	body.position = position
	return body


## The figure is per awaiter: the pause, two frames in it, and the resume. A timer that several
## await stands only if one of them drives it.
func _pause_awaiters(side: String, count: int) -> void:
	await _stage.reset(1)
	var runner := _stage.runner
	runner.drives_sources = true
	var timer := _stage.get_tree().create_timer(1000.0)
	for index in count:
		runner.start(_await_timer.bind(timer, side == "driven" and index == 0))
	await _stage.begin()
	var left := timer.time_left
	var began := _stage.now()
	runner.paused = true
	await _stage.frames(2)
	runner.paused = false
	var cost := _stage.now() - began - 2.0 * _stage.empty_frame
	var has_stood := left - timer.time_left < 0.02
	var paused := runner.stop_all() if has_stood == (side == "driven") else 0
	_stage.report("shared_source", side, count, cost / count, paused)
	timer.time_left = 0.0


func _await_timer(timer: SceneTreeTimer, drives: bool) -> void:
	if drives:
		_stage.runner.drive(timer)
	await timer.timeout
