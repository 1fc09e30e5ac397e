extends "res://support/coroutine_case.gd"
## Runner properties as scenes store them.

const SCENE = "res://cases/surface/stored_runners.tscn"
const DEFAULTS = {
	"process_callback": 1,
	"speed_scale": 1.0,
	"frame_budget_usec": 0,
	"max_steps_per_frame": 0,
	"profiling": false,
}
const STORED = {
	"process_callback": 0,
	"speed_scale": 2.0,
	"frame_budget_usec": 1500,
	"max_steps_per_frame": 40,
	"profiling": true,
}


func test_stored_properties_load():
	var root = add(load(SCENE).instantiate())
	_check_properties(root.get_node("Physics"), STORED)
	_check_properties(root.get_node("Default"), DEFAULTS)
	check_eq(root.get_node("Manual").process_callback, CoroutineRunner.CALLBACK_MANUAL)


func test_drives_sources_is_on_unless_a_scene_stores_that_it_is_off():
	var root = add(load(SCENE).instantiate())
	check(root.get_node("Physics").drives_sources and root.get_node("Default").drives_sources)
	runner.drives_sources = false
	var scene = PackedScene.new()
	scene.pack(runner)
	check_eq(add(scene.instantiate()).start(wait_forever).drives_sources, false)


func test_stored_properties_take_effect():
	runner = add(load(SCENE).instantiate()).get_node("Physics")
	var handle = runner.start(func(): return [await sleep(1.0), Engine.is_in_physics_frame()])
	await frames(30)
	check_completed(handle, [30, true])


func test_a_busy_runner_packs_its_properties_and_nothing_else():
	for key in STORED:
		runner.set(key, STORED[key])
	runner.start(count_frames)
	await frames(2)
	var scene = PackedScene.new()
	check_eq(scene.pack(runner), OK)
	check_eq(scene.get_state().get_node_count(), 1)
	check_eq(scene.get_state().get_node_property_count(0), STORED.size())
	_check_properties(add(scene.instantiate()), STORED)


func _check_properties(node, expected):
	for key in expected:
		check_eq(node.get(key), expected[key], key)
