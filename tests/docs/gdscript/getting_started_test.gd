extends "res://example_case.gd"


func test_a_first_coroutine():
	var label = example()
	await seconds(0.45)
	check_eq(label.text, "Hello")
	var enter = InputEventKey.new()
	enter.keycode = KEY_ENTER
	enter.pressed = true
	get_viewport().push_input(enter)
	check_eq(label.text, "Hello, traveller.")
	check_completed(label.typing)


func test_shake_a_camera():
	var camera = example()
	camera.on_explosion()
	var widest = 0.0
	for frame in 31:
		await frames(1)
		widest = maxf(widest, camera.offset.length())
	check(widest > 1.0, "it moved by %f pixels" % widest)
	check_near(camera.offset, Vector2.ZERO)
