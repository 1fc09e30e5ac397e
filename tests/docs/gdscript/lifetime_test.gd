extends "res://example_case.gd"


class Unit:
	extends Node

	signal moved

	func take_turn():
		print(name)
		await moved


func test_scopes():
	var node = example()
	var patrolling = start(node.patrol)
	check_eq(node.modulate, Color.RED)
	await frames(6)
	check_eq(node.modulate, Color.WHITE)
	await frames(60)
	check_eq(node.modulate, Color.RED)
	patrolling.stop()
	check_eq(node.modulate, Color.WHITE)


func test_children():
	var node = example()
	start(node.dash)
	await seconds(1.0)
	check_eq(node.position, Vector2(100, 0))
	check_near(node.rotation, PI, 0.11)
	check_eq(node.runner.get_owned_by(node), [])


func test_freed_sources():
	var units = []
	for unit_name in ["Falls", "Fallen", "Survives"]:
		units.append(add(Unit.new()))
		units[-1].name = unit_name
	var playing = start(example().play_round.bind(units))
	units[1].free()
	units[0].free()
	await frames(1)
	units[2].moved.emit()
	await frames(1)
	check_eq(printed(), ["Falls", "Survives", "Round over"])
	check_completed(playing)
