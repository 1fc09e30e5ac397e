extends "res://support/awaits/case.gd"
## Calls that are already waiting, as the items of a group.


func turn_on():
	pass


func test_a_call_that_has_returned_ends_without_a_result():
	var calls = [1, 5].map(_after)
	await frames(2)
	check_result(await runner.wait_all(calls), false, [null, 5])


func test_a_call_whose_object_is_freed_ends_before_or_after_a_further_await():
	for further in [false, true]:
		for is_early in [false, true]:
			var node = waiter()
			var calls = [[pinged, never]].map(node.play)
			var group = runner.create(runner.wait_all.bind(calls))
			if not is_early:
				group.start()
			if further:
				pinged.emit(0)
			await frames(1)
			node.free()
			group.start()
			await frames(2)
			check_result(group.result, false, [null])


func test_a_call_that_makes_its_own_group_is_waited_for():
	var calls = []
	var groups = []
	var body = func(result):
		await pinged
		groups.append(runner.start(runner.wait_all.bind(calls)))
		await frames(3)
		return result
	calls.append_array([7].map(body))
	pinged.emit(0)
	await frames(4)
	check_result(groups[0].result, true, [7])
	calls.clear()


func _after(count):
	await frames(count)
	return count
