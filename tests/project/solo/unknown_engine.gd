extends "res://support/coroutine_case.gd"
## For the `without_` scenes, in which the harness has the probe miss a part of the engine.

const Clearing = preload("res://support/clearing.gd")

const WARNING = "the locals of a stopped function are freed late or never"

var _state_id = 0


## This test comes first, since the warning is given once.
func test_a_stopped_function_is_released_at_once_or_without_the_layout_later_with_one_warning():
	var lacks_layout = Engine.get_meta(&"_coroutines_probe_lacks") == "layout"
	if lacks_layout:
		expect_error(WARNING)
	for index in 2:
		var handle = runner.start(_begin)
		handle.stop()
		check_stopped(handle)
		check_eq(is_instance_id_valid(_state_id), lacks_layout, "it outlives the stop")
		await frames(2)
		check(not is_instance_id_valid(_state_id), "it was never released")
	check_eq(steps, 0)


func test_nested_calls_pause_and_complete():
	var handle = runner.start(_add_pings)
	pinged.emit(40)
	handle.pause()
	pinged.emit(2)
	check_eq(handle.state, CoroutineHandle.STATE_PAUSED)
	handle.resume()
	await frames(1)
	check_completed(handle, 42)


func test_a_destructor_stops_the_coroutine_whose_function_the_engine_clears():
	allow_errors(WARNING)
	await Clearing.new(self).check_a_destructor_that_stops()


func test_a_guard_stops_the_coroutine_whose_node_is_freed():
	allow_errors(WARNING)
	await Clearing.new(self).check_a_guard_that_stops()


func _begin():
	var state = call(&"count_frames")
	_state_id = state.get_instance_id()
	return state


func _add_pings():
	var first = await next_ping()
	return first + await next_ping()
