extends "res://example_case.gd"


func test_coroutines_for_godot():
	example()
	await seconds(6.0)
	check_eq(printed(), ["0", "1", "2", "3"])
