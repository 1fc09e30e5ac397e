extends "res://support/coroutine_case.gd"

const Lines = preload("res://support/lines.gd")


func test_a_runner_without_coroutines():
	check_eq(Lines.of_dump(runner), "0 coroutines\n")


func test_it_has_the_tree_with_states_waits_and_stacks():
	name = "Case"
	var parent = runner.start(_parent)
	parent.pause()
	var expected = [
		"2 coroutines",
		"- _parent #%d of Case: Paused" % parent.id,
		"  waits for signal never of Case",
		"  in _parent (%s)" % Lines.place(self, "parent"),
		"    - _child #%d of Case: Held" % runner.get_coroutines()[1].id,
		'      held because the parent "_parent" is paused',
		"      waits for frames (5 left)",
		"      in _child (%s)" % Lines.place(self, "child"),
	]
	var shown = func(line): return OS.is_debug_build() or not " in _" in line
	check_eq(_lines(), expected.filter(shown))


func test_it_has_each_item_of_a_race():
	if skip_in_release():
		return
	name = "Case"
	var other = runner.start(wait_forever)
	var race = func():
		var nested = runner.wait_all([1, runner.wait_frames(7), runner.wait_signal(never)])
		await runner.wait_any([pinged, runner.wait_seconds(2.5), other, nested])
	runner.start(race)
	var dump = runner.dump()
	check_contains(dump, "  waits for any of 4 items\n    [0] signal pinged of Case\n")
	check_contains(dump, "    [1] 2.5 seconds\n")
	check_contains(dump, "      joins wait_forever #%d (res://" % other.id)
	check_contains(dump, "    [3] all of 3 items\n      [1] 7 frames\n      [2] signal never")


func test_a_hundred_thousand_equal_ones_are_a_few_lines():
	if skip_when_emulated():
		return
	var owners = range(10).map(func(_index): return add(Actor.new(self)))
	for index in 100_000:
		runner.start(owners[index % 10].sleep.bind(100.0 + index))
	runner.start(wait_forever)
	check(_lines().size() <= 7, runner.dump().left(500))
	check_contains(runner.dump(), ", and 99999 alike: Running")
	check_contains(runner.dump(), "- wait_forever")


func test_the_children_of_equal_ones_are_counted_together():
	for _index in 3:
		runner.start(_parent)
	check_eq(runner.dump().count(", and 2 alike"), 2)


func test_ones_that_differ_in_state_or_line_are_not():
	var first = runner.start(_twice)
	pinged.emit(0)
	runner.start(_twice)
	runner.start(_twice).pause()
	check_eq(runner.dump().count("- _twice"), 3 if OS.is_debug_build() else 2)
	check_contains(runner.dump(), "#%d" % first.id)


func test_a_name_cannot_forge_a_line():
	runner.start(wait_forever).name = &"a\n- b"
	check_contains(runner.dump(), "- a - b #")


func _lines():
	return Array(Lines.of_dump(runner).split("\n", false))


func _parent():
	runner.start_child(_child)
	await never  # parent


func _child():
	await runner.wait_frames(5)  # child


func _twice():
	await pinged
	await pinged
