extends "res://support/coroutine_case.gd"
## Outside a coroutine, a wait runs while its runner can process, or the node that awaits it can.


func test_the_wait_of_a_pause_menu_ends_in_the_pause():
	var menu = _actor(PROCESS_MODE_ALWAYS)
	get_tree().paused = true
	_note_after(menu, runner.wait_seconds.bind(5 * FRAME))
	_note_after(_actor(PROCESS_MODE_PAUSABLE), runner.wait_seconds.bind(2 * FRAME))
	await frames(10)
	check_eq(trace, [5])


func test_a_wait_that_began_before_the_pause_goes_on_too():
	_note_after(_actor(PROCESS_MODE_ALWAYS), runner.wait_frames.bind(6))
	await frames(2)
	get_tree().paused = true
	await frames(10)
	check_eq(trace, [6])


func test_it_follows_a_change_of_the_process_mode():
	var actor = _actor(PROCESS_MODE_PAUSABLE)
	_note_after(actor, runner.wait_frames.bind(6))
	await frames(2)
	get_tree().paused = true
	await frames(10)
	actor.process_mode = PROCESS_MODE_ALWAYS
	await frames(2)
	actor.process_mode = PROCESS_MODE_DISABLED
	await frames(10)
	check_eq(trace, [])
	get_tree().paused = false
	await frames(6)
	check_eq(trace.size(), 1, "the runner can process again")


func test_the_timeout_of_a_channel_passes_in_a_pause_menu():
	var channel = CoroutineChannel.new()
	_note_after(_actor(PROCESS_MODE_ALWAYS), channel.receive.bind(6 * FRAME))
	_note_after(_actor(PROCESS_MODE_PAUSABLE), channel.receive.bind(6 * FRAME))
	await frames(2)
	get_tree().paused = true
	await frames(10)
	check_eq(trace.size(), 1)
	get_tree().paused = false
	await frames(6)
	check_eq(trace.size(), 2)


func test_a_runner_that_is_paused_by_hand_holds_every_wait():
	runner.paused = true
	_note_after(_actor(PROCESS_MODE_ALWAYS), runner.wait_frames.bind(2))
	await frames(5)
	check_eq(trace, [])


func _actor(mode):
	allow_errors("began a wait outside a coroutine")
	var actor = add(Actor.new(self))
	actor.process_mode = mode
	return actor


func _note_after(actor, wait):
	await actor.await_call(wait)
	note(now())
