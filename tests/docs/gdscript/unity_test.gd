extends "res://example_case.gd"


func test_an_example():
	var spawner = example()
	for wave in 3:
		await seconds(1.9)
		check_eq(spawner.get_child_count(), 0)
		await seconds(0.5)
		check_eq(spawner.get_child_count(), wave + 1)
		check_eq(printed(), [])
		for enemy in spawner.get_children():
			enemy.free()
	await frames(1)
	check_eq(printed(), ["All waves cleared"])
