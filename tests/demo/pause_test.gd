extends "demo_case.gd"
## The pause menu and hit-stop example.

const HitStop = preload("res://examples/pause/hit_stop.gd")


func test_a_blow_freezes_the_game_but_not_the_shake():
	await _open_and_strike()
	await frames(1)
	var places = _places()
	var noise = scene.runner.get_shake_offset(scene.camera)
	await frames(2)
	for index in places.size():
		check_near(_places()[index], places[index], 0.02)
	check(scene.runner.get_shake_offset(scene.camera) != noise, "the shake stands still")
	check_eq(part("HitCount").text, "Hits: 1")
	await _end_the_freeze()
	await frames(30)
	check(_places() != places)
	check(not part("Spark").visible)
	check_eq(scene.runner.get_shake_offset(scene.camera), Vector2.ZERO)


func test_a_slow_motion_and_freezes_that_overlap_give_time_back():
	await _open_and_strike()
	HitStop.slow_down(0.25, 1000.0)
	check_eq(Engine.time_scale, 0.25)
	HitStop.freeze(1000.0)
	check_eq(Engine.time_scale, HitStop.FROZEN)
	await _end_the_freeze()


func test_bodies_in_contact_survive_a_freeze():
	var bodies = [StaticBody2D.new(), RigidBody2D.new()]
	for body in bodies:
		var collision = CollisionShape2D.new()
		collision.shape = RectangleShape2D.new()
		body.add_child(collision)
		# The bodies overlap, as they do just after a blow.
		body.position.y = -10.0 if body is RigidBody2D else 0.0
		add(body)
	await frames(2)
	HitStop.freeze(1000.0)
	await frames(10)
	await _end_the_freeze()
	await frames(60)
	check_near(bodies[1].position, Vector2(0, -20), 1.0)


func test_the_menu_holds_the_game_and_counts_down():
	await open(example_path("pause"))
	click("Pause")
	var places = _places()
	tap(KEY_SPACE)
	await frames(30)
	check(part("PauseMenu").visible)
	click("Resume")
	while get_tree().paused:
		check_eq(_places(), places)
		if part("Heading").text not in trace:
			note(part("Heading").text)
		await frames(1)
	check_eq(trace, ["3", "2", "1"])
	await frames(10)
	check(not part("PauseMenu").visible)
	check(_places() != places)
	check_eq(part("HitCount").text, "Hits: 0")


func test_the_plain_awaits_of_the_clock_pause_with_the_game():
	await open(example_path("pause"))
	await frames(90)
	check_eq(part("RoundClock").text, "Round 1 ends in 19 s")
	click("Pause")
	await frames(200)
	click("Resume")
	await within(90, func(): return not get_tree().paused, "unpaused")
	await frames(20)
	check_eq(part("RoundClock").text, "Round 1 ends in 19 s", "half of its second was left")
	await frames(20)
	check_eq(part("RoundClock").text, "Round 1 ends in 18 s")


func test_a_pause_during_a_freeze_can_be_resumed():
	await _open_and_strike()
	tap(KEY_P)
	await _end_the_freeze()
	check(get_tree().paused)
	tap(KEY_P)
	await within(90, func(): return not get_tree().paused, "unpaused")


func test_leaving_while_paused_and_frozen_restores_both():
	await _open_and_strike()
	tap(KEY_P)
	await frames(1)
	check(get_tree().paused)
	click("Back")
	await frames(2)
	check_eq(scene.scene_file_path, MAIN)
	check(not get_tree().paused)
	await _end_the_freeze()


func _open_and_strike():
	await open(example_path("pause"))
	scene.freeze_seconds = 1000.0
	click("Strike")
	await within(15, func(): return Engine.time_scale == HitStop.FROZEN, "frozen")


## A short freeze replaces the long one, so that no test depends on the machine's speed.
func _end_the_freeze():
	HitStop.freeze(0.01)
	await eventually(func(): return Engine.time_scale == 1.0)


func _places():
	return part("Spectators").get_children().map(func(slime): return slime.position)
