extends "res://example_case.gd"

const WARNINGS = "debug/gdscript/warnings/"


func test_parentheses_after_the_function():
	example().enter()
	await seconds(1.1)
	check_eq(printed(), ["Hello, Ada"])
	check(not _compiles(_wrong()))
	check_eq(logged("is a coroutine, so it must be called with").size(), 1)


func test_awaiting_start_without_join():
	for node in [example(), node_of(_wrong())]:
		start(node.enter)
		await seconds(1.1)
	check_eq(printed(), ["The door is open", "Walking in", "Walking in", "The door is open"])


func test_awaiting_ended_too_late():
	var right = start(example().show_logo)
	var wrong = start(node_of(_wrong()).show_logo)
	await seconds(5.0)
	check_completed(right)
	check_eq(wrong.state, CoroutineHandle.STATE_RUNNING)


func test_inferring_the_type_of_a_wait():
	var node = example()
	await start(node.turn).join()
	check_near(node.rotation, 1.0 / 60.0)
	check(not _compiles(_wrong()))


func test_testing_a_result_without_ok():
	await start(example().knock).join()
	check_eq(printed(), [])
	await start(node_of(_wrong()).knock).join()
	check_eq(printed(), ["Somebody is home"])


func test_a_guard_in_a_loop():
	check_eq(await _flashes_of(example()), [true, false, false])


func test_a_guard_in_a_loop_2():
	check_eq(await _flashes_of(example()), [true, true, true])


func test_two_guards_that_restore_one_value():
	var nodes = [example(), example(), node_of(source().replace("var _second", "#"))]
	var handles = nodes.map(func(node): return start(node.charge))
	await seconds(0.75)
	handles[1].stop()
	await seconds(0.5)
	check_eq(nodes.map(func(node): return node.modulate), [Color.RED, Color.WHITE, Color.WHITE])


func test_two_guards_that_restore_one_value_2():
	var nodes = [example(), node_of(_wrong())]
	for hit in 2:
		for node in nodes:
			node.hit()
		await seconds(0.25)
	await seconds(0.5)
	check_eq(nodes.map(func(node): return node.modulate), [Color.WHITE, Color.RED])


func test_a_tween_that_outlives_a_stop():
	var nodes = [example(), node_of(_wrong())]
	var handles = nodes.map(func(node): return start(node.slide))
	await seconds(0.5)
	for handle in handles:
		handle.stop()
	await seconds(1.0)
	check_near(nodes[0].position.x, 50.0, 4.0)
	check_near(nodes[1].position.x, 100.0)


func test_godot_s_strict_warnings():
	var raised = []
	for property in ProjectSettings.get_property_list():
		if property.name.begins_with(WARNINGS) and property.type == TYPE_INT:
			if await _raises(property.name, source()):
				raised.append(property.name.trim_prefix(WARNINGS))
	raised.sort()
	var listed = [
		"inferred_declaration",
		"return_value_discarded",
		"unsafe_call_argument",
		"unsafe_cast",
		"unsafe_method_access",
		"unsafe_property_access",
	]
	check_eq(raised, listed)

	var gem = Node2D.new()
	var node = example()
	check_completed(start(node.collect.bind(func(): return gem, add(AnimationPlayer.new()))))
	check_eq(gem.get_parent(), node)


## The block, with each line that it marks as wrong in the place of the line below.
func _wrong():
	return RegEx.create_from_string("# Wrong: (.*)\\n.*").sub(source(), "$1", true)


func _compiles(text):
	allow_errors("Parse Error")
	var script = GDScript.new()
	script.source_code = text
	return script.reload() == OK


func _raises(warning, text):
	var level = ProjectSettings.get_setting(warning)
	ProjectSettings.set_setting(warning, 2)
	await frames(1)
	var compiles = _compiles(text)
	ProjectSettings.set_setting(warning, level)
	await frames(1)
	return not compiles


func _flashes_of(node):
	start(node.flash_three_times)
	var seen = []
	await seconds(0.75)
	for flash in 3:
		seen.append(node.modulate == Color.RED)
		await seconds(1.0)
	return seen
