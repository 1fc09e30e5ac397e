extends "res://support/coroutine_case.gd"
## The error is logged only the first time, so this needs a process of its own.

signal served
signal returned


func test_two_that_wake_each_other_for_ever_do_not_freeze_the_game():
	if skip_when_emulated():
		return
	expect_error("wake-ups")
	var players = [
		runner.start(_rally.bind(served, returned)), runner.start(_rally.bind(returned, served))
	]
	await frames(1)
	var before = steps
	var bystander = runner.start(value_after.bind(1, 42))
	await frames(1)
	check(steps > before, "the rally stopped")
	check(steps - before <= 100_000, "%d wake-ups in a frame" % (steps - before))
	await frames(1)
	check_completed(bystander, 42)
	for player in players:
		check_eq(player.state, CoroutineHandle.STATE_RUNNING)
	runner.stop_all()


## An emission alone cannot do it: the emitter is not waiting yet when the answer comes.
func _rally(incoming, outgoing):
	while true:
		var ball = runner.start(_await_signal.bind(incoming))
		outgoing.emit()
		await ball.join()
		steps += 1


func _await_signal(source):
	await source
