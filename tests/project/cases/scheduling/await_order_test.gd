extends "res://support/coroutine_case.gd"
## Functions resume in the order of plain `await`, but for the two documented differences.
## `solo/equivalence.gd` tries random programs.

signal ticked_over

const Witness = preload("res://support/witness.gd")

const CROWDS = [3, 300, 1000]

var _uses_runner


func test_a_newcomer_keeps_its_place_in_a_crowd_of_any_size():
	for count in CROWDS:
		await _check_as_plain(_interrupt_a_crowd.bind(count, func(): _launch(_twice.bind("new"))))


func test_a_plain_function_keeps_its_place_in_a_crowd_of_any_size():
	for count in CROWDS:
		await _check_as_plain(_interrupt_a_crowd.bind(count, func(): _twice("plain")))


func test_a_listener_keeps_its_place_in_a_crowd_of_any_size():
	var listen = func(): ticked_over.connect(note.bind("listener"), CONNECT_ONE_SHOT)
	for count in CROWDS:
		await _check_as_plain(_interrupt_a_crowd.bind(count, listen))


func test_an_emission_from_within_a_crowd_of_any_size():
	for count in CROWDS:
		await _check_as_plain(_interrupt_a_crowd.bind(count, ticked_over.emit))


func test_awaiting_a_state_from_map_does_not_move_it():
	for awaited in 3:
		var program = func():
			var states = ["a", "b", "c"].map(_twice)
			_launch(func(): note(await states[awaited]))
			ticked_over.emit()
			ticked_over.emit()
		await _check_as_plain(program)


func test_the_first_coroutine_on_a_frame_signal_keeps_its_place():
	for source in [get_tree().process_frame, get_tree().physics_frame]:
		var program = func():
			_note_after(source, "plain")
			_launch(_note_after.bind(source, "coroutine"))
			source.connect(note.bind("listener"), CONNECT_ONE_SHOT)
		await _check_as_plain(program)


func test_the_place_on_a_frame_signal_is_found_anew_in_each_frame():
	var source = get_tree().process_frame
	var loop = func(label):
		for turn in 2:
			await _note_after(source, label)
	var program = func():
		loop.call("before")
		_launch(loop.bind("coroutine"))
		loop.call("after")
	await _check_as_plain(program)


func test_coroutines_on_a_frame_signal_resume_together_where_the_first_awaited():
	var source = get_tree().process_frame
	_note_after(source, "plain 1")
	runner.start(_note_after.bind(source, "coroutine 1"))
	_note_after(source, "plain 2")
	runner.start(_note_after.bind(source, "coroutine 2"))
	await frames(1)
	check_eq(trace, ["plain 1", "coroutine 1", "coroutine 2", "plain 2"])


func test_a_callees_locals_go_before_its_caller_resumes():
	var callee = func():
		var local = Witness.new(note.bind("local"))
		await ticked_over
		return local != null
	runner.start(func(): note(await callee.call()))
	ticked_over.emit()
	check_eq(trace, ["local", true])


func _check_as_plain(program):
	var traces = []
	for uses_runner in [false, true]:
		_uses_runner = uses_runner
		trace = []
		program.call()
		await frames(3)
		traces.append(trace)
	check(not traces[0].is_empty())
	check_eq(traces[1], traces[0])


func _launch(function):
	if _uses_runner:
		runner.start(function)
	else:
		function.call()


## The last but one of the crowd calls `interruption` between its two awaits.
func _interrupt_a_crowd(count, interruption):
	for index in count:
		_launch(_twice.bind(index, interruption if index == count - 2 else Callable()))
	for emission in 3:
		ticked_over.emit()


func _twice(label, between = Callable()):
	await _note_after(ticked_over, label)
	if between.is_valid():
		between.call()
	await _note_after(ticked_over, label)


func _note_after(source, label):
	await source
	note(label)
