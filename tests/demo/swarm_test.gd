extends "demo_case.gd"
## The swarm example.


func test_every_firefly_flies_on_after_its_first_flight():
	await open(example_path("swarm"))
	check_eq(scene.runner.get_count(), 10_000)
	var first = scene.runner.get_coroutines()
	await frames(185)
	check(first.all(func(flight): return flight.state == CoroutineHandle.STATE_COMPLETED))
	check_eq(scene.runner.get_count(), 10_000)
	check(scene.arrivals >= 10_000)
	check_contains(part("Stats").text, "10000 coroutines")
	var before = _places()
	await frames(5)
	var after = _places()
	check(range(10_000).all(func(index): return before[index] != after[index]))


func test_scattering_replaces_every_flight():
	await open(example_path("swarm"))
	var first = scene.runner.get_coroutines()
	click("Scatter")
	check(first.all(func(flight): return flight.state == CoroutineHandle.STATE_STOPPED))
	await frames(37)
	check_eq(scene.runner.get_count(), 10_000)
	check(_places().all(func(place): return place.length() > scene.RADIUS * 0.8))


func test_the_monitor_lists_the_flights():
	await open(example_path("swarm"))
	var list = part("Monitor").find_children("*", "Tree", true, false).front()
	await eventually(func(): return list.get_root() and list.get_root().get_child_count() > 0)
	check_eq(list.get_root().get_child(0).get_text(0), "move_to")
	check(part("Monitor").is_visible_in_tree())
	check(get_viewport().get_visible_rect().encloses(part("Monitor").get_global_rect()))


func _places():
	return scene.fireflies.get_children().map(func(firefly): return firefly.position)
