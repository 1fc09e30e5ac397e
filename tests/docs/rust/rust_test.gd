extends "res://support/coroutine_case.gd"


func test_start_a_coroutine():
	var knight = add(SampleKnight.new())
	knight.poison()
	await frames(90)
	check_eq(knight.health, 90)
	knight.poison()
	await frames(300)
	check_eq(knight.health, 60)


func test_waits():
	var knight = add(SampleKnight.new())
	var parrying = knight.parry()
	await frames(1)
	knight.struck.emit(7)
	check_completed(parrying, 7)
	check_eq([await knight.parry().join(), now()], [0, 31])


func test_cleanup():
	var knight = add(SampleKnight.new())
	var flashing = knight.flash()
	await frames(1)
	check_eq(knight.modulate, Color.RED)
	flashing.stop()
	check_eq(knight.modulate, Color.WHITE)


func test_await_gdscript():
	var knight = add(SampleKnight.new())
	await knight.heal_by(value_after.bind(3, 25)).join()
	check_eq([knight.health, now()], [125, 3])


func test_locks_promises_and_channels():
	var numbers = CoroutineChannel.new()
	add(SampleCountdown.new()).count_down(2, numbers)
	for expected in [2, 1, null]:
		check_result(await numbers.receive(), expected != null, expected)
