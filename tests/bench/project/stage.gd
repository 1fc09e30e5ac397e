extends "res://choice.gd"
## What all benchmarks share: owners, clocks and reporting. Times are in nanoseconds.

signal ticked

const Actor = preload("res://actor.gd")

var runner: CoroutineRunner
## The RustCrowd. Only the game for the Rust rows has one; the other has the addon.
var crowd: Node
## One for all coroutines, or one each.
var owners: Array[Node] = []
## What a frame costs with nothing to do; it is taken off every frame that is timed.
var empty_frame := 0.0

var _holder: Node


func _ready() -> void:
	process_priority = 1000
	if ClassDB.class_exists(&"RustCrowd"):
		crowd = ClassDB.instantiate(&"RustCrowd")
		add_child(crowd)


func _process(_delta: float) -> void:
	ticked.emit()


## Makes new owners and a new runner, so that no benchmark inherits another's.
func reset(owner_count: int) -> void:
	if _holder:
		_holder.free()
	_holder = Node.new()
	runner = CoroutineRunner.new()
	_holder.add_child(runner)
	owners.clear()
	for _index in owner_count:
		var actor := Actor.new()
		actor.runner = runner
		_holder.add_child(actor)
		owners.append(actor)
	add_child(_holder)
	await frames(2)


## Comes before each measurement.
func begin() -> void:
	Actor.steps = 0
	if crowd:
		crowd.prepare(runner, owners)
	await frames(3)
	empty_frame = 0.0
	empty_frame = await typical_frame(51)


func steps() -> int:
	return Actor.steps + (crowd.get_steps() if crowd else 0)


func now() -> float:
	return Time.get_ticks_usec() * 1000.0


func frames(count: int) -> void:
	for _frame in count:
		await ticked


## The median cost of a frame. The clock has whole microseconds, so cheap frames need `batch`.
func typical_frame(count: int, batch := 1, each := Callable()) -> float:
	var costs: Array[float] = []
	for _sample in count:
		var began := now()
		for _frame in batch:
			if each:
				each.call()
			await ticked
		costs.append((now() - began) / batch)
	costs.sort()
	return costs[count >> 1] - empty_frame


## The cost of all frames until `total` steps have been taken.
func cost_until(total: int) -> float:
	var began := now()
	var count := 0
	while steps() < total and count < 10_000:
		await ticked
		count += 1
	return now() - began - count * empty_frame


## Calls `method` on the owners in turn, through the runner or directly.
func launch(count: int, ours: bool, method: StringName, arguments: Array) -> void:
	for index in count:
		var body := Callable(owners[index % owners.size()], method).bindv(arguments)
		if ours:
			runner.start(body)
		else:
			body.call()


func poke_all() -> void:
	for actor: Actor in owners:
		actor.poked.emit()


func prod_all() -> void:
	for actor: Actor in owners:
		actor.prodded.emit()


func report(work: String, side: String, count: int, value: float, step_count := steps()) -> void:
	var sample := {
		"work": work,
		"side": side,
		"count": count,
		"shared": owners.size() == 1,
		"value": value,
		"steps": step_count,
	}
	print("@bench ", JSON.stringify(sample))
