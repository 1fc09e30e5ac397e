extends "demo_case.gd"
## The skippable cutscene example.


func test_watching_it_shows_each_line_and_gives_the_gem():
	await open(example_path("cutscene"))
	while not scene.cutscene.is_done():
		await frames(1)
		var line = part("Line")
		if line.is_visible_in_tree() and line.visible_ratio == 1.0 and line.text not in trace:
			note(line.text)
	check_eq(trace.size(), 2)
	check(now() > 9 * 60)
	_check_ending(1)


func test_one_press_finishes_a_line_and_the_next_dismisses_it():
	await open(example_path("cutscene"))
	await frames(130)
	check(part("Dialogue").visible and part("Line").visible_ratio < 0.5)
	for is_shown in [true, false]:
		hold(KEY_ENTER, true)
		await frames(3)
		hold(KEY_ENTER, false)
		await frames(1)
		check_eq([part("Line").visible_ratio, part("Dialogue").visible], [1.0, is_shown])


func test_skipping_at_any_point_ends_the_same_way():
	# In the walk, the typing, the pause after it, the animation and the choice.
	for delay in [10, 140, 210, 280, 560]:
		await open(example_path("cutscene"))
		frame_limit += delay
		await frames(delay)
		check(not scene.cutscene.is_done())
		click("Skip")
		await get_tree().process_frame
		_check_ending(1)
		await frames(5)
		_check_ending(1)


func test_replaying_resets_the_stage_and_abandons_the_old_run():
	await open(example_path("cutscene"))
	await frames(360)
	check(part("Gem").visible and part("Dialogue").visible)
	var old = scene.cutscene
	click("Replay")
	await frames(2)
	check_stopped(old, CoroutineHandle.REASON_REPLACED)
	check(not part("Gem").visible and not part("Dialogue").visible)
	check_near(part("Lid").rotation, 0.0)
	check(part("Hero").position.x < 150.0)
	tap(KEY_SPACE)
	await get_tree().process_frame
	_check_ending(1)
	tap(KEY_R)
	tap(KEY_SPACE)
	await get_tree().process_frame
	_check_ending(2)


func test_holding_skips_to_the_choice_and_the_rest_has_its_normal_pace():
	await open(example_path("cutscene"))
	hold(KEY_S, true)
	await within(200, part("Choice").is_visible, "the choice")
	check_eq([part("Gem").visible, scene.cutscene.is_skipping()], [true, false])
	await frames(120)
	hold(KEY_S, false)
	check(part("Choice").visible)
	var chosen_at = now()
	click("Run")
	await within(40, scene.cutscene.is_done, "the run home")
	check_near(now() - chosen_at, 32, 1)
	check(not part("Choice").visible)
	_check_ending(1)


func test_letting_go_early_skips_nothing():
	await open(example_path("cutscene"))
	part("Hold").button_down.emit()
	await frames(15)
	check_near(part("HoldProgress").value, 0.5, 0.05)
	part("Hold").button_up.emit()
	await frames(60)
	check_eq(part("HoldProgress").value, 0.0)
	check(part("Hero").position.x < 600.0)


func _check_ending(gems):
	check_completed(scene.cutscene)
	check_eq(part("GemCount").text, "Gems: %d" % gems)
	check_eq(part("Hero").position, Vector2(960, 420))
	check_near(part("Lid").rotation, 1.3)
	check(not part("Gem").visible, "the gem is still shown")
	check(not part("Dialogue").visible, "the dialogue is still shown")
	check(part("Skip").disabled)
