extends "res://support/coroutine_case.gd"
## Slips that would hang in silence, and the line that each warning leads to. A warning comes once
## for each function, so each test has functions of its own.

const Lines = preload("res://support/lines.gd")

const OUTSIDE = "began a wait outside a coroutine"
const UNADDED = "its runner has never been in the tree"
const NULL = "a predicate that gave null"


func test_a_pause_menu_that_was_not_started():
	_expect(OUTSIDE)
	runner.name = "Runner"
	for _attempt in 2:
		_pause_menu()
	await frames(3)
	_check_warning(OUTSIDE, "menu", ["the tree is paused", "PROCESS_MODE_ALWAYS", "_pause_menu"])
	var expected = [
		"0 coroutines",
		"2 waits outside coroutines",
		"- a wait for frames (2 left), and 1 alike: Held",
		'  held because the tree is paused, and the runner "Runner" is pausable',
	]
	if OS.is_debug_build():
		expected.append("  in _pause_menu (%s)" % Lines.place(self, "menu"))
	check_eq(Array(Lines.of_dump(runner).split("\n", false)), expected)
	check_eq(Lines.of_dump(add(CoroutineRunner.new())), "0 coroutines\n")
	get_tree().paused = false
	await frames(4)
	check_eq([trace, Lines.of_dump(runner)], [["closed", "closed"], "0 coroutines\n"])


func test_a_wait_on_a_runner_that_nobody_has_added():
	_expect(OUTSIDE)
	var unadded = CoroutineRunner.new()
	unadded.wait_seconds(0.1).connect(note)  # unadded wait
	await frames(3)
	_check_warning(OUTSIDE, "unadded wait", ["Add the runner to the tree"])
	unadded.free()


func test_waits_outside_coroutines_that_can_end_are_silent():
	var always = add(CoroutineRunner.new())
	always.process_mode = PROCESS_MODE_ALWAYS
	var late = CoroutineRunner.new()
	var wait = func(on): note(await on.wait_frames(2))
	wait.call(runner)
	wait.call(late)
	add_child.call_deferred(late)
	get_tree().paused = true
	wait.call(always)
	get_tree().paused = false
	await frames(1)
	get_tree().paused = true
	await frames(3)
	get_tree().paused = false
	await frames(3)
	runner.paused = true
	wait.call(runner)
	await frames(3)
	check_eq(trace.size(), 3)


func test_a_coroutine_on_a_runner_that_nobody_has_added():
	_expect(UNADDED)
	var unadded = CoroutineRunner.new()
	await frames(3)
	var handle = unadded.start(_nap.bind(unadded))
	unadded.start(_nap.bind(unadded))
	await frames(5)
	_check_warning(UNADDED, "nap", ['Coroutine "_nap"', "add_child"])
	add(unadded)
	await frames(5)
	check_completed(handle)


func test_runners_outside_the_tree_that_are_no_mistake_are_silent():
	var late = CoroutineRunner.new()
	var manual = CoroutineRunner.new()
	var pooled = add(CoroutineRunner.new())
	manual.process_callback = CoroutineRunner.CALLBACK_MANUAL
	remove_child(pooled)
	for each in [late, manual, pooled]:
		each.start(wait_forever)
	await frames(1)
	add(late)
	await frames(5)
	check_eq(manual.get_count() + pooled.get_count(), 2)
	manual.free()
	pooled.free()


func test_a_predicate_without_return():
	_expect(NULL)
	for _attempt in 2:
		check(not runner.start(_wait_for_steps).is_done())
	await frames(3)
	_check_warning(NULL, "predicate", ["wait_until", "A lambda needs `return`"])


func test_a_filter_without_return():
	_expect(NULL)
	runner.start(func(): await runner.wait_signal(pinged, INF, note))  # filter
	pinged.emit(1)
	pinged.emit(2)
	check_eq(trace, [1, 2])
	_check_warning(NULL, "filter", ["wait_signal"])


func test_a_forgotten_await_leads_to_its_own_line():
	_expect("never awaited")
	runner.start(_call_forgetful)
	await frames(3)
	_check_warning("never awaited", "forgotten", ["in _forgetful"])


func test_in_a_very_busy_frame_it_is_still_warned_of():
	_expect("never awaited")
	for _index in 1000:
		runner.start(count_frames)
	runner.start(func(): runner.wait_frames(1).get_name())
	check_eq(logged("never awaited").size(), int(OS.is_debug_build()))


func test_a_deadlock_leads_to_a_wait():
	_expect("Deadlock")
	var pair = []
	var body = func(other):
		await runner.wait_next_frame()
		await pair[other].join()  # deadlock
	pair.append_array([runner.start(body.bind(1)), runner.start(body.bind(0))])
	await frames(10)
	_check_warning("Deadlock", "deadlock")
	pair.clear()


func test_a_lost_await_leads_to_itself():
	_expect("can never resume")
	var actor = add(Actor.new(self))
	runner.start(func(): await actor.poked)  # lost
	actor.free()
	await frames(2)
	_check_warning("can never resume", "lost")


func test_a_hold_leads_to_the_wait():
	_expect("a hold that it made itself")
	var body = func():
		get_tree().paused = true
		await runner.wait_next_frame()  # held
	runner.start(body)
	await frames(4)
	_check_warning("a hold that it made itself", "held")


func test_a_skip_leads_to_what_it_waits_for():
	runner.drives_sources = false
	_expect("A skip has to wait for a timer")
	_expect("joins it")
	var stranger = runner.start(wait_forever)
	runner.start(func(): await get_tree().create_timer(5.0).timeout).skip()  # timer
	runner.start(func(): await stranger.join()).skip()  # stranger
	await frames(3)
	_check_warning("A skip has to wait for a timer", "timer")
	_check_warning("joins it", "stranger")


func test_a_refused_start_names_the_call_alone():
	expect_error("CoroutineRunner.start: the Callable is invalid")
	check_eq(runner.start(Callable()).name, "<not started>")
	check(logged("is invalid")[0].begins_with("CoroutineRunner.start: "))


func _pause_menu():
	get_tree().paused = true
	await runner.wait_frames(2)  # menu
	note("closed")


func _nap(on):
	await on.wait_seconds(0.02)  # nap


func _wait_for_steps():
	await runner.wait_until(func(): steps += 1)  # predicate


func _call_forgetful():
	await runner.wait_next_frame()
	_forgetful()
	await never


func _forgetful():
	runner.wait_seconds(1.0)  # forgotten
	note("too soon")


func _expect(text):
	if OS.is_debug_build():
		expect_error(text)


func _check_warning(text, mark, parts = []):
	check_eq(logged_at(text), [Lines.place(self, mark)] if OS.is_debug_build() else [], text)
	for message in logged(text):
		for part in parts:
			check_contains(message, part)
