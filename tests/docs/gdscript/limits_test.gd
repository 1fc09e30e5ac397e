extends "res://example_case.gd"


func test_common_mistakes():
	await start(example().visit).join()
	check_eq([now(), printed()], [96, []])
	check(not _compiles(_wrong(0)))
	check_eq(logged("is a coroutine, so it must be called with").size(), 1)
	await start(node_of(_wrong(1)).visit).join()
	check_eq(now(), 96 + 60, "it did not wait for the knocks")
	check(not _compiles(_wrong(2)))
	await start(node_of(_wrong(3)).visit).join()
	check("Somebody is home" in printed())


func test_a_guard_in_a_loop():
	check_eq(await _flashes_of(example()), [true, false, false])


func test_two_cleanups_that_restore_one_value():
	var nodes = [example(), node_of(_wrong(0))]
	for hit in 2:
		for node in nodes:
			node.hit()
		await seconds(0.25)
	await seconds(0.5)
	check_eq(nodes.map(func(node): return node.modulate), [Color.WHITE, Color.RED])


func test_a_call_without_await_is_not_part_of_the_coroutine():
	start(example().celebrate).stop()
	await seconds(1.5)
	check_eq(printed(), ["This is printed even after a stop"])


func test_a_worker_emits_during_a_plain_await():
	var baking = start(example().bake)
	await eventually(baking.is_done)
	check_completed(baking, 42)


## The block, with one of the lines that it marks as wrong in the place of the line below.
func _wrong(index):
	var marks = RegEx.create_from_string("# Wrong: (.*)\\n.*")
	return marks.sub(source(), "$1", false, marks.search_all(source())[index].get_start())


func _compiles(text):
	allow_errors("Parse Error")
	var script = GDScript.new()
	script.source_code = text
	return script.reload() == OK


func _flashes_of(node):
	start(node.flash_three_times)
	var seen = []
	await seconds(0.75)
	for flash in 3:
		seen.append(node.modulate == Color.RED)
		await seconds(1.0)
	return seen
