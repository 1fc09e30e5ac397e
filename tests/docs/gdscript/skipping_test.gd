extends "res://example_case.gd"


func test_skip_a_cutscene():
	var it = example()
	it.cutscene = start(it.runner.wait_seconds.bind(100.0))
	for pressed in [true, false]:
		var event = InputEventAction.new()
		event.action = &"ui_cancel"
		event.pressed = pressed
		Input.parse_input_event(event)
		await frames(20)
		check_eq(it.cutscene.is_skipping(), pressed)
		check_near(get_process_delta_time() * 60.0, 8.0 if pressed else 1.0)
	it.cutscene.stop()


func test_battle_speed():
	var it = example()
	for speed in [3.0, 2.0]:
		it.set_battle_speed(speed)
		await frames(8)
		check_near(get_process_delta_time() * 60.0, speed)
	it.battle_ended.emit()
	await frames(20)
	check_near(get_process_delta_time() * 60.0, 1.0)
