extends "res://example_case.gd"

const Animations = preload("res://support/animations.gd")


func test_waits():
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


func test_sprites_and_animation_trees():
	var node = example()
	var player = Animations.player_for(node)
	var machine = Animations.machine()
	player.get_animation_library(&"").rename_animation(&"slide", &"attack")
	machine.rename_node(&"slide", &"attack")
	machine.get_node(&"attack").animation = &"attack"
	var tree = Animations.tree_for(player, machine)
	await frames(3)
	check_eq(await start(node.attack.bind(tree)).join(), true)
	check_near(now(), 35, 1)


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


func test_shaking_a_camera():
	var node = example()
	var camera = add(Camera2D.new())
	node.quake(camera)
	node.gunshot(camera)
	await seconds(4.0)
	check(camera.offset != Vector2.ZERO)
	await seconds(1.0)
	check_eq(camera.offset, Vector2.ZERO)
