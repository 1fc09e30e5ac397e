extends "demo_case.gd"
## The main scene.


func test_it_is_the_main_scene():
	check_eq(ProjectSettings.get_setting("application/run/main_scene"), MAIN)


func test_the_camera_follows_the_hero_without_shaking():
	await open(MAIN)
	var camera = part("Camera2D")
	var origin = camera.get_screen_center_position()
	check_eq(await _offsets(120), [])
	check(camera.get_screen_center_position().distance_to(origin) > 150.0)
	check(camera.get_screen_center_position().distance_to(part("Hero").position) < 100.0)


func test_the_key_shakes_the_camera_while_it_follows():
	await open(MAIN)
	var origin = part("Camera2D").global_position
	tap(KEY_SPACE)
	check_near((await _offsets(60)).size(), part("Duration").value * 60, 2)
	check_eq(_noise(), Vector2.ZERO)
	check(part("Camera2D").global_position.distance_to(origin) > 100.0)


func test_the_button_shakes_the_camera():
	await open(MAIN)
	click("Shake")
	check(_peak(await _offsets(60)) > 5.0)
	check_eq(_noise(), Vector2.ZERO)


func test_the_duration_slider_sets_how_long():
	await open(MAIN)
	click("Duration", Vector2(0.7, 0.5))
	var seconds = part("Duration").value
	check(seconds > 1.5)
	check_eq(part("Duration").get_node("../DurationValue").text, "%.1f s" % seconds)
	tap(KEY_SPACE)
	check_near((await _offsets(200)).size(), seconds * 60, 2)


func test_the_magnitude_slider_sets_how_far():
	await open(MAIN)
	for share in [0.1, 0.95]:
		click("Magnitude", Vector2(share, 0.5))
		var pixels = part("Magnitude").value
		check_near(pixels, share * 80, 8)
		tap(KEY_SPACE)
		var peak = _peak(await _offsets(60))
		check(peak > pixels * 0.4 and peak <= pixels, "%f px of %f" % [peak, pixels])


func test_the_frequency_slider_sets_how_fast():
	await open(MAIN)
	var distances = []
	for share in [0.06, 0.6]:
		click("Frequency", Vector2(share, 0.5))
		tap(KEY_SPACE)
		var offsets = await _offsets(60)
		var distance = 0.0
		for index in range(1, offsets.size()):
			distance += offsets[index].distance_to(offsets[index - 1])
		distances.append(distance)
	check(distances[1] > distances[0] * 3.0, str(distances))


func test_the_scale_slider_acts_on_a_running_shake():
	await open(MAIN)
	tap(KEY_Q)
	await frames(5)
	var full = _noise()
	click("ShakeScale", Vector2(0.25, 0.5))
	var percent = part("ShakeScale").value
	check_near(percent, 50, 15)
	check_near(_noise(), full * percent / 100.0)
	check_eq(part("ShakeScale").get_node("../ShakeScaleValue").text, "%d%%" % percent)


func test_a_gunshot_leaves_the_quake_running():
	await open(MAIN)
	tap(KEY_Q)
	check(_peak(await _offsets(30)) <= 12.0)
	var shots = []
	for index in 3:
		click("Gunshot")
		shots += await _offsets(10)
	check(_peak(shots) > 16.0)
	var rest = await _offsets(260)
	check_near(rest.size(), 240, 2)
	check(_peak(rest) <= 12.0)
	check_eq(_noise(), Vector2.ZERO)


func test_the_scripted_run_sees_a_shake_that_comes_to_rest():
	await open(MAIN)
	var report = runner.start(scene.get_node("ScriptedRun").report_shake)
	await frames(60)
	check_completed(report, true)


func _noise():
	return scene.runner.get_shake_offset(part("Camera2D"))


## Gives the camera's noise in each of the next frames in which the camera has any.
func _offsets(count):
	var offsets = []
	for index in count:
		await frames(1)
		if _noise() != Vector2.ZERO:
			offsets.append(_noise())
	return offsets


func _peak(offsets):
	return offsets.reduce(func(peak, offset): return maxf(peak, offset.length()), 0.0)
