extends "res://harness/case.gd"


func test_godot_coroutines():
	var enemy = add(SampleEnemy.new())
	var blinking = enemy.blink()
	await frames(1)
	enemy.process_mode = Node.PROCESS_MODE_DISABLED
	await frames(60)
	check_eq([enemy.sprite.visible, blinking.is_done()], [false, false])
	enemy.free()
	check_stopped(blinking, CoroutineHandle.REASON_OWNER_FREED)


func test_it_blinks_three_times():
	var enemy = add(SampleEnemy.new())
	enemy.sprite.visibility_changed.connect(func(): note(enemy.sprite.visible))
	await enemy.blink().join()
	check_eq(trace, [false, true, false, true, false, true])
	check_eq(now(), 36)
