extends "res://support/awaits/case.gd"
## `get_awaits`.


func test_it_tells_the_object_what_it_awaits_and_in_debug_builds_where():
	var node = waiter()
	name = "Case"
	node.play([node.receive.bind(pinged)])
	runner.start(node.wait.bind(never))
	var listed: Array[Dictionary] = runner.get_awaits(node)
	check_eq(listed.map(func(it): return it.waiting_on), ["signal pinged of Case", "a call"])
	check_eq(listed.map(func(it): return [it.object, it.held]), [[node, false], [node, false]])
	check_eq(listed[0].has("line"), OS.is_debug_build())
	if OS.is_debug_build():
		check_eq(
			[listed[0].function, listed[0].source], ["receive", node.get_script().resource_path]
		)
		check_contains(
			node.get_script().source_code.split("\n")[listed[0].line - 1], "await source"
		)


func test_without_an_object_it_lists_the_whole_game():
	var before = runner.get_awaits().size()
	var node = waiter()
	node.wait(never)
	_without_self(never)
	var listed = runner.get_awaits()
	check_eq(listed.size(), before + 2)
	check_eq(listed.slice(-2).map(func(it): return it.object), [node, null])


func test_a_wait_of_a_runner_is_told_by_its_own_words():
	var node = waiter()
	node.play([runner.wait_until.bind(func(): return false)])
	await frames(1)
	check_eq(runner.get_awaits(node)[0].waiting_on, "a predicate")


func test_a_held_function_is_listed_with_and_without_its_emission():
	var node = waiter()
	node.wait(pinged)
	get_tree().paused = true
	check_eq(runner.get_awaits(node)[0].held, true)
	pinged.emit(0)
	check_eq(runner.get_awaits(node)[0].waiting_on, "the end of its hold")


func test_the_await_of_a_freed_timer_is_gone():
	var node = waiter()
	var timer = Timer.new()
	node.wait(timer.timeout)
	check_eq(runner.get_awaits(node).size(), 1)
	timer.free()
	check_eq(runner.get_awaits(node), [])


func test_a_freed_object_is_a_bad_argument():
	var freed = Node.new()
	freed.free()
	expect_error("CoroutineRunner.get_awaits: the object has been freed")
	check_eq(runner.get_awaits(freed), [])


static func _without_self(source):
	await source
