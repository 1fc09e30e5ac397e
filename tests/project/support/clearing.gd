extends RefCounted
## Stops a coroutine from a local of its function, while the engine clears that function's stack.

const Witness = preload("res://support/witness.gd")

var _case
var _handle
var _state_id = 0


class Worker:
	extends Object

	func work(source, first, second):
		var a = Witness.new(first)
		var b = Witness.new(second)
		await source
		return [a, b]


class Guarded:
	extends Node

	func work(source, runner, first, second):
		var a = runner.on_scope_exit(first)
		var b = Witness.new(second)
		await source
		return [a, b]


func _init(case):
	_case = case


func check_a_destructor_that_stops():
	var worker = Worker.new()
	await _check(worker, [_case.never, _stop, _case.note.bind("second")])


func check_a_guard_that_stops():
	var worker = _case.add(Guarded.new())
	await _check(worker, [_case.never, _case.runner, _stop, _case.note.bind("second")])


func _check(worker, arguments):
	_handle = _case.runner.start(_begin.bind(worker, arguments))
	worker.free()
	_case.check_eq(_case.trace, ["the state outlives the stop: true", "second"])
	_case.check_stopped(_handle)
	_handle = null
	await _case.frames(1)
	_case.check(not is_instance_id_valid(_state_id), "the state was never released")
	_case.check_eq(_case.trace.size(), 2)


## Only a typed call may give a state without an `await`.
func _begin(worker: Object, arguments: Array):
	var state = worker.callv(&"work", arguments)
	_state_id = state.get_instance_id()
	return state


func _stop():
	_handle.stop()
	_case.note("the state outlives the stop: %s" % is_instance_id_valid(_state_id))
