extends "res://support/coroutine_case.gd"
## Ended coroutines leave no objects behind.


class Hoarder:
	extends Node

	func hoard(wait):
		var treasure = RefCounted.new()
		await wait.call()
		return treasure.get_reference_count()

	func hoard_nested(wait):
		var treasure = RefCounted.new()
		await hoard(wait)
		return treasure.get_reference_count()


func test_locals_of_stopped_coroutines_go_with_their_owners():
	var work = func():
		var hoarder = Hoarder.new()
		runner.start(add(hoarder).hoard.bind(runner.wait_seconds.bind(9.0))).stop()
		return hoarder
	await _check_no_growth(work)


func test_locals_of_stopped_nested_calls_go_with_their_owners():
	var work = func():
		var hoarder = Hoarder.new()
		runner.start(add(hoarder).hoard_nested.bind(func(): return never)).stop()
		return hoarder
	await _check_no_growth(work)


func test_locals_of_waiting_coroutines_go_with_their_owners():
	var work = func():
		var hoarder = Hoarder.new()
		runner.start(add(hoarder).hoard_nested.bind(runner.wait_next_frame))
		return hoarder
	await _check_no_growth(work)


func test_locals_go_with_an_owner_that_has_its_own_runner():
	var work = func():
		var hoarder = add(Hoarder.new())
		var own_runner = CoroutineRunner.new()
		hoarder.add_child(own_runner)
		own_runner.start(hoarder.hoard.bind(own_runner.wait_seconds.bind(9.0)))
		return hoarder
	await _check_no_growth(work)


func test_completed_coroutines_leave_nothing():
	var body = func():
		var child = runner.start_child(value_after.bind(1, RefCounted.new()))
		await runner.wait_all([child, runner.wait_signal(never, 0.01)])
		await runner.wait_any([never, runner.wait_next_frame()])
	var work = func():
		runner.start(body)
		return Node.new()
	await _check_no_growth(work)


func test_a_result_is_released_with_its_handle():
	var handle = runner.start(func(): return RefCounted.new())
	var reference = weakref(handle.result)
	await frames(1)
	check(reference.get_ref() != null)
	handle = null
	await frames(1)
	check_eq(reference.get_ref(), null)


## `work` starts something and returns a node to free.
func _check_no_growth(work):
	# A function that has awaited twice holds one object more than after its first await.
	await frames(1)
	# A first, small round lets the library make whatever it keeps for good.
	await _round(work, 10)
	var before = Performance.get_monitor(Performance.OBJECT_COUNT)
	await _round(work, 1000)
	check_eq(runner.get_count(), 0)
	check_near(Performance.get_monitor(Performance.OBJECT_COUNT), before, 0, "objects")


func _round(work, count):
	var nodes = []
	for index in count:
		nodes.append(work.call())
	for node in nodes:
		node.free()
	await frames(5)
