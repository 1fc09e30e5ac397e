extends "res://support/coroutine_case.gd"
## Random programs stop, pause, scale, skip and free from inside every callback of every source.
## Options: `--programs=N`, `--seed=N`. Program i has the seed `seed + i`, and can be run alone.
##
## A program must not crash, log an engine error, or have an animation moved from inside a callback.
## Afterwards, each of its sources has to play at its own speed again.

const Options = preload("res://harness/options.gd")
const Cast = preload("res://solo/source_callbacks/cast.gd")
const Program = preload("res://solo/source_callbacks/program.gd")

const BATCH = 50
const FRAMES = 120
## A run of this many programs has to have tried each action inside each callback.
const FULL_RUN = 200
## The programs make these mistakes on purpose.
const WARNINGS = ["its await can never resume", "A skip has to wait for", "is already over"]


func test_any_action_inside_any_callback_is_safe():
	WARNINGS.map(allow_errors)
	var count = Options.number("programs", FULL_RUN)
	var first_seed = Options.number("seed", 1)
	var tried = {}
	frame_limit = (count + 1) * 2 * FRAMES
	for first in range(first_seed, first_seed + count, BATCH):
		await _play(range(first, mini(first + BATCH, first_seed + count)), tried)
	var actions = tried.values().reduce(func(sum, it): return sum + it, 0)
	print("source_callbacks: %d programs from seed %d, %d actions" % [count, first_seed, actions])
	for callback in Cast.callbacks() if count >= FULL_RUN else []:
		for action in Program.ACTIONS:
			check(tried.has([callback, action]), "%s was never tried in %s" % [action, callback])


func _play(seeds, tried):
	var programs = seeds.map(func(it): return add(Program.new(it, tried)))
	await frames(FRAMES)
	programs.map(func(it): it.end())
	await frames(2)
	programs.map(func(it): it.cast.replay())
	await frames(Cast.REPLAY_FRAMES)
	for index in seeds.size():
		var faults = programs[index].faults + programs[index].cast.faults_of_replay()
		check_eq(faults, [], "seed %d" % seeds[index])
		programs[index].free()
