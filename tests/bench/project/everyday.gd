extends RefCounted
## What a game does around its coroutines: making and freeing owners, and giving them children.

const Stage = preload("res://stage.gd")

const ROUNDS = 15
const BULLETS = 2000
const BULLETS_PER_FRAME = 50
## Six frames. A longer one would charge `create_timer` for timers that outlive their node.
const SECONDS = 0.095
const CHILDREN = 3000

var _stage: Stage


func _init(stage: Stage) -> void:
	_stage = stage


func run() -> void:
	var works := {"new_owner": _new_owner, "owner_children": _owner_children}
	for work: String in works.keys().filter(_stage.wants):
		await _stage.reset(1)
		for _round in ROUNDS:
			for side: String in _stage.sides(["ours", "plain"]):
				await _stage.begin()
				await works[work].call(side)


## The whole life of a node that is freed two frames into a timed wait.
func _new_owner(side: String) -> void:
	var runner := _stage.runner
	var waves: Array[Array] = [[], []]
	var made := 0
	var frames := 0
	# The last frames let the peer's timers run out.
	var lingering := 8
	Bullet.launched = 0
	var began := _stage.now()
	while lingering > 0:
		for bullet: Bullet in waves.pop_front():
			bullet.free()
		var wave := []
		for _index in mini(BULLETS_PER_FRAME, BULLETS - made):
			var bullet := Bullet.new()
			_stage.owners[0].add_child(bullet)
			if side == "ours":
				runner.start(bullet.fly_ours.bind(runner))
			else:
				bullet.fly_plain()
			wave.append(bullet)
		waves.append(wave)
		made += wave.size()
		lingering -= int(wave.is_empty())
		await _stage.ticked
		frames += 1
	var cost := _stage.now() - began - frames * _stage.empty_frame
	_stage.report("new_owner", side, BULLETS, cost / BULLETS, Bullet.launched - runner.get_count())


func _owner_children(side: String) -> void:
	var parent := Bullet.new()
	_stage.add_child(parent)
	if side == "ours":
		_stage.runner.start(parent.fly_ours.bind(_stage.runner))
	var found := 0
	var began := _stage.now()
	for index in CHILDREN:
		var child := Node.new()
		parent.add_child(child)
		found += int(parent.get_child(index) == child)
	_stage.report("owner_children", side, CHILDREN, (_stage.now() - began) / CHILDREN, found)
	parent.free()


class Bullet:
	extends Node2D

	static var launched := 0

	func fly_ours(runner: CoroutineRunner) -> void:
		launched += 1
		await runner.wait_seconds(SECONDS)

	func fly_plain() -> void:
		launched += 1
		# In one statement, the timer would be on the stack that the engine leaks at the free.
		var timeout := get_tree().create_timer(SECONDS).timeout
		await timeout
