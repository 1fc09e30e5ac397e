extends "res://support/coroutine_case.gd"
## `wait_action`.

const ACCEPT = &"ui_accept"


class Listener:
	extends Node

	var heard = 0
	var _action

	func _init(action):
		_action = action
		process_mode = PROCESS_MODE_ALWAYS

	func _input(event):
		if event.is_action_pressed(ACCEPT):
			heard += 1
			_action.call()


func _exit_tree():
	Input.action_release(ACCEPT)
	_key(false)


func test_one_press_during_a_typed_line_finishes_it_and_the_next_dismisses_it():
	var talk = func():
		for line in 3:
			await runner.wait_any([sleep.bind(9.0), runner.wait_action(ACCEPT)])
			note("typed")
			await runner.wait_action(ACCEPT)
			note("dismissed")
	runner.start(talk)
	await _press_for(3)
	check_eq(trace, ["typed"])
	await _press_for(3)
	check_eq(trace, ["typed", "dismissed"])


func test_each_press_counts_once_however_it_is_made_and_whatever_the_callback():
	var presses = [
		_press_for.bind(1),
		_press_for.bind(5),
		_tap,
		call_from.bind("_process", _tap, -1),
		call_from.bind("_physics_process", _tap, -1),
		call_from.bind("_physics_process", _tap, 1),
		_tap_between_frames,
	]
	for ticks in [60, 20, 180]:
		Engine.physics_ticks_per_second = ticks
		for callback in [CoroutineRunner.CALLBACK_IDLE, CoroutineRunner.CALLBACK_PHYSICS]:
			var handle = start_with(_count_presses, {"process_callback": callback})
			for press in presses:
				steps = 0
				await press.call()
				await frames(8)
				check_eq(steps, 1, "%s at %d ticks" % [press, ticks])
			handle.stop()
	Engine.physics_ticks_per_second = 60


func test_a_press_that_began_before_the_wait_does_not_count():
	await frames(2)
	Input.action_press(ACCEPT)
	check_eq(await watch(runner.wait_action.bind(ACCEPT, 0.5)).join(), [false, 32])


func test_a_tap_counts_only_if_it_comes_after_the_wait_even_between_two_physics_ticks():
	Engine.physics_ticks_per_second = 10
	await get_tree().physics_frame
	await frames(1)
	_tap()
	await frames(1)
	check_eq((await watch(runner.wait_action.bind(ACCEPT, 0.5)).join())[0], false)
	await frames(1)
	var handle = watch(runner.wait_action.bind(ACCEPT, 0.5))
	_tap()
	check_eq((await handle.join())[0], true)
	Engine.physics_ticks_per_second = 60


func test_the_press_that_starts_a_coroutine_from_input_does_not_count():
	var listener = add(Listener.new(runner.start.bind(_count_presses)))
	await _tap_between_frames()
	await frames(3)
	check_eq([listener.heard, steps], [1, 0])


func test_a_press_while_held_or_paused_does_not_count():
	var handle = runner.start(_count_presses)
	get_tree().paused = true
	await _press_for(2)
	get_tree().paused = false
	handle.pause()
	Input.action_press(ACCEPT)
	handle.resume()
	await frames(3)
	check_eq(steps, 0)


func test_the_press_that_ends_a_pause_does_not_count():
	runner.start(_count_presses)
	add(Listener.new(get_tree().set_pause.bind(false)))
	get_tree().paused = true
	await _tap_between_frames()
	await frames(3)
	check_eq([get_tree().paused, steps], [false, 0])
	await _press_for(1)
	check_eq(steps, 1)


func test_one_press_serves_every_coroutine_but_one_wait_of_each():
	var twice = func():
		await runner.wait_all([runner.wait_action(ACCEPT), runner.wait_action(ACCEPT)])
	var handle = runner.start(twice)
	runner.start(_count_presses)
	runner.start(_count_presses)
	await _press_for(1)
	check_eq([steps, handle.is_done()], [2, false])
	await _press_for(1)
	check_completed(handle)


func test_a_manual_coroutine_keeps_a_tap_for_its_next_advance():
	runner.process_callback = CoroutineRunner.CALLBACK_MANUAL
	runner.start(_count_presses)
	await _press_for(1)
	runner.advance(FRAME)
	check_eq(steps, 1)


func test_it_works_outside_coroutines_and_a_skip_does_not_end_it():
	runner.start(_count_presses).skip()
	check_eq([await runner.wait_action(ACCEPT, 0.1), now(), steps], [false, 6, 0])
	call_from("_process", _tap)
	check_eq(await runner.wait_action(ACCEPT), true)


func test_an_action_that_is_erased_meanwhile_just_times_out():
	InputMap.add_action(&"dance")
	var handle = watch(runner.wait_action.bind(&"dance", 0.1))
	check_eq(handle.get_info().waiting_on, "action dance")
	InputMap.erase_action(&"dance")
	check_eq(await handle.join(), [false, 6])


func test_bad_arguments():
	expect_error('CoroutineRunner.wait_action: the input map has no action "moonwalk"')
	check_failed(watch(runner.wait_action.bind(&"moonwalk")), "moonwalk")
	expect_error("CoroutineRunner.wait_action: the timeout is NaN")
	check_failed(watch(runner.wait_action.bind(ACCEPT, NAN)), "NaN")


func _count_presses():
	while true:
		await runner.wait_action(ACCEPT)
		steps += 1


func _press_for(count):
	await frames(1)
	Input.action_press(ACCEPT)
	await frames(count)
	Input.action_release(ACCEPT)
	await frames(1)


func _tap():
	Input.action_press(ACCEPT)
	Input.action_release(ACCEPT)


## The engine delivers these before the next frame, as it does a real key's.
func _tap_between_frames():
	_key(true)
	_key(false)
	await frames(1)


func _key(pressed):
	var event = InputEventKey.new()
	event.keycode = KEY_ENTER
	event.pressed = pressed
	Input.parse_input_event(event)
