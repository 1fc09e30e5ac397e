extends "demo_case.gd"
## The loading screen example.


func test_the_island_is_spawned_over_many_frames_with_progress():
	await open(example_path("loading"))
	check(part("LoadingScreen").visible)
	await eventually(_watch_progress)
	check(trace.size() >= 5, "spawned in only %d frames" % trace.size())
	check(trace.all(func(counts): return counts[0] == counts[1]), "the bar counts the tiles")
	_check_island()


func test_rebuilding_gives_another_island():
	await open(example_path("loading"))
	await eventually(_is_built)
	var old = _textures()
	click("Rebuild")
	check(part("LoadingScreen").visible)
	await eventually(_is_built)
	_check_island()
	check(_textures() != old)


func test_rebuilding_halfway_leaves_one_whole_island():
	await open(example_path("loading"))
	await eventually(func(): return scene.island.get_child_count() > 0)
	check(not _is_built())
	tap(KEY_SPACE)
	await eventually(_is_built)
	_check_island()


func _watch_progress():
	if scene.island.get_child_count() > 0 and not _is_built():
		note([int(part("Progress").value), scene.island.get_child_count()])
	return _is_built()


func _is_built():
	return not part("LoadingScreen").visible


func _textures():
	return scene.island.get_children().map(func(tile): return tile.texture)


func _check_island():
	var count = scene.GRID.x * scene.GRID.y
	check_eq(scene.island.get_child_count(), count)
	check(null not in _textures())
	check_contains(part("Summary").text, "%d tiles" % count)
	check_eq(scene.runner.get_count(), 0)
