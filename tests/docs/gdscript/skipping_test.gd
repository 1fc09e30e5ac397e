extends "res://example_case.gd"

const Animations = preload("res://support/animations.gd")


func test_process_mode():
	var menu = start(example().pause_menu)
	await frames(5)
	check(get_tree().paused)
	Input.action_press(&"ui_cancel")
	await frames(1)
	Input.action_release(&"ui_cancel")
	check_completed(menu)
	check(not get_tree().paused)


func test_driving_a_source():
	var node = example()
	var player = Animations.player_for(node)
	player.get_animation_library(&"").rename_animation(&"slide", &"strike")
	var handle = start(node.strike.bind(player))
	handle.pause()
	await seconds(1.0)
	check_eq([node.position, node.modulate], [Vector2.ZERO, Color.WHITE])
	handle.resume()
	await handle.join()
	check_eq([node.position, node.modulate], [Vector2(100, 0), Color.RED])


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
		check_near(get_process_delta_time() * 60.0, 4.0 if pressed else 1.0)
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


func test_skipping():
	var node = example()
	var handle = start(node.story)
	await frames(5)
	handle.skip()
	check_eq([handle.is_skipping(), handle.is_done()], [false, false])
	node.chosen.emit("A friend")
	check_eq([await handle.join(), now()], ["A friend", 125])


func test_sources():
	var node = example()
	start(node.lunge)
	await seconds(0.5)
	node.stun()
	await seconds(1.0)
	check_near(node.position.x, 50.0, 4.0)
