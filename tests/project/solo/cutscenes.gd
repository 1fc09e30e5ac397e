extends "res://support/coroutine_case.gd"
## Random cutscenes end as when watched, whether they are paused, scaled or skipped.
## Options: `--programs=N`, `--seed=N`. Program i has the seed `seed + i`, and can be run alone.

const Options = preload("res://harness/options.gd")
const Generator = preload("res://solo/cutscenes/generator.gd")
const Stage = preload("res://solo/cutscenes/stage.gd")

const BATCH = 100
const LENGTH = Generator.SLOTS * Stage.FRAMES
const MAX_FRAMES = 2 * LENGTH + 200
const MAX_FAILURES = 5
## By how many frames of its own time a thing may be early or late. A pause can cost one frame, and
## at another speed each wait is rounded to other frames.
const SLACK = {"paused": 4, "scaled": 12, "skipped": 2}

var _events = 0


func test_generated_cutscenes_end_as_when_watched():
	var count = Options.number("programs", 200)
	var first_seed = Options.number("seed", 1)
	frame_limit = (count + 1) * MAX_FRAMES
	for first in range(first_seed, first_seed + count, BATCH):
		await _play(range(first, mini(first + BATCH, first_seed + count)))
		if failures.size() >= MAX_FAILURES:
			return
	print("cutscenes: %d programs from seed %d, %d events" % [count, first_seed, _events])
	check(_events > count * 10, "the programs hardly ran")


func _play(seeds):
	var plan = {}
	var casts = seeds.map(_begin.bind(plan))
	for frame in MAX_FRAMES:
		await frames(1)
		plan.get(frame, []).map(func(action): action.call())
	for index in seeds.size():
		for way in SLACK:
			var difference = _difference(casts[index].watched, casts[index][way], way)
			check(difference.is_empty(), "seed %d, %s: %s" % [seeds[index], way, difference])
		_events += casts[index].watched.events.size()
		casts[index].values().map(func(stage): stage.free())
	check_eq(runner.get_count(), 0, "coroutines left")


## Starts a program in each way, and adds what is to be done in later frames to `plan`.
func _begin(program_seed, plan):
	var program = Generator.new(program_seed).program()
	var random = RandomNumberGenerator.new()
	random.seed = program_seed
	var cast = {}
	for way in ["watched"] + SLACK.keys():
		cast[way] = add(Stage.new(runner, program_seed % 2 == 0))
		cast[way].begin(program, [0.5, 1.5, 2.0][random.randi() % 3] if way == "scaled" else 1.0)
	var frame = 0
	for pause in 3:
		frame += random.randi_range(1, 200)
		plan.get_or_add(frame, []).append(cast.paused.handle.pause)
		frame += random.randi_range(1, 100)
		plan.get_or_add(frame, []).append(cast.paused.handle.resume)
	frame = random.randi() % LENGTH
	plan.get_or_add(frame, []).append(_skip.bind(cast.skipped.handle, program_seed))
	return cast


func _skip(handle, program_seed):
	var began = now()
	handle.skip()
	await handle.join()
	check_eq(now(), began, "seed %d: the frame in which the skip ended" % program_seed)


## Empty if there is none.
func _difference(watched, other, way):
	var labels = [watched, other].map(func(it): return it.events.map(func(event): return event[0]))
	if labels[0] != labels[1] or other.handle.state != CoroutineHandle.STATE_COMPLETED:
		return "expected %s, got %s" % labels
	for index in watched.events.size():
		var pair = [watched.events[index], other.events[index]]
		# At another speed, the clock counts other frames.
		for column in [2] if way == "scaled" else [1, 2]:
			if not _is_near(pair[0][column], pair[1][column], way):
				return "expected %s, got %s" % pair
	var worlds = [watched.world(), other.world()]
	for id in worlds[0]:
		if not _is_near(worlds[0][id], worlds[1].get(id), way):
			return "expected the world %s, got %s" % worlds
	return ""


func _is_near(a, b, way):
	return a == b if a == null or b == null else absf(a - b) <= SLACK[way] + 0.01
