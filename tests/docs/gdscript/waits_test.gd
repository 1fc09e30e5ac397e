extends "res://example_case.gd"

const Animations = preload("res://support/animations.gd")


func test_frames():
	var node = example()
	var fading = start(node.fade_out)
	await frames(15)
	check_near(node.modulate.a, 0.5)
	await frames(16)
	check_eq(node.modulate.a, 0.0)
	check_completed(fading)


func test_time():
	var node = example()
	node.fired.connect(func(): note(now()))
	start(node.keep_firing)
	await frames(30)
	check_eq(trace, [8, 15, 23, 30])


func test_conditions():
	var node = example()
	await start(node.enter).join()
	check_eq([printed(), now()], [["Giving up"], 120])
	start(node.enter)
	node.is_open = true
	await frames(2)
	check_eq(printed(), ["Giving up", "Walking in"])


func test_input():
	var node = example()
	var label = add(Label.new())
	var saying = start(node.say.bind(label, "a".repeat(200)))
	await frames(59)
	check(label.visible_ratio < 1.0)
	await frames(1)
	check_eq(label.visible_ratio, 1.0)
	saying.stop()
	check(not label.visible)
	saying = start(node.say.bind(label, "a".repeat(200)))
	for is_shown in [true, false]:
		await frames(5)
		Input.action_press(&"ui_accept")
		await frames(2)
		Input.action_release(&"ui_accept")
		check_eq([label.visible_ratio, label.visible], [1.0, is_shown])
	check_completed(saying)
	saying = start(node.say.bind(label, "Skipped"))
	saying.skip()
	check_completed(saying)
	# While it types, and while it waits for the second press.
	for delay in [1, 10]:
		saying = start(node.say.bind(label, "a".repeat(20)))
		await frames(delay)
		saying.skip()
		check_completed(saying)
		check_eq([label.visible_ratio, label.visible], [1.0, false])


func test_signals():
	var node = example()
	var asking = start(node.ask)
	node.answered.emit("yes")
	check_completed(asking, "yes")
	check_eq([await start(node.ask).join(), now()], ["silence", 300])


func test_several_at_once():
	var node = example()
	var casting = start(node.cast)
	await frames(15)
	node.cancelled.emit()
	await frames(30)
	check_completed(casting, "fizzle")
	check_near(node.position, Vector2(0, -10))
	check_eq([await start(node.cast).join(), now()], ["fireball", 105])
	check_eq(node.position, Vector2(0, -20))


func test_timeouts():
	var node = example()
	check_eq([await start(node.take_turn).join(), now()], ["pass", 180])
	node.moved.emit.call_deferred()
	check_eq(await start(node.take_turn).join(), "attack")


func test_loading_and_threads():
	var node = example()
	var loading = start(node.load_level.bind("res://support/empty.tscn"))
	await eventually(loading.is_done)
	check_eq(node.get_child(0).scene_file_path, "res://support/empty.tscn")
	check_eq(printed(), ["1000 heights"])


func test_budgets():
	var node = example()
	# No machine then plants them all within the budget.
	node.child_entered_tree.connect(func(_tree): OS.delay_usec(1))
	var planting = start(node.plant_forest)
	check(node.get_child_count() < 5000, "it planted all in one frame")
	await eventually(planting.is_done)
	check_eq(node.get_child_count(), 5000)


func test_tweens_animations_and_sounds():
	var node = example()
	var player = Animations.player_for(node)
	player.get_animation_library(&"").rename_animation(&"slide", &"wave")
	start(node.leave.bind(player))
	await seconds(1.0)
	check_near(node.position.x, 150.0, 8.0)
	await seconds(0.75)
	check_eq([node.position, node.visible], [Vector2(300, 0), true])
	await seconds(0.5)
	check_near(node.scale, Vector2(0.1, 0.1))
	check_eq(node.visible, false)


func test_shaking_a_camera():
	var node = example()
	var camera = add(Camera2D.new())
	node.quake(camera)
	node.gunshot(camera)
	await seconds(4.0)
	check(runner.get_shake_offset(camera) != Vector2.ZERO)
	await seconds(1.0)
	check_eq(runner.get_shake_offset(camera), Vector2.ZERO)


func test_keeping_a_wait():
	var logo = example()
	for length in [0.5, 2.0]:
		var began = now()
		await start(logo.show_logo.bind(runner.wait_seconds.bind(length))).join()
		check_eq(now() - began, roundi(60 * maxf(length, 1.0)))
	check(not logo.visible)
