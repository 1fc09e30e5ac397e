extends RefCounted
## A whole frame of a crowd of enemies. Their code is the same on both sides, but for its start.

const Enemy = preload("res://enemy.gd")
const Stage = preload("res://stage.gd")

const COUNT = 200
const ROUNDS = 31
## An enemy goes through all of its states in at most this many frames.
const CYCLE = 90
const FRAMES = 240

var _stage: Stage


func _init(stage: Stage) -> void:
	_stage = stage


func run() -> void:
	if _stage.wants("enemies"):
		await _stage.reset(0)
		for _round in ROUNDS:
			for side: String in _stage.sides(["ours", "plain"]):
				await _fight(side)


func _fight(side: String) -> void:
	await _stage.begin()
	var field := Node.new()
	_stage.add_child(field)
	for number in COUNT:
		var enemy := Enemy.new()
		enemy.number = number
		field.add_child(enemy)
		if side == "ours":
			_stage.runner.start(enemy.brain)
		else:
			enemy.brain()
	await _stage.frames(CYCLE)
	var cost: float = await _stage.typical_frame(1, FRAMES)
	_stage.report("enemies", side, COUNT, cost)
	# The engine would leak the timers of functions that are freed as they wait.
	for enemy: Enemy in field.get_children():
		enemy.fighting = false
	while field.get_child_count() > 0:
		await _stage.ticked
	field.free()
