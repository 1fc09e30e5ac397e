extends "res://support/coroutine_case.gd"
## The runner takes a function over from the very signal that it awaits, whatever else it holds.
## Each function runs twice, since a signal's name is new only once.

signal first
signal second

var _member: Signal


class Bell:
	extends RefCounted

	signal rang


func test_other_signals_among_its_locals_do_not_resume_it():
	var body = func(awaited, other):
		await other
		var _later = other
		await awaited
	for pair in [[first, second], [second, first]]:
		var handle = runner.start(body.bindv(pair))
		pair[1].emit()
		pair[1].emit()
		await _check_is_taken_over(handle, pair[0])


func test_a_signal_that_only_a_member_holds():
	var body = func():
		var _other = second
		var _made_last = RefCounted.new()
		await _member
	_member = first
	for _time in 2:
		await _check_is_taken_over(runner.start(body), first)


func test_a_local_signal_whose_object_has_lost_its_script_or_is_freed():
	var body = func(awaited):
		var bells = [Bell.new(), Bell.new()]
		var _unscripted = bells[0].rang
		var _freed = bells[1].rang
		bells[0].set_script(null)
		bells.pop_back()
		await awaited
	var bell = Bell.new()
	for _time in 2:
		await _check_is_taken_over(runner.start(body.bind(bell.rang)), bell.rang)


func test_more_names_than_are_remembered():
	var emitter = RefCounted.new()
	var body = func():
		for index in 5000:
			await Signal(emitter, "name_%d" % index)
		await first
	for index in 5000:
		emitter.add_user_signal("name_%d" % index)
	var handle = runner.start(body)
	for index in 5000:
		emitter.emit_signal("name_%d" % index)
	await _check_is_taken_over(handle, first)


## The engine would not heed the pause.
func _check_is_taken_over(handle, awaited):
	handle.pause()
	awaited.emit()
	check_eq(handle.state, CoroutineHandle.STATE_PAUSED)
	handle.resume()
	await frames(1)
	check_completed(handle)
