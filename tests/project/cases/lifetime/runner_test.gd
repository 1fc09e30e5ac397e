extends "res://support/coroutine_case.gd"
## A coroutine ends with its runner.


func test_a_freed_runner_stops_everything_once():
	var running = note_ending(runner.start(guard.bind("cleanup")))
	var paused = runner.start(next_ping)
	paused.pause()
	runner.free()
	check_stopped(running, CoroutineHandle.REASON_RUNNER_FREED)
	check_stopped(paused, CoroutineHandle.REASON_RUNNER_FREED)
	check_eq(pinged.get_connections(), [])
	await frames(2)
	check_eq(trace, ["cleanup", "ended"])


func test_joiners_elsewhere_are_released():
	var doomed = add(CoroutineRunner.new())
	var target = doomed.start(wait_forever)
	var joiner = watch(target.join)
	doomed.queue_free()
	check_eq(await target.join(), null)
	await frames(1)
	check_eq(joiner.state, CoroutineHandle.STATE_COMPLETED)


func test_a_runner_freed_with_the_owner_cleans_up_while_the_owner_is_usable():
	var actor = add(Actor.new(self))
	runner.reparent(actor)
	var handle = note_ending(runner.start(actor.guard))
	actor.free()
	check_eq(trace, [Vector2.ZERO, "ended"])
	check_eq(handle.state, CoroutineHandle.STATE_STOPPED)


func test_a_runner_that_never_entered_the_tree_can_be_freed():
	var loose = CoroutineRunner.new()
	var handle = loose.start(next_ping)
	loose.free()
	check_stopped(handle, CoroutineHandle.REASON_RUNNER_FREED)


func test_a_coroutine_started_before_the_runner_enters_the_tree_goes_on():
	allow_errors("its runner has never been in the tree")
	runner = CoroutineRunner.new()
	var handle = runner.start(sleep.bind(0.1))
	await frames(4)
	add(runner)
	await frames(6)
	check_completed(handle, 10)


func test_handles_of_a_freed_runner_are_inert():
	var handle = runner.start(wait_forever)
	runner.free()
	for method in [&"pause", &"resume", &"stop", &"skip"]:
		handle.call(method)
	check_stopped(handle, CoroutineHandle.REASON_RUNNER_FREED)


func test_a_runner_shows_no_children_and_its_copy_is_independent():
	runner.speed_scale = 2.0
	runner.start(count_frames)
	await frames(1)
	check_eq(runner.get_children(), [])
	var copy = add(runner.duplicate())
	check_eq(copy.speed_scale, 2.0)
	check_eq(copy.get_count(), 0)
	await frames(2)
	check_eq(steps, 3)
