extends "res://support/awaits/case.gd"
## The rules of `pauses_awaits`.

signal second


class Attack:
	extends Resource
	var hit = false

	func perform(source):
		await source
		hit = true


class Guard:
	extends Node
	var sleeps = false
	var shown = ""
	var label = "":
		set(value):
			label = value
			if not is_node_ready():
				await ready
			shown = value

	func _ready():
		if sleeps:
			process_mode = PROCESS_MODE_DISABLED


func test_a_timer_stands_still_in_a_pause():
	var timer = get_tree().create_timer(29.5 * FRAME)
	waiter(waiter()).wait(timer.timeout)
	await frames(10)
	get_tree().paused = true
	var left = timer.time_left
	await frames(60)
	check_near(timer.time_left, left, 1e-6, "what a script reads")
	get_tree().paused = false
	await frames(19)
	check_eq(trace, [])
	await frames(1)
	check_eq(trace, ["woke"])


func test_a_timer_that_two_await_stands_until_both_go_on():
	var nodes = [waiter(), waiter()]
	var source = timeout(2)
	for node in nodes:
		node.wait(source)
		node.process_mode = PROCESS_MODE_DISABLED
	await frames(5)
	nodes[0].process_mode = PROCESS_MODE_INHERIT
	await frames(5)
	nodes[1].process_mode = PROCESS_MODE_INHERIT
	await frames(1)
	check_eq(trace, [])
	await frames(1)
	check_eq(trace, ["woke", "woke"])


func test_a_node_is_held_in_the_frame_that_it_was_added_in():
	for stop in [_pause, _disable]:
		var node = waiter()
		node.receive(pinged)
		stop.call(node, true)
		pinged.emit(7)
		await frames(3)
		stop.call(node, false)
		check_eq(trace, [])
		await frames(1)
		check_eq(trace, [7])
		trace.clear()


func test_a_function_that_got_no_emission_goes_on_within_the_next_in_its_old_place():
	var node = waiter()
	node.wait(second, "first")
	second.connect(note.bind("second"))
	node.wait(second, "third")
	_pause(node, true)
	_pause(node, false)
	second.emit()
	check_eq(trace, ["first", "second", "third"])


func test_emissions_come_in_their_order_and_wait_out_a_second_pause():
	var node = waiter()
	node.wait(second, "later")
	node.receive(pinged)
	_pause(node, true)
	pinged.emit("earlier")
	second.emit()
	_pause(node, false)
	_pause(node, true)
	await frames(2)
	check_eq(trace, [])
	_pause(node, false)
	await frames(1)
	check_eq(trace, ["earlier", "later"])


func test_a_pause_inside_an_emission_holds_those_that_it_has_yet_to_reach():
	for source in [get_tree().process_frame, get_tree().physics_frame]:
		var is_physics = source == get_tree().physics_frame
		waiter().play([source, _pause.bind(null, true)])
		waiter().play([source, func(): note(Engine.is_in_physics_frame())])
		await frames(4)
		check_eq(trace, ["played"])
		_pause(null, false)
		await frames(1)
		check_eq(trace, ["played", is_physics, "played"])
		trace.clear()


func test_a_wait_for_a_frame_begins_anew():
	var physics = func(): note(Engine.is_in_physics_frame())
	waiter().play([get_tree().physics_frame, physics])
	_pause(null, true)
	await frames(3)
	_pause(null, false)
	await frames(1)
	check_eq(trace, [true, "played"])


func test_a_node_that_runs_only_in_a_pause_is_held_at_its_end():
	_pause(null, true)
	var menu = waiter()
	menu.process_mode = PROCESS_MODE_WHEN_PAUSED
	menu.wait(timeout(2))
	_pause(null, false)
	await frames(5)
	check_eq(trace, [])
	_pause(null, true)
	await frames(2)
	check_eq(trace, ["woke"])


func test_the_function_that_pauses_and_its_later_waits_are_left_alone():
	var pause = _pause.bind(null, true)
	waiter().play([pause, second, func(): await timeout(3), _pause.bind(null, false)])
	await frames(5)
	second.emit()
	await frames(3)
	check_eq([trace, get_tree().paused], [["played"], false])


