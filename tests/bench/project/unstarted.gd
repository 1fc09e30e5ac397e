extends RefCounted
## Awaits that no runner has started, with `pauses_awaits` against without it.

const Enemies = preload("res://enemies.gd")
const Enemy = preload("res://enemy.gd")
const Prop = preload("res://prop.gd")
const Stage = preload("res://stage.gd")

const WORKS = ["unstarted_enemies", "unstarted_level", "unstarted_crowd"]
const ROUNDS = 15
const LEVEL = 2000
const AWAITING = 20

var _stage: Stage


func _init(stage: Stage) -> void:
	_stage = stage


func run() -> void:
	if not WORKS.any(_stage.wants):
		return
	await _stage.reset(1)
	for _round in ROUNDS:
		for side: String in _stage.sides(["ours", "plain"]):
			if _stage.wants("unstarted_enemies"):
				await _fight(side)
			if _stage.wants("unstarted_level"):
				await _load(side)
	if _stage.wants("unstarted_crowd"):
		for _round in 5:
			for count: int in _stage.counts([1000, 10_000]):
				await _pause_and_stop(count)


## Both sides have the runner, so that they differ in the switch alone.
func _field(side: String) -> Node:
	var field := Node.new()
	var runner := CoroutineRunner.new()
	runner.pauses_awaits = side == "ours"
	field.add_child(runner)
	return field


func _add_enemies(side: String, count: int) -> Node:
	var field := _field(side)
	_stage.add_child(field)
	for number in count:
		var enemy := Enemy.new()
		enemy.number = number
		field.add_child(enemy)
		enemy.brain()
	return field


func _fight(side: String) -> void:
	await _stage.begin()
	var field := _add_enemies(side, Enemies.COUNT)
	await _stage.frames(Enemies.CYCLE)
	var cost: float = await _stage.typical_frame(1, Enemies.FRAMES)
	_stage.report("unstarted_enemies", side, Enemies.COUNT, cost)
	_stage.runner.stop_awaits(field)
	field.free()


func _load(side: String) -> void:
	var level := _field(side)
	for number in LEVEL:
		level.add_child(Enemy.new() if number < AWAITING else Prop.new())
	for child in level.get_children():
		child.owner = level
	var scene := PackedScene.new()
	scene.pack(level)
	level.free()
	await _stage.begin()
	var began := _stage.now()
	level = scene.instantiate()
	_stage.add_child(level)
	for number in AWAITING:
		level.get_child(1 + number).brain()
	_stage.report("unstarted_level", side, LEVEL, _stage.now() - began, level.get_child_count() - 1)
	_stage.runner.stop_awaits(level)
	level.free()
	# The tree's next new node takes the switch's connection away, for the other side's turn.
	await _stage.reset(1)


## Each enemy is two functions deep, and the figures are per function.
func _pause_and_stop(count: int) -> void:
	@warning_ignore("integer_division")
	var field := _add_enemies("ours", count / 2)
	await _stage.frames(20)
	var works := {
		"pause": _stage.get_tree().set_pause.bind(true),
		"unpause": _stage.get_tree().set_pause.bind(false),
		"stop": _stage.runner.stop_awaits.bind(field),
	}
	var is_enemys := func(function: Dictionary) -> bool: return function.object is Enemy
	var functions := _stage.runner.get_awaits().filter(is_enemys).size()
	for side: String in works:
		var began := _stage.now()
		works[side].call()
		_stage.report("unstarted_crowd", side, count, (_stage.now() - began) / count, functions)
	field.free()
