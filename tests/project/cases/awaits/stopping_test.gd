extends "res://support/awaits/case.gd"
## `stop_awaits`, which needs no switch.


func turn_on():
	pass


func test_it_ends_the_functions_and_coroutines_of_all_nodes_below():
	var nodes = [waiter(), waiter(waiter()), waiter(self)]
	for node in nodes:
		node.receive(pinged)
	var handles = [runner.start(nodes[0].wait.bind(never)), switch.start(nodes[1].wait.bind(never))]
	check_eq(runner.stop_awaits(scene), 4)
	handles.map(check_stopped)
	pinged.emit("outside")
	check_eq([trace, runner.stop_awaits(scene)], [["outside"], 0])


func test_locals_are_freed_at_once_and_the_innermost_first():
	var node = waiter()
	var between = waiter(self).keep.bind("between", node.keep.bind("inner", never))
	node.keep("outer", between)
	check_eq(runner.stop_awaits(node), 3)
	check_eq(trace, ["inner", "between", "outer"])


func test_a_callee_of_another_object_goes_on():
	var node = waiter()
	node.keep("caller", waiter(self).receive.bind(pinged))
	check_eq(runner.stop_awaits(node), 1)
	pinged.emit("faded")
	check_eq(trace, ["caller", "faded"])


func test_the_function_that_is_running_is_spared():
	var node = waiter()
	var stop = func(): note(runner.stop_awaits(node))
	node.keep("caller", node.play.bind([pinged, stop, pinged]))
	pinged.emit(0)
	pinged.emit(0)
	check_eq(trace, ["caller", 1, "played"])


func test_the_coroutine_that_is_running_is_spared_with_its_parent():
	var node = waiter()
	var child = node.play.bind([pinged, func(): note(runner.stop_awaits(node)), pinged])
	var parent = runner.start(node.play.bind([func(): await runner.start_child(child).join()]))
	var other = runner.start(node.wait.bind(never))
	pinged.emit(0)
	pinged.emit(0)
	await frames(1)
	check_stopped(other)
	check_completed(parent)
	check_eq(trace, [1, "played", "played"])


func test_a_function_that_an_emission_has_yet_to_reach_is_ended():
	var node = waiter()
	pinged.connect(func(_value): note(runner.stop_awaits(node)))
	node.keep("local", pinged)
	pinged.emit(0)
	check_eq(trace, ["local", 1])


func test_a_held_function_ends_with_or_without_its_emission():
	switch.pauses_awaits = true
	var node = waiter()
	var timer = get_tree().create_timer(2.5 * FRAME)
	timer.timeout.connect(note.bind("timeout"))
	node.keep("timed", timer.timeout)
	node.keep("pinged", pinged)
	get_tree().paused = true
	pinged.emit(0)
	await frames(5)
	get_tree().paused = false
	check_eq(runner.stop_awaits(scene), 2)
	await frames(5)
	check_eq(trace, ["timed", "pinged", "timeout"])


func test_no_cleanup_resumes_a_function():
	var node = waiter()
	node.receive(pinged)
	runner.start(node.play.bind([runner.on_exit.bind(pinged.emit.bind(1)), never]))
	check_eq([runner.stop_awaits(node), trace], [2, []])


func test_a_permit_and_a_place_in_a_queue_are_given_up():
	var lock = CoroutineLock.new()
	var user = Locker.new()
	user.use(lock, never)
	user.use(lock, never)
	await frames(1)
	check_eq(runner.stop_awaits(user), 2)
	await frames(1)
	check(lock.try_acquire() != null)


func test_a_coroutine_that_shares_the_call_does_not_hang():
	var node = waiter()
	var call_state = [never].map(node.wait)[0]
	var shared = func(): await call_state
	shared.call()
	expect_source_freed("<anonymous lambda>")
	var handle = runner.start(shared)
	runner.stop_awaits(node)
	await frames(1)
	check_stopped(handle, CoroutineHandle.REASON_SOURCE_FREED)


func test_a_freed_or_null_object_is_a_bad_argument():
	var freed = Node.new()
	freed.free()
	expect_error("CoroutineRunner.stop_awaits: the object is null")
	check_eq(runner.stop_awaits(null), 0)
	expect_error("CoroutineRunner.stop_awaits: the object has been freed")
	check_eq(runner.callv(&"stop_awaits", [freed]), 0)


func test_a_free_that_cuts_off_a_method_of_a_node_in_the_tree_warns_once():
	if skip_in_release():
		return
	expect_error("has cut off fade of Fader")
	var fader = add(Fader.new())
	fader.name = "Fader"
	for _round in 2:
		var door = waiter()
		runner.start(door.play.bind([fader.fade.bind(never)]))
		door.free()
	check_contains(logged("has cut off")[0], "runner.start(node.fade).join()")


func test_a_method_of_a_node_that_is_freed_too_gets_no_warning():
	var door = waiter()
	var handle = runner.start(door.play.bind([waiter(door).wait.bind(never)]))
	door.free()
	check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)


class Locker:
	func use(lock, source):
		var _permit = await lock.acquire()
		await source


class Fader:
	extends Node

	func fade(source):
		await source
