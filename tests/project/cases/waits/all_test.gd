extends "res://support/coroutine_case.gd"
## `wait_all`.


func test_values_are_in_input_order():
	var handle = _watch_all([value_after.bind(5, "a"), value_after.bind(2, "b")])
	await frames(6)
	check_result(handle.result[0], true, ["a", "b"])
	check_eq(handle.result[1], 5)


func test_an_empty_list_ends_at_once():
	check_result(_watch_all([]).result[0], true, [])


func test_items_that_have_already_ended_cost_no_frame():
	var finished_handle = runner.start(func(): return "handle")
	var handle = _watch_all([7, null, "text", [1], finished_handle, func(): return "callable"])
	check_result(handle.result[0], true, [7, null, "text", [1], "handle", "callable"])


func test_every_kind_of_item_mixes():
	var observed = runner.start(value_after.bind(2, "handle"))
	var body = func():
		var timer = runner.wait_seconds(0.1)
		var condition = runner.wait_until(func(): return now() >= 3)
		var items = [value_after.bind(1, "callable"), observed, pinged, timer, condition, 7]
		return await runner.wait_all(items)
	var handle = watch(body)
	pinged.emit("signal")
	await frames(7)
	check_result(handle.result[0], true, ["callable", "handle", "signal", null, true, 7])
	check_eq(handle.result[1], 6)


func test_a_failure_does_not_end_it_early():
	if skip_in_release():
		return
	expect_script_error()
	expect_failure("crash_after")
	var handle = _watch_all([crash_after.bind(1), value_after.bind(5, "b")])
	await frames(6)
	check_result(handle.result[0], false, [null, "b"])
	check_eq(handle.result[1], 5)


func test_a_stopped_item_is_not_ok():
	var observed = runner.start(wait_forever)
	var handle = _watch_all([observed, value_after.bind(5, "b")])
	observed.stop()
	await frames(6)
	check_result(handle.result[0], false, [null, "b"])


func test_a_signal_whose_emitter_is_freed_is_not_ok():
	var actor = add(Actor.new(self))
	var handle = _watch_all([actor.poked, 7])
	actor.free()
	await frames(1)
	check_result(handle.result[0], false, [null, 7])


func test_a_signal_keeps_its_first_emission():
	var handle = _watch_all([pinged, pinged, value_after.bind(2, "b")])
	pinged.emit("first")
	pinged.emit("second")
	await frames(3)
	check_result(handle.result[0], true, ["first", "first", "b"])


func test_callables_start_at_once_and_in_order():
	_watch_all([note.bind("a"), note.bind("b"), note.bind("c")])
	check_eq(trace, ["a", "b", "c"])


func test_a_stop_ends_children_but_not_observed_handles():
	var observed = runner.start(wait_forever)
	var handle = _watch_all([guard.bind("child"), observed, pinged])
	handle.stop()
	check_eq(trace, ["child"])
	check_eq(runner.get_coroutines(), [observed])
	check_eq(pinged.get_connections(), [])


func test_items_follow_the_clock_of_the_coroutine():
	var body = func(): return await runner.wait_all([sleep.bind(1.0), runner.wait_seconds(1.0)])
	var handle = watch(body, {"speed_scale": 2.0})
	handle.pause()
	await frames(10)
	handle.resume()
	await frames(31)
	check_result(handle.result[0], true, [40, null])
	check_eq(handle.result[1], 40)


func test_a_returned_handle_is_adopted_as_a_child():
	var handle = _watch_all([runner.start.bind(guard.bind("adopted"))])
	await frames(2)
	check(not handle.is_done())
	handle.stop()
	check_eq(trace, ["adopted"])


func test_combinators_nest():
	var body = func():
		var race = runner.wait_any([never, value_after.bind(2, "won")])
		return await runner.wait_all([race, runner.wait_all([value_after.bind(3, "inner")])])
	var handle = runner.start(body)
	await frames(4)
	check_result(handle.result.value[0], true, "won")
	check_result(handle.result.value[1], true, ["inner"])


func test_a_thousand_items_end_together():
	var handle = _watch_all(range(1000).map(func(i): return value_after.bind(1 + i % 5, i)))
	await frames(6)
	check_result(handle.result[0], true, range(1000))
	check_eq(runner.get_count(), 0)


func _watch_all(items):
	return watch(runner.wait_all.bind(items))
