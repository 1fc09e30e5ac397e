extends "res://support/awaits/case.gd"
## Which nodes `pauses_awaits` covers.

const Heir = preload("res://support/awaits/heir.gd")
const Plain = preload("res://support/awaits/plain.gd")


func test_it_is_off_by_default_and_covers_nothing_outside_the_parent():
	check_eq(runner.pauses_awaits, false)
	check_eq([_is_held_by_a_pause(waiter(self)), _is_held_by_a_pause(waiter())], [false, true])


func test_it_covers_the_nodes_that_are_there_and_the_parent_itself():
	var parent = waiter(self)
	var child = waiter(parent)
	var other = CoroutineRunner.new()
	parent.add_child(other)
	other.pauses_awaits = true
	check_eq([parent, child].map(_is_held_when_disabled), [true, true])


func test_a_scene_stores_it_and_is_covered_from_its_first_frame():
	var root = Waiter.new()
	var other = CoroutineRunner.new()
	other.pauses_awaits = true
	for child in [Waiter.new(), other, Waiter.new()]:
		root.add_child(child)
		child.owner = root
	var packed = PackedScene.new()
	packed.pack(root)
	root.free()
	root = add(packed.instantiate())
	var nodes = [root, root.get_child(0), root.get_child(2)]
	check_eq(nodes.map(_is_held_when_disabled), [true, true, true])


func test_on_the_global_runner_it_covers_the_whole_tree():
	var autoload = waiter(get_tree().root)
	CoroutineRunner.get_global().pauses_awaits = true
	check(_is_held_by_a_pause(autoload))
	CoroutineRunner.get_global().pauses_awaits = false
	check(not _is_held_by_a_pause(autoload))
	autoload.free()


func test_turning_it_off_or_freeing_its_runner_lets_the_functions_go_on():
	var node = waiter()
	for end in [switch.set_pauses_awaits.bind(false), func(): switch.free()]:
		switch.pauses_awaits = true
		node.receive(pinged)
		node.wait(timeout(2))
		get_tree().paused = true
		pinged.emit(1)
		end.call()
		await frames(2)
		check_eq(trace, [1, "woke"])
		trace.clear()
		get_tree().paused = false


func test_a_second_switch_keeps_the_nodes_covered():
	var other = CoroutineRunner.new()
	other.pauses_awaits = true
	scene.add_child(other)
	var node = waiter()
	switch.free()
	check(_is_held_by_a_pause(node))


func test_a_node_that_moves_out_is_no_longer_covered():
	var node = waiter()
	node.reparent(self)
	check(not _is_held_by_a_pause(node))
	node.reparent(scene)
	check(_is_held_by_a_pause(node))


func test_a_node_that_gets_its_script_in_the_tree_is_held_by_a_pause():
	var node = Node.new()
	scene.add_child(node)
	node.set_script(Waiter)
	check(_is_held_by_a_pause(node))


func test_only_a_node_whose_script_can_suspend_gets_a_hidden_child():
	var nodes = [Node.new(), Plain.new(), Waiter.new(), Heir.new()]
	for node in nodes:
		scene.add_child(node)
	check_eq(nodes.map(func(it): return it.get_child_count(true)), [0, 0, 1, 1])


func test_a_reload_that_adds_the_first_await_covers_the_nodes_that_follow():
	var script = GDScript.new()
	script.source_code = "extends Node\n"
	script.reload()
	var before = script.new()
	scene.add_child(before)
	check_eq(before.get_child_count(true), 0)
	before.free()
	script.source_code += "var trace\nfunc receive(source):\n\ttrace.append(await source)\n"
	check_eq(script.reload(), OK)
	var after = script.new()
	scene.add_child(after)
	check(_is_held_when_disabled(after))


func _is_held_by_a_pause(node):
	return _is_held(node, get_tree().set_pause)


func _is_held_when_disabled(node):
	var disable = func(on):
		node.process_mode = PROCESS_MODE_DISABLED if on else PROCESS_MODE_INHERIT
	return _is_held(node, disable)


func _is_held(node, stop):
	node.trace = []
	node.receive(pinged)
	stop.call(true)
	pinged.emit(1)
	stop.call(false)
	return node.trace.is_empty()
