extends "res://example_case.gd"


func test_in_gdscript():
	var enemy = example()
	await seconds(1.5)
	check_near(enemy.position, Vector2(100, 0), 4.0)
	var stunned_at = enemy.position
	enemy.hit()
	await seconds(1.0)
	enemy.hit()
	await seconds(1.4)
	check_eq([enemy.position, enemy.modulate], [stunned_at, Color.BLUE])
	await seconds(0.5)
	check_eq(enemy.modulate, Color.WHITE)
	check(enemy.position.x > stunned_at.x, "it patrols again")
	var brains = enemy.runner.get_owned_by(enemy)
	check_eq(brains.size(), 1)
	enemy.free()
	check_stopped(brains[0], CoroutineHandle.REASON_OWNER_FREED)
