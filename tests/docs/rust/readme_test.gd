extends "res://harness/case.gd"


func test_in_rust():
	var enemy = add(SampleEnemy.new())
	enemy.sprite.visibility_changed.connect(func(): note(enemy.sprite.visible))
	await enemy.blink().join()
	check_eq(trace, [false, true, false, true, false, true])
	check_eq(now(), 36)
