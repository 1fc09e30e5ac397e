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
