extends "res://support/awaits/case.gd"
## The game quits in a pause, with gates shut and open. A leak or a crash at the exit fails the run.


func test_held_functions_do_not_spoil_the_exit():
	keep_until_exit = true
	var node = waiter()
	var left = waiter()
	left.wait(never)
	for source in [pinged, never, timeout(100), get_tree().process_frame]:
		node.keep("outer", node.keep.bind("inner", source))
	get_tree().paused = true
	pinged.emit(RefCounted.new())
	# This node's function keeps its gate, open, without a switch to free its locals.
	left.reparent(self)
	await frames(2)
	check_eq(runner.get_awaits(node).map(func(it): return it.held).count(true), 8)
