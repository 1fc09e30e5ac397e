extends "res://support/coroutine_case.gd"
## Stops that meet the engine's own clearing of a function, and states that a script keeps. From 4.7
## on a state frees its locals as it goes, so it matters when the last reference is dropped.

const Clearing = preload("res://support/clearing.gd")
const Witness = preload("res://support/witness.gd")

var _kept


func test_a_destructor_stops_the_coroutine_whose_function_the_engine_clears():
	await Clearing.new(self).check_a_destructor_that_stops()


func test_a_guard_stops_the_coroutine_whose_node_is_freed():
	await Clearing.new(self).check_a_guard_that_stops()


func test_locals_go_at_the_stop_although_a_script_keeps_the_state():
	var outer = func():
		_kept = call(&"_hold", "inner")
		await _kept
	runner.start(outer).stop()
	check_eq(trace, ["inner"])
	_kept = null
	check_eq(trace, ["inner"])


func test_the_inner_locals_go_first_although_the_caller_holds_their_state():
	var outer = func():
		var local = Witness.new(note.bind("outer"))
		var inner = call(&"_hold", "inner")
		await inner
		return local
	runner.start(outer).stop()
	check_eq(trace, ["inner", "outer"])


func _hold(label):
	var local = Witness.new(note.bind(label))
	await never
	return local
