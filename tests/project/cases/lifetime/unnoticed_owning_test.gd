extends "res://support/coroutine_case.gd"
## Owning a coroutine fires none of a node's child signals and hides none of its errors. Where the
## internal child does show, scripts can recognise it.

const CHILD_SIGNALS = [&"child_entered_tree", &"child_exiting_tree", &"child_order_changed"]


func test_an_owners_child_signals_are_those_of_any_other_node():
	var expected = await _child_signals_of_a_life("", false)
	check(not expected.is_empty())
	for moment in ["outside", "tree_entered", "child's _ready", "ready", "inside", "with children"]:
		check_eq(await _child_signals_of_a_life(moment, true), expected, moment)


func test_a_childless_owner_fires_no_child_signal():
	var node = add(Node.new())
	node.child_entered_tree.connect(note)
	node.child_exiting_tree.connect(note)
	runner.replace(node, &"brain", wait_forever)
	await frames(1)
	remove_child(node)
	add(node).free()
	check_eq(trace, [])


func test_an_owners_listeners_stay_connected_as_they_were():
	var node = add(Node.new())
	node.child_entered_tree.connect(func(_child): note("once"), CONNECT_ONE_SHOT)
	node.child_entered_tree.connect(func(_child): note("always"))
	runner.replace(node, &"brain", wait_forever)
	await frames(1)
	check_eq(trace, [])
	node.add_child(Node.new())
	node.add_child(Node.new())
	check_eq(trace, ["once", "always", "always"])


func test_a_coroutine_may_await_its_owners_first_child():
	var node = add(Node.new())
	var handle = runner.replace(node, &"greet", func(): return await node.child_entered_tree)
	await frames(2)
	var child = Node.new()
	node.add_child(child)
	check_completed(handle, child)


func test_blocked_signals_stay_blocked_and_others_do_not_become_so():
	for blocked in [false, true]:
		var node = add(Node.new())
		node.set_block_signals(blocked)
		runner.replace(node, &"brain", wait_forever)
		await frames(1)
		remove_child(node)
		check_eq(add(node).is_blocking_signals(), blocked)


func test_the_owners_other_signals_are_not_lost_meanwhile():
	var actor = add(Actor.new(self))
	actor.poked.connect(note)
	var poke = func(_node): actor.poked.emit("poked")
	get_tree().node_added.connect(poke, CONNECT_ONE_SHOT)
	runner.start(actor.count_frames)
	await frames(1)
	check_eq(trace, ["poked"])


## One at the back would make the engine sort the children again after each `add_child`.
func test_the_internal_child_is_at_the_front_and_shifts_no_index():
	var node = add(Node.new())
	var children = [Node.new(), Node.new()]
	node.add_child(children[0])
	runner.replace(node, &"brain", wait_forever)
	node.add_child(children[1])
	await frames(1)
	check_eq(node.get_children(), children)
	check_eq([children[0].get_index(), node.get_child(-1)], [0, children[1]])
	check_eq(node.get_children(true).slice(1), children)


func test_is_internal_node_knows_ours_wherever_they_show():
	get_tree().node_added.connect(_note_if_internal)
	var level = add(Node.new())
	var own_runner = CoroutineRunner.new()
	level.add_child(own_runner)
	own_runner.replace(level, &"brain", count_frames)
	await frames(1)
	get_tree().node_added.disconnect(_note_if_internal)
	var found = level.find_children("*", "", true, false)
	found.erase(own_runner)
	check_eq(found.size(), 2)
	check(found.all(func(node): return node in trace))
	check_eq(trace.size(), 2)


func test_is_internal_node_knows_no_other_node():
	var spinner = add(SpinBox.new())
	var hidden = Node.new()
	add_child(hidden, false, Node.INTERNAL_MODE_FRONT)
	for node in [self, runner, CoroutineRunner.get_global(), hidden] + spinner.get_children(true):
		check_eq(CoroutineRunner.is_internal_node(node), false, str(node))


func test_errors_are_printed_while_the_internal_children_are_added():
	var node = add(Node.new())
	var other = CoroutineRunner.new()
	var complain = func(_node):
		note(Engine.print_error_messages)
		push_error("a complaint of the game")
	get_tree().node_added.connect(complain)
	add(other).replace(node, &"brain", count_frames)
	await frames(1)
	get_tree().node_added.disconnect(complain)
	check_eq(trace, [true, true, true])
	for entry in 3:
		expect_error("a complaint of the game")


func test_error_printing_that_the_game_turned_off_stays_off():
	Engine.print_error_messages = false
	runner.replace(add(Node.new()), &"brain", wait_forever)
	var setting = Engine.print_error_messages
	Engine.print_error_messages = true
	check_eq(setting, false)


## The node starts its first coroutine at `moment`.
func _child_signals_of_a_life(moment, owns):
	var node = Node.new()
	var heard = []
	for signal_name in CHILD_SIGNALS:
		node.connect(signal_name, func(_child = null): heard.append(signal_name))
	var reach = func(reached):
		if reached == moment:
			runner.replace(node, &"brain", wait_forever)
	reach.call("outside")
	node.add_child(Hook.new("_ready", reach.bind("child's _ready"), 0))
	node.tree_entered.connect(reach.bind("tree_entered"), CONNECT_ONE_SHOT)
	node.ready.connect(reach.bind("ready"))
	add(node)
	reach.call("inside")
	await frames(1)
	node.add_child(Node.new())
	reach.call("with children")
	await frames(1)
	remove_child(node)
	add(node)
	node.get_child(0).free()
	check_eq(runner.get_count(), 1 if owns else 0)
	node.free()
	await frames(1)
	return heard


func _note_if_internal(node):
	if CoroutineRunner.is_internal_node(node):
		note(node)
