extends "res://example_case.gd"


func test_a_token_against_overlapping_calls():
	var node = example()
	node.show_message("first")
	await seconds(1.0)
	node.show_message("second")
	await seconds(1.5)
	check_eq(node.message, "second")
	await seconds(0.6)
	check_eq(node.message, "")


func test_the_switch():
	var hero = example()
	hero.die()
	await seconds(1.0)
	get_tree().paused = true
	await seconds(2.0)
	get_tree().paused = false
	await seconds(0.9)
	check_eq(printed(), [])
	await seconds(0.2)
	check_eq(printed(), ["Game over"])
	hero.runner.pauses_awaits = false
