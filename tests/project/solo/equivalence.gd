extends "res://support/coroutine_case.gd"
## Random programs of plain `await` give the same trace with the runner as without it.
## Options: `--programs=N`, `--seed=N`. Program i has the seed `seed + i`, and can be run alone.
##
## The traces must be equal entry for entry. The two documented differences are not filtered out:
## the run without the runner acts them out, in `equivalence/task.gd`.

const Options = preload("res://harness/options.gd")
const Scripts = preload("res://support/scripts.gd")
const Generator = preload("res://solo/equivalence/generator.gd")
const Stage = preload("res://solo/equivalence/stage.gd")

const MAX_FRAMES = 2000
const MAX_FAILURES = 5
const CONTEXT = 4


func test_generated_programs_give_the_same_trace_with_and_without_the_runner():
	await _compare(Options.number("programs", 200), false)


## The plain run's timers are made to stand in a pause, as those of coroutines do by themselves.
func test_they_do_so_across_pauses_of_the_game_too():
	await _compare(Options.number("programs", 100), true)


func _compare(count, has_pauses):
	check(runner.drives_sources)
	var first_seed = Options.number("seed", 1)
	frame_limit = (count + 1) * 2 * MAX_FRAMES
	var entries = 0
	for program_seed in range(first_seed, first_seed + count):
		var source = Generator.new(program_seed).program()
		var script = Scripts.compile(source)
		var expected = await _play(program_seed, script, null, has_pauses)
		var actual = await _play(program_seed, script, runner, has_pauses)
		entries += expected.size()
		var same = actual == expected
		if not same and failures.is_empty():
			print("equivalence: the program of seed %d\n%s" % [program_seed, source])
		check(same, "" if same else "seed %d: %s" % [program_seed, _difference(actual, expected)])
		check_eq(runner.get_count(), 0, "seed %d: coroutines left" % program_seed)
		if failures.size() >= MAX_FAILURES:
			return
	print("equivalence: %d programs from seed %d, %d entries" % [count, first_seed, entries])
	check(entries > count * 10, "the programs hardly ran")


## Returns the trace. With a null `host`, the program runs without a runner.
func _play(program_seed, script, host, has_pauses):
	var stage = add(Stage.new(host, has_pauses))
	var random = RandomNumberGenerator.new()
	random.seed = program_seed
	var program = script.Program.new()
	stage.add_child(program)
	program.main(stage.plain_task())
	while stage.pending > 0 and stage.frame() < MAX_FRAMES:
		if has_pauses and random.randf() < 0.3:
			get_tree().paused = true
			await frames(random.randi_range(1, 4))
			get_tree().paused = false
		await frames(1)
		stage.beat()
	check_eq(stage.pending, 0, "seed %d: functions that never returned" % program_seed)
	await frames(1)
	var entries = stage.trace.duplicate()
	stage.free()
	return entries


func _difference(actual, expected):
	var index = 0
	while index < mini(actual.size(), expected.size()) and actual[index] == expected[index]:
		index += 1
	var end = index + CONTEXT
	var before = expected.slice(maxi(0, index - CONTEXT), index)
	var parts = [before, expected.slice(index, end), actual.slice(index, end)]
	return "after %s, expected %s, got %s" % parts
