extends RefCounted
## What a frame costs while coroutines sleep, and while a runner has none.

const Actor = preload("res://actor.gd")
const Stage = preload("res://stage.gd")

const COUNT = 100_000
const ROUNDS = 3
const ASLEEP = {
	"script_asleep": ["script_time", "script_signal", "plain"],
	"rust_asleep": ["rust_time", "rust_signal", "plain"],
}
const RUNNERS = 100
const BUSY_RUNNERS = 1000
## Longer than the measurement; a larger time scale then wakes everyone.
const SECONDS = 100.0

var _stage: Stage


func _init(stage: Stage) -> void:
	_stage = stage


func run() -> void:
	for work: String in ASLEEP.keys().filter(_stage.wants):
		for owner_count: int in [1, COUNT].filter(_stage.wants_owners):
			await _stage.reset(owner_count)
			for _round in ROUNDS:
				for side: String in _stage.sides(ASLEEP[work]):
					await _asleep(work, side)
	var works := {"idle": _idle, "runners": _runners}
	for work: String in works.keys().filter(_stage.wants):
		await _stage.reset(1)
		for _round in 15:
			for side: String in _stage.sides(["ours", "plain"]):
				await works[work].call(side)


func _asleep(work: String, side: String) -> void:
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
	var cost: float = await _stage.typical_frame(21)
	Engine.time_scale = SECONDS * 60.0
	_stage.poke_all()
	await _stage.cost_until(COUNT)
	Engine.time_scale = 1.0
	_stage.report(work, side, COUNT, cost)


func _idle(side: String) -> void:
	await _stage.begin()
	var holder := Node.new()
	for _index in RUNNERS:
		holder.add_child(CoroutineRunner.new() if side == "ours" else IdleNode.new())
	_stage.add_child(holder)
	await _stage.frames(3)
	_stage.report("idle", side, 1, await _stage.typical_frame(21, 5) / RUNNERS)
	holder.free()


## Many runners with one sleeper each, per runner and frame.
func _runners(side: String) -> void:
	await _stage.begin()
	var holder := Node.new()
	_stage.add_child(holder)
	for _index in BUSY_RUNNERS:
		holder.add_child(CoroutineRunner.new() if side == "ours" else IdleNode.new())
	var runners := holder.get_children().filter(func(node: Node): return node is CoroutineRunner)
	for runner: CoroutineRunner in runners:
		runner.start(func() -> void: await runner.wait_seconds(SECONDS))
	await _stage.frames(3)
	var cost: float = await _stage.typical_frame(21)
	var working := holder.get_child_count() - runners.size()
	for runner: CoroutineRunner in runners:
		working += runner.get_count()
	_stage.report("runners", side, BUSY_RUNNERS, cost / BUSY_RUNNERS, working)
	holder.free()


## The yardstick for a runner.
class IdleNode:
	extends Node

	func _process(_delta: float) -> void:
		pass

	func _physics_process(_delta: float) -> void:
		pass
