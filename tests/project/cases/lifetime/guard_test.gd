extends "res://support/coroutine_case.gd"
## `on_scope_exit` and its guards.


class Fighter:
	extends Node2D

	var case
	var swings = 0
	var open = 0

	func fight():
		while true:
			case.check_eq(open, 0)
			await swing()

	func swing():
		open += 1
		swings += 1
		var _guard: CoroutineGuard = case.runner.on_scope_exit(func(): _lower())
		await case.runner.wait_next_frame()

	func _lower():
		open -= 1
		case.note([swings, position])


func test_a_helper_in_an_endless_loop_cleans_up_each_time_and_at_a_stop():
	frame_limit = 1100
	var fighter = _fighter()
	var handle = runner.start(fighter.fight)
	await frames(1000)
	check_eq([trace.size(), fighter.open], [1000, 1])
	handle.stop()
	check_eq([trace.size(), fighter.open], [1001, 0])


func test_a_helper_cleans_up_while_its_freed_owner_is_usable():
	frame_limit = 1100
	var fighter = _fighter()
	fighter.position = Vector2.ONE
	runner.start(fighter.fight)
	await frames(1000)
	fighter.free()
	check_eq([trace.size(), trace.back()], [1001, [1001, Vector2.ONE]])


func test_guards_and_cleanups_share_one_order_at_a_stop():
	var inner = func():
		var _third = runner.on_scope_exit(note.bind(3))
		runner.on_exit(note.bind(4))
		var _fifth = runner.on_scope_exit(note.bind(5))
		var _sixth = runner.on_scope_exit(note.bind(6))
		await never
	var body = func():
		var _first = runner.on_scope_exit(note.bind(1))
		runner.on_exit(note.bind(2))
		await inner.call()
	var endings = [
		func(handle): handle.stop(),
		func(handle): handle.owner.free(),
	]
	for end in endings:
		trace = []
		end.call(note_ending(start_with(body, {"owner": add(Node.new())})))
		check_eq(trace, [6, 5, 4, 3, 2, 1, "ended"])


func test_the_order_holds_for_a_stop_from_inside():
	var body = func():
		var _first = runner.on_scope_exit(note.bind(1))
		runner.on_exit(note.bind(2))
		var _third = runner.on_scope_exit(note.bind(3))
		runner.get_current().stop()
		await runner.wait_next_frame()
	runner.start(body)
	check_eq(trace, [3, 2, 1])


func test_it_runs_at_the_end_of_its_block():
	var body = func():
		for turn in 2:
			var _guard = runner.on_scope_exit(note.bind(turn))
			await runner.wait_next_frame()
		note("after")
	runner.start(body)
	await frames(2)
	check_eq(trace, [0, 1, "after"])


func test_release_runs_it_once():
	var body = func():
		var kept = runner.on_scope_exit(note.bind("cleanup"))
		kept.release()
		kept.release()
		note("after")
	runner.start(body)
	check_eq(trace, ["cleanup", "after"])


func test_a_guard_that_is_kept_elsewhere_goes_with_its_coroutine():
	var kept = []
	runner.start(func(): kept.append(runner.on_scope_exit(note.bind("cleanup"))))
	check_eq(trace, ["cleanup"])
	kept.pop_back().release()
	check_eq(trace, ["cleanup"])


func test_a_cleanup_may_have_a_guard_of_its_own():
	var cleanup = func():
		if true:
			var _guard = runner.on_scope_exit(note.bind("inner"))
		note("outer")
	runner.start(func(): runner.on_exit(cleanup))
	check_eq(trace, ["inner", "outer"])


func test_it_works_outside_coroutines():
	var fighter = _fighter()
	fighter.swing()
	check_eq(fighter.open, 1)
	await frames(1)
	check_eq(fighter.open, 0)


func test_a_helper_whose_own_node_is_freed_cleans_up():
	var actor = add(Actor.new(self))
	var fighter = _fighter()
	runner.start(actor.await_call.bind(fighter.swing))
	expect_source_freed("await_call")
	fighter.free()
	await frames(2)
	check_eq(trace.size(), 1)


func test_one_that_is_dropped_on_another_thread_runs_on_the_main_one():
	if skip_without_threads():
		return
	var kept = [runner.on_scope_exit(func(): note(OS.get_thread_caller_id()))]
	WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(func(): kept.clear()))
	await frames(1)
	check_eq(trace, [OS.get_main_thread_id()])


func test_a_bad_callable_gives_a_guard_that_does_nothing():
	expect_error("CoroutineRunner.on_scope_exit: the Callable is invalid")
	var empty = runner.on_scope_exit(Callable())
	check(empty is CoroutineGuard)
	empty.release()
	CoroutineGuard.new().release()


func _fighter():
	var fighter = add(Fighter.new())
	fighter.case = self
	return fighter
