@tool
extends "res://support/editor_case.gd"
## A tool script that uses a runner, in a scene that is being edited.


func test_a_tool_script_runs_until_its_scene_is_closed():
	check(Engine.is_editor_hint())
	var spinner = await open_scene()
	var before = spinner.steps
	await frames(5)
	check_eq(spinner.steps - before, 5)
	var handles = spinner.runner.get_coroutines()
	await close_scene()
	check_eq(handles.map(func(handle): return handle.is_done()), [true, true])


func test_a_saved_scene_holds_nothing_of_ours():
	var spinner = await open_scene()
	check_eq(spinner.find_children("*", "", true, false).size(), 5, "nodes while it runs")
	# Without a display there is no picture to make a preview of.
	EditorInterface.save_scene_as("res://saved.tscn", false)
	var text = FileAccess.get_file_as_string("res://saved.tscn")
	check_eq(text.count("[node "), 3, "nodes")
	check_eq(text.count("Coroutine"), 2, "the runner's name and type")
	check_contains(text, "speed_scale = 2.0")
	check(not "[connection" in text and not "metadata" in text, text)
	await close_scene()


func test_the_global_runner_works():
	await check_works(CoroutineRunner.get_global())
