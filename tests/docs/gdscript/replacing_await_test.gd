extends "res://example_case.gd"

const Animations = preload("res://support/animations.gd")


func test_keep_the_awaits():
	var node = example()
	var sprite = add(Animations.sprite())
	sprite.sprite_frames.rename_animation(&"long", &"strike")
	var attack = node.begin_attack(sprite)
	attack.pause()
	await seconds(1.0)
	check_eq(node.position.x, 0.0)
	attack.resume()
	attack.skip()
	check_eq([attack.is_done(), node.position.x, sprite.frame], [true, 100.0, 9])
	attack = node.begin_attack(sprite)
	attack.speed_scale = 2.0
	await attack.join()
	check_near(now(), 60 + 90, 3)


func test_a_token_against_overlapping_calls():
	await _check_messages(example())


func test_a_token_against_overlapping_calls_2():
	await _check_messages(example())


func test_a_home_made_race():
	await _check_answers(example())


func test_a_home_made_race_2():
	var node = example()
	await _check_answers(node)
	start(node.ask).stop()
	check_eq(node.accepted.get_connections(), [])
	check_eq(await start(node.ask).join(), false)
	check_eq(now(), 602)


func test_undoing_on_every_way_out():
	var node = example()
	var player = add(Node.new())
	start(node.talk_to.bind(player))
	node.dismissed.emit()
	check_eq(player.is_physics_processing(), true)
	start(node.talk_to.bind(player))
	check_eq(player.is_physics_processing(), false)
	node.free()
	check_eq(player.is_physics_processing(), true)


func _check_messages(node):
	node.show_message("first")
	await seconds(1.0)
	node.show_message("second")
	await seconds(1.5)
	check_eq(node.message, "second")
	await seconds(0.6)
	check_eq(node.message, "")


func _check_answers(node):
	for answer in [node.accepted, node.declined]:
		var asking = start(node.ask)
		answer.emit()
		await frames(1)
		check_completed(asking, answer == node.accepted)
		check_eq(node.accepted.get_connections() + node.declined.get_connections(), [])