func test_the_callers_of_the_function_that_pauses_are_left_alone():
	var steps_of_callee = [timeout(2), timeout(4), _pause.bind(null, true), timeout(8)]
	var middle = waiter().play.bind([timeout(1), waiter().play.bind(steps_of_callee)])
	waiter().call_then(middle, _pause.bind(null, false))
	await frames(6)
	check(get_tree().paused)
	await frames(3)
	check(not get_tree().paused)


func test_a_function_that_was_left_alone_is_held_by_the_next_pause():
	_pause(null, true)
	waiter().wait(second)
	_pause(null, false)
	_pause(null, true)
	second.emit()
	check_eq(trace, [])


func test_a_waiter_that_must_end_the_pause_of_another_needs_to_process_always():
	for mode in [PROCESS_MODE_INHERIT, PROCESS_MODE_ALWAYS]:
		var node = waiter()
		node.process_mode = mode
		node.play([second, _pause.bind(null, false)])
		_pause(null, true)
		second.emit()
		await frames(3)
		check_eq(get_tree().paused, mode == PROCESS_MODE_INHERIT)
		_pause(null, false)
		await frames(1)


func test_a_held_function_misses_a_signal_that_it_had_yet_to_await():
	waiter().play([pinged, note.bind("first"), second])
	_pause(null, true)
	pinged.emit(0)
	second.emit()
	_pause(null, false)
	await frames(3)
	check_eq(trace, ["first"])


func test_leaving_the_tree_holds_nothing_and_stops_nothing():
	var node = waiter()
	node.wait(timeout(2), "before")
	scene.remove_child(node)
	node.wait(timeout(3), "after")
	await frames(3)
	check_eq(trace, ["before", "after"])
	node.free()


func test_a_node_hears_its_own_tree_signals_in_a_pause():
	var node = waiter()
	node.play([node.tree_exited, note.bind("out"), node.tree_entered])
	node.wait(node.tree_exiting, "exiting")
	_pause(null, true)
	scene.remove_child(node)
	scene.add_child(node)
	check_eq(trace, ["exiting", "out", "played"])


func test_a_wait_for_ready_is_never_held():
	for way in ["disables itself", "is disabled by a handler", "loads in a pause"]:
		var guard = Guard.new()
		guard.sleeps = way == "disables itself"
		if way == "is disabled by a handler":
			guard.ready.connect(_disable.bind(guard, true))
		guard.label = "set"
		get_tree().paused = way == "loads in a pause"
		scene.add_child(guard)
		check_eq(guard.shown, "set", way)


func test_the_guards_of_a_freed_node_run():
	var node = waiter()
	var other = waiter()
	other.keep("caller", node.keep.bind("outer", node.keep.bind("inner", never)))
	scene.remove_child(node)
	node.free()
	check_eq(trace, ["inner", "outer", "caller"])


func test_the_guards_run_when_a_held_scene_is_freed_with_its_switch():
	waiter().keep("kept", second)
	waiter().keep("timed", timeout(2))
	scene.move_child(switch, -1)
	_pause(null, true)
	second.emit()
	scene.free()
	trace.sort()
	check_eq(trace, ["kept", "timed"])


func test_a_callee_that_is_no_node_is_left_alone():
	var attack = Attack.new()
	waiter().play([attack.perform.bind(timeout(2))])
	_pause(null, true)
	await frames(5)
	check_eq([attack.hit, trace], [true, []])
	_pause(null, false)
	await frames(1)
	check_eq(trace, ["played"])


func test_a_coroutine_is_left_to_its_own_mode():
	var node = waiter()
	var body = node.play.bind([node.receive.bind(pinged)])
	var handle = start_with(body, {process_mode = PROCESS_MODE_ALWAYS})
	_pause(null, true)
	pinged.emit(1)
	check_eq(trace, [1, "played"])
	check_completed(handle)


func test_a_function_that_awaits_a_runners_wait_is_held_too():
	var node = waiter()
	var promise = CoroutinePromise.new()
	node.receive(promise.wait())
	await frames(1)
	_disable(node, true)
	promise.resolve(5)
	await frames(3)
	check_eq(trace, [])
	_disable(node, false)
	await frames(1)
	check_result(trace[0], true, 5)


func _pause(_node, on):
	get_tree().paused = on


func _disable(node, on):
	node.process_mode = PROCESS_MODE_DISABLED if on else PROCESS_MODE_INHERIT
