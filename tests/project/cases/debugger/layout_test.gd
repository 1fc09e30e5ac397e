extends "res://cases/debugger/monitor_case.gd"
## The size of a monitor, and where its parts lie.


func test_one_that_is_simply_added_fits_the_window_with_margins():
	_start("listed")
	expect_error("the length is NaN")
	runner.start(sleep.bind(NAN))
	var screen = await _show(Vector2i(320, 180), Node2D.new())
	for size in [Vector2i(320, 180), Vector2i(640, 360), Vector2i(320, 180)]:
		screen.size = size
		await frames(3)
		var window = Rect2(Vector2.ZERO, size)
		check_near(monitor.get_global_rect().position, Vector2(8, 8))
		check_near(monitor.get_global_rect().end, window.grow(-8.0).end, 0.01)
		for part in ["Filter", "Live", "Failures", "Profile", "Summary"]:
			check(window.grow(-11.0).encloses(user.part(part).get_global_rect()), part)
	check_eq(user.names()[0], "listed")


func test_it_leaves_most_of_a_large_window_to_the_game_and_fits_under_a_pause():
	get_tree().paused = true
	await _show(Vector2i(1920, 1080), CanvasLayer.new())
	check_eq(monitor.get_rect(), Rect2(8, 8, 1136, 360))


func test_a_size_that_the_game_sets_stays():
	var screen = await _show(Vector2i(800, 600), Control.new())
	monitor.size = Vector2(500, 300)
	screen.size = Vector2i(900, 700)
	await frames(3)
	check_eq(monitor.size, Vector2(500, 300))
	await _open()
	check_eq(monitor.get_rect(), Rect2(0, 0, 1100, 600))


func test_a_container_keeps_its_say():
	var box = MarginContainer.new()
	box.size = Vector2(170, 300)
	await _show(Vector2i(800, 600), box)
	check_eq(monitor.get_rect(), Rect2(Vector2.ZERO, box.size))


func test_in_a_low_one_the_details_are_beside_the_list():
	if _skip_without_fonts():
		return
	_start("chosen")
	await _open()
	user.click_cell("chosen")
	await frames(3)
	var live = user.part("Live")
	check(user.part("Details").global_position.y >= live.get_global_rect().end.y)
	monitor.size.y = 200
	await frames(2)
	await _refresh()
	check(user.part("Details").global_position.x >= live.get_global_rect().end.x)
	check_eq(monitor.size.y, 200.0)


func test_a_long_file_name_is_shown_with_its_line():
	if _skip_without_fonts() or skip_in_release():
		return
	var script = GDScript.new()
	script.source_code = "signal never\nfunc wait():\n\tawait never"
	script.resource_path = "res://the_state_machine_of_the_player.gd"
	script.reload()
	runner.start(script.new().wait)
	await _open()
	monitor.size.x = 800
	await _refresh()
	check_eq(user.cell("wait", "Waiting at"), "the_state_machine_of_the_player.gd:3")
	check_eq(user.cut_short("Waiting at"), [])


func test_the_columns_of_profiling_come_with_it():
	_start("listed")
	await _open()
	check_eq(user.column("CPU"), -1)
	await _press("Profile")
	check(user.column("CPU") > 0 and user.column("Started at") > 0)


func _show(size, parent):
	_allow_container_errors()
	var screen = add(SubViewport.new())
	screen.size = size
	monitor = CoroutineMonitor.new()
	user = ViewUser.new(monitor)
	screen.add_child(parent)
	parent.add_child(monitor)
	await frames(3)
	return screen
