extends "res://support/coroutine_case.gd"
## Many plain awaits of one signal. Each body begins with one of `opened`, so that they are made
## in later steps.

signal opened
signal paired(a, b)

const COUNT = 600


func test_each_resumes_once_per_emission_in_order():
	_start_all(_note_pings)
	for value in 3:
		check_eq(pinged.get_connections().size(), COUNT)
		trace.clear()
		pinged.emit(value)
		check_eq(trace, range(COUNT).map(func(index): return [index, value]))
	check_eq(pinged.get_connections(), [])
	check_eq(runner.get_count(), 0)


func test_an_await_during_the_emission_is_for_the_next_one():
	pinged.connect(func(_value): runner.start(_note_pings.bind(-1)), CONNECT_ONE_SHOT)
	var handles = _start_all(_note_pings)
	pinged.emit(1)
	check_eq(trace.size(), COUNT)
	trace.clear()
	pinged.emit(2)
	check_eq(trace.slice(0, 2), [[-1, 2], [0, 2]])
	pinged.emit(3)
	pinged.emit(4)
	check_completed(handles[-1])


func test_each_gets_an_array_of_its_own():
	var handles = _start_all(_value_of.bind(paired))
	paired.emit(1, 2)
	handles[-1].result.clear()
	check_eq(handles[-2].result, [1, 2])


func test_a_paused_one_keeps_its_emission_and_a_stopped_one_gets_none():
	var handles = _start_all(_value_of.bind(pinged))
	handles[-1].pause()
	handles[-2].stop()
	pinged.emit(1)
	pinged.emit(2)
	check_completed(handles[-3], 1)
	check_stopped(handles[-2])
	handles[-1].resume()
	await frames(1)
	check_completed(handles[-1], 1)


func test_stopping_all_leaves_no_connection():
	_start_all(_value_of.bind(never))
	runner.stop_all()
	check_eq(never.get_connections(), [])


func test_a_freed_emitter_stops_all():
	allow_errors("its await can never resume")
	var actor = add(Actor.new(self))
	var handles = _start_all(_value_of.bind(actor.poked))
	actor.free()
	await frames(1)
	check_eq(runner.get_count(), 0)
	check_stopped(handles[-1], CoroutineHandle.REASON_SOURCE_FREED)


func test_the_last_of_a_crowd_have_a_connection_each_again():
	var handles = _start_all(_note_pings)
	for handle in handles.slice(0, -2):
		handle.stop()
	pinged.emit(1)
	check_eq(pinged.get_connections().size(), 2)


func test_nested_calls_form_a_crowd_too():
	var handles = _start_all(func(index): await _note_pings(index))
	for value in 3:
		check_eq(pinged.get_connections().size(), COUNT)
		pinged.emit(value)
	check_completed(handles[-1])


func _start_all(body):
	var handles = range(COUNT).map(func(index): return runner.start(body.bind(index)))
	opened.emit()
	return handles


func _note_pings(index):
	if index >= 0:
		await opened
	for _ping in 3:
		note([index, await pinged])


func _value_of(_index, source):
	await opened
	return await source
