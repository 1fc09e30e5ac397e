extends RefCounted
## Ours against GDScript's `await`, `godot::task` and the floor.

const Actor = preload("res://actor.gd")
const Stage = preload("res://stage.gd")

## How many coroutines there are, their owners, and the rounds for Rust and for GDScript.
const SETTINGS = [
	[200, 200, 45, 45],
	[10_000, 1, 11, 5],
	[10_000, 10_000, 11, 5],
	[100, 1, 9, 9],
	[100, 100, 9, 9],
]
## Frames in which everyone steps, of which the first and last are not timed.
const FRAMES = 18
const UNTIMED = 3
const TIMERS = 5

var _stage: Stage
var _count: int


func _init(stage: Stage) -> void:
	_stage = stage


func run() -> void:
	var works := {
		"rust_step": [_rust_step, "ours", "task", "floor"],
		"rust_start": [_rust_start, "ours", "task"],
		"rust_timers": [_rust_timers, "ours", "task"],
		"script_frames": [_script_frames, "wait", "taken", "plain"],
		"script_signal": [_script_signal, "ours", "plain"],
		"script_turns": [_script_turns, "ours", "plain"],
		"script_nested": [_script_nested, "ours", "plain"],
		"script_seconds": [_script_seconds, "ours", "plain"],
		"script_start": [_script_start, "ours", "plain"],
	}
	for setup: Array in SETTINGS:
		_count = setup[0]
		if not (_stage.counts([_count]) and _stage.wants_owners(setup[1])):
			continue
		for work: String in works.keys().filter(_stage.wants):
			await _stage.reset(setup[1])
			for _round in setup[2 if work.begins_with("rust") else 3]:
				for side: String in _stage.sides(works[work].slice(1)):
					await _stage.begin()
					_stage.report(work, side, _count, await works[work][0].call(side))
		if _count == 10_000 and (_stage.wants("rust_memory") or _stage.wants("rust_allocations")):
			await _rust_memory(setup[1])


## The cost of a step in a typical frame. Cheap frames are timed in batches.
func _per_step(start: Callable, each := Callable()) -> float:
	var batch := 1 if _count > 100 else 20
	var total := (FRAMES - 2 * UNTIMED) * batch + 2 * UNTIMED
	start.call(total)
	await _stage.typical_frame(UNTIMED, 1, each)
	var cost: float = await _stage.typical_frame(FRAMES - 2 * UNTIMED, batch, each)
	await _stage.typical_frame(UNTIMED + 2, 1, each)
	return cost / _count


func _rust_step(side: String) -> float:
	return await _per_step(func(frames): _stage.crowd.call("frames_" + side, _count, frames))


## The whole life of a coroutine that waits for one frame.
func _rust_start(side: String) -> float:
	var began := _stage.now()
	_stage.crowd.call("frames_" + side, _count, 1)
	var starting := _stage.now() - began
	return (starting + await _stage.cost_until(_count)) / _count


func _rust_timers(side: String) -> float:
	_stage.crowd.call("timers_" + side, _count, TIMERS)
	await _stage.frames(1)
	return await _stage.cost_until(_count * TIMERS) / (_count * TIMERS)


func _script_frames(side: String) -> float:
	var method := &"next_frames" if side == "wait" else &"process_frames"
	return await _per_step(func(frames): _stage.launch(_count, side != "plain", method, [frames]))


func _script_signal(side: String) -> float:
	var start := func(frames): _stage.launch(_count, side == "ours", &"pokes", [frames])
	return await _per_step(start, _stage.poke_all)


func _script_turns(side: String) -> float:
	var start := func(frames): _stage.launch(_count, side == "ours", &"pokes_and_prods", [frames])
	var turns: Array[Callable] = [_stage.poke_all, _stage.prod_all]
	var emit := func() -> void:
		turns[0].call()
		turns.reverse()
	return await _per_step(start, emit)


func _script_nested(side: String) -> float:
	var start := func(frames): _stage.launch(_count, side == "ours", &"nested_pokes", [frames])
	return await _per_step(start, _stage.poke_all)


## Short waits, since a long one would charge `create_timer` for its many frames. The two round
## differently, so this length takes six frames with both.
func _script_seconds(side: String) -> float:
	var method := &"our_seconds" if side == "ours" else &"engine_seconds"
	# Only whole waits are timed: from the first wake to the last but one.
	_stage.launch(_count, side == "ours", method, [TIMERS + 2, 0.095])
	await _stage.cost_until(_count)
	var cost: float = await _stage.cost_until(_count * (TIMERS + 1))
	await _stage.cost_until(_count * (TIMERS + 2))
	return cost / (_count * TIMERS)


func _script_start(side: String) -> float:
	var actors: Array[Actor] = []
	for index in _count:
		actors.append(_stage.owners[index % _stage.owners.size()])
	var runner := _stage.runner
	var began := _stage.now()
	if side == "ours":
		for actor in actors:
			runner.start(actor.one_poke)
	else:
		for actor in actors:
			actor.one_poke()
	var cost := _stage.now() - began
	_stage.poke_all()
	return cost / _count


func _rust_memory(owner_count: int) -> void:
	for side: String in _stage.sides(["frames", "timers"]):
		await _stage.reset(owner_count)
		await _stage.begin()
		var footprint: Vector2 = _stage.crowd.footprint(_count, side == "timers")
		_stage.report("rust_memory", side, _count, footprint.x, _count)
		_stage.report("rust_allocations", side, _count, footprint.y, _count)
