extends "res://example_case.gd"


func test_a_call_without_await_is_not_part_of_the_coroutine():
	start(example().celebrate).stop()
	await seconds(1.5)
	check_eq(printed(), ["This is printed even after a stop"])


func test_a_worker_emits_during_a_plain_await():
	var baking = start(example().bake)
	await eventually(baking.is_done)
	check_completed(baking, 42)


func test_an_owner_node_gets_an_internal_child():
	var node = example()
	node.add_child(Node.new())
	node.runner.start(node.runner.wait_seconds.bind(1.0)).owner = node
	await frames(1)
	check_eq(node.get_child_count(true), 2)
	check_eq(node.count_nodes(node), 2, "itself and its one child")
