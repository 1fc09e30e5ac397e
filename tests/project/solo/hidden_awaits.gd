extends "res://support/awaits/case.gd"
## For the scenes in which the harness has the probe miss the engine's lists, or the gate.

const CAUSE = ": this version of Godot hides the awaits that no runner has started"


func turn_on():
	pass


func test_each_member_gives_one_error_and_changes_nothing():
	var node = waiter()
	node.receive(pinged)
	for member in ["pauses_awaits", "stop_awaits", "get_awaits"]:
		expect_error("CoroutineRunner." + member + CAUSE)
	switch.pauses_awaits = true
	check_eq([runner.stop_awaits(node), runner.get_awaits()], [0, []])
	get_tree().paused = true
	pinged.emit(1)
	check_eq([trace, node.get_child_count(true)], [[1], 0])


func test_coroutines_still_work_and_free_their_locals():
	var node = waiter()
	var handle = runner.start(node.keep.bind("outer", node.keep.bind("inner", never)))
	check_contains(runner.dump(), "keep")
	handle.stop()
	check_eq(trace, ["inner", "outer"])


func test_a_group_of_mapped_calls_still_waits_for_them():
	var calls = [2, 3].map(func(count): return await value_after(count, count))
	check_result(await runner.wait_all(calls), true, [2, 3])
