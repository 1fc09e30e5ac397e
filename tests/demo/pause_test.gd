extends "demo_case.gd"
## The pause menu and hit-stop example.


func test_a_blow_freezes_the_game_but_not_the_shake():
	await _open_and_strike()
	# On a busy machine, the blow's own freeze may not last three frames.
	scene.hit_stop.freeze(1.0)
	await frames(1)
	var places = _places()
	var offset = scene.camera.offset
	await frames(2)
	check_eq(_places(), places)
	check(scene.camera.offset != offset, "the shake stands still")
	check_eq(part("HitCount").text, "Hits: 1")
	await eventually(func(): return Engine.time_scale == 1.0)
	await frames(30)
	check(_places() != places)
	check(not part("Spark").visible)
	check_eq(scene.camera.offset, Vector2.ZERO)


func test_overlapping_freezes_give_time_back():
	await _open_and_strike()
	scene.hit_stop.freeze(0.05)
	check_eq(Engine.time_scale, 0.0)
	await eventually(func(): return Engine.time_scale == 1.0)


func test_the_menu_holds_the_game_and_counts_down():
	await open(example_path("pause"))
	click("Pause")
	var places = _places()
	tap(KEY_SPACE)
	await frames(30)
	check(part("PauseMenu").visible)
	click("Resume")
	while get_tree().paused:
		check_eq(_places(), places)
		if part("Heading").text not in trace:
			note(part("Heading").text)
		await frames(1)
	check_eq(trace, ["3", "2", "1"])
	await frames(10)
	check(not part("PauseMenu").visible)
	check(_places() != places)
	check_eq(part("HitCount").text, "Hits: 0")


func test_a_pause_during_a_freeze_can_be_resumed():
	await _open_and_strike()
	tap(KEY_P)
	await eventually(func(): return Engine.time_scale == 1.0)
	check(get_tree().paused)
	tap(KEY_P)
	await within(90, func(): return not get_tree().paused, "unpaused")


func test_leaving_while_paused_and_frozen_restores_both():
	await _open_and_strike()
	tap(KEY_P)
	await frames(1)
	check(get_tree().paused)
	click("Back")
	await frames(2)
	check_eq(scene.scene_file_path, MAIN)
	check_eq([get_tree().paused, Engine.time_scale], [false, 1.0])


func _open_and_strike():
	await open(example_path("pause"))
	click("Strike")
	await within(15, func(): return Engine.time_scale == 0.0, "frozen")


func _places():
	return part("Spectators").get_children().map(func(slime): return slime.position)
