extends "res://support/coroutine_case.gd"
## A skip that meets a signal, while sources play or stand by.


func test_a_skip_does_not_go_on_inside_a_physics_callback():
	if not ClassDB.class_exists(&"Area2D"):
		return skip("needs 2D physics")
	var plate = _shaped(&"Area2D", Vector2(0, 60))
	var gate = _shaped(&"StaticBody2D", Vector2(0, 500))
	var body = func():
		await plate.body_entered
		await runner.wait_seconds(0.5)
		gate.get_child(0).disabled = true
	var handle = runner.start(body)
	_shaped(&"RigidBody2D", Vector2.ZERO)
	handle.skip()
	await handle.join()
	await frames(3)
	var query = ClassDB.instantiate(&"PhysicsPointQueryParameters2D")
	query.position = gate.position
	check_eq(gate.get_world_2d().direct_space_state.intersect_point(query), [])


func test_a_child_that_loops_on_sources_keeps_the_normal_pace_while_its_parent_awaits_a_signal():
	var income = func():
		while true:
			await get_tree().create_timer(1.0).timeout
			steps += 1
	var story = func():
		runner.start_child(income)
		await runner.wait_seconds(2.5)
		await pinged
		await runner.wait_seconds(10.0)
	var handle = runner.start(story)
	handle.skip()
	check_eq(steps, 2)
	await frames(60)
	check_eq(steps, 3)
	pinged.emit(null)
	await frames(1)
	check_eq([handle.is_done(), steps], [true, 13])


func test_a_driven_tween_is_skipped_to_the_callback_that_emits_the_signal():
	var body = func():
		var tween = runner.drive(create_tween())
		tween.tween_callback(pinged.emit.bind(7)).set_delay(30.0)
		return await pinged
	var handle = runner.start(body)
	handle.skip()
	await frames(1)
	check_completed(handle, 7)


func _shaped(type, place):
	var body = ClassDB.instantiate(type)
	var shape = ClassDB.instantiate(&"CollisionShape2D")
	shape.shape = ClassDB.instantiate(&"CircleShape2D")
	body.add_child(shape)
	body.position = place
	return add(body)
