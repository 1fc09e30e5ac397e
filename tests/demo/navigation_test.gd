extends "demo_case.gd"
## From the menu to each example and back.

const EXAMPLES = ["enemy", "cutscene", "pause", "loading", "swarm", "market"]


func test_the_buttons_lead_to_each_example_and_back():
	await open(MAIN)
	for example in EXAMPLES:
		click(example.capitalize())
		await _check_arrives(example_path(example))
		click("Back")
		await _check_arrives(MAIN)


func test_the_keys_lead_to_each_example_and_back():
	await open(MAIN)
	for index in EXAMPLES.size():
		tap(KEY_1 + index)
		await _check_arrives(example_path(EXAMPLES[index]))
		tap(KEY_ESCAPE)
		await _check_arrives(MAIN)


func test_leaving_in_mid_shake_stops_the_scenes_coroutines():
	await open(MAIN)
	tap(KEY_SPACE)
	await frames(5)
	var handles = scene.runner.get_coroutines()
	check_eq(handles.size(), 2, "the walk and the shake")
	click("Enemy")
	await _check_arrives(example_path("enemy"))
	for handle in handles:
		check_eq(handle.state, CoroutineHandle.STATE_STOPPED)


func _check_arrives(path):
	await frames(3)
	check_eq(scene.scene_file_path, path)
