extends "res://support/coroutine_case.gd"
## Unscaled time, when the game sets the time scale after the engine has read it for a frame.


func test_a_hit_stop_in_a_physics_callback_does_not_make_it_jump():
	if not ClassDB.class_exists(&"Area2D"):
		skip("needs physics")
		return
	var sword = _add_area(Vector2(500, 0))
	_add_area(Vector2.ZERO).area_entered.connect(func(_area): Engine.time_scale = 0.02)
	start_with(_note_deltas, {"ignore_time_scale": true})
	await frames(3)
	sword.position = Vector2.ZERO
	await frames(5)
	check_eq(Engine.time_scale, 0.02)
	_check_deltas()


func test_a_time_scale_of_zero_comes_and_goes_without_a_jump():
	start_with(_note_deltas, {"ignore_time_scale": true})
	for scale in [0.0, 2.0, 0.0, 1.0]:
		get_tree().physics_frame.connect(Engine.set_time_scale.bind(scale), CONNECT_ONE_SHOT)
		await frames(2)
	_check_deltas()


func _add_area(where):
	var area = ClassDB.instantiate(&"Area2D")
	var collider = ClassDB.instantiate(&"CollisionShape2D")
	collider.shape = ClassDB.instantiate(&"CircleShape2D")
	area.add_child(collider)
	area.position = where
	return add(area)


func _note_deltas():
	while true:
		note(await runner.wait_next_frame())


func _check_deltas():
	check_eq(trace.size(), 8)
	for delta in trace:
		check_near(delta, FRAME, 1e-8)
