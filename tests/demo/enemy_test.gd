extends "demo_case.gd"
## The enemy AI example.

var _slime


func test_a_slime_patrols_while_the_player_keeps_away():
	await _open()
	await frames(60)
	check_eq(_slime.status.text, "Patrolling")
	check_near(_slime.position, _slime.home + Vector2(0, _slime.WALK_SPEED), 4.0)


func test_a_slime_chases_bites_and_gives_up():
	await _open()
	await _approach()
	await _reaches("Chomp!", 120)
	check(_slime.position.distance_to(part("Player").position) < _slime.REACH)
	check_eq(_slime.runner.get_count(), 1, "the walk has ended with the patrol")
	hold(KEY_LEFT, true)
	await _reaches("Patrolling", 120)
	hold(KEY_LEFT, false)


func test_a_stun_interrupts_the_slimes_in_range_and_wears_off():
	await _open()
	await _approach()
	click("Stun")
	var place = _slime.position
	await frames(115)
	check_eq([_slime.status.text, _slime.stars.visible], ["Stunned", true])
	check_eq(_slime.position, place)
	check_eq(part("Slime3").status.text, "Patrolling")
	await _reaches("Chasing", 10)
	check(not _slime.stars.visible)


func test_a_second_stun_starts_the_time_again():
	await _open()
	await _approach()
	tap(KEY_SPACE)
	await frames(90)
	tap(KEY_SPACE)
	await frames(115)
	check_eq([_slime.status.text, _slime.stars.visible], ["Stunned", true])
	check_eq(_slime.runner.get_count(), 1)
	await _reaches("Chasing", 10)


func test_leaving_during_a_stun_ends_it_cleanly():
	await _open()
	await _approach()
	tap(KEY_SPACE)
	var brain = _slime.runner.find(_slime, &"brain")
	brain.ended.connect(func(_result): note(_slime.stars.visible))
	check(_slime.stars.visible)
	click("Back")
	await frames(2)
	check_eq(brain.state, CoroutineHandle.STATE_STOPPED)
	check_eq(trace, [false], "stars shown at the end")


func _open():
	await open(example_path("enemy"))
	_slime = part("Slime2")


func _approach():
	hold(KEY_RIGHT, true)
	await _reaches("Chasing", 60)
	hold(KEY_RIGHT, false)


func _reaches(status, limit):
	await within(limit, func(): return _slime.status.text == status, status)
