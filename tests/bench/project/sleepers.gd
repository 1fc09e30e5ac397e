extends RefCounted
## What a frame costs while coroutines sleep, and while a runner has none.

const Actor = preload("res://actor.gd")
const Stage = preload("res://stage.gd")

const COUNT = 100_000
const ROUNDS = 3
const RUNNERS = 100
## Longer than the measurement; a larger time scale then wakes everyone.
const SECONDS = 100.0

var _stage: Stage


func _init(stage: Stage) -> void:
	_stage = stage


func run() -> void:
	if _stage.wants("asleep"):
		for owner_count: int in [1, COUNT]:
			await _stage.reset(owner_count)
			for _round in ROUNDS:
				for side: String in [
					"script_time", "script_signal", "rust_time", "rust_signal", "plain"
				]:
					await _asleep(side)
	if _stage.wants("idle"):
		await _stage.reset(1)
		for _round in 15:
			await _idle("ours")
			await _idle("plain")


func _asleep(side: String) -> void:
	await _stage.begin()
	match side:
		"script_time":
			_stage.launch(COUNT, true, &"our_seconds", [1, SECONDS])
		"script_signal":
			_stage.launch(COUNT, true, &"pokes", [1])
		"rust_time":
			_stage.crowd.sleep_on_time(COUNT, SECONDS)
		"rust_signal":
			_stage.crowd.sleep_on_signal(COUNT, &"poked")
		"plain":
			_stage.launch(COUNT, false, &"engine_seconds", [1, SECONDS])
	await _stage.frames(5)
	var cost: float = await _stage.typical_frame(51)
	Engine.time_scale = SECONDS * 60.0
	_stage.poke_all()
	await _stage.cost_until(COUNT)
	Engine.time_scale = 1.0
	_stage.report("asleep", side, COUNT, cost)


func _idle(side: String) -> void:
	await _stage.begin()
	var holder := Node.new()
	for _index in RUNNERS:
		holder.add_child(CoroutineRunner.new() if side == "ours" else IdleNode.new())
	_stage.add_child(holder)
	await _stage.frames(3)
	_stage.report("idle", side, 1, await _stage.typical_frame(21, 5) / RUNNERS)
	holder.free()


## The yardstick for an idle runner.
class IdleNode:
	extends Node

	func _process(_delta: float) -> void:
		pass

	func _physics_process(_delta: float) -> void:
		pass
