extends "res://support/coroutine_case.gd"
## A paused coroutine takes no step, and its game time is frozen.


func test_pause_and_resume_may_be_repeated():
	var handle = runner.start(count_frames)
	await frames(2)
	handle.pause()
	handle.pause()
	check_eq(handle.state, CoroutineHandle.STATE_PAUSED)
	await frames(5)
	check_eq(steps, 2)
	handle.resume()
	handle.resume()
	check_eq(handle.state, CoroutineHandle.STATE_RUNNING)
	check_eq(steps, 2)
	await frames(3)
	check_eq(steps, 5)


func test_every_counted_wait_is_frozen():
	var handles = [
		watch(runner.wait_seconds.bind(0.5)),
		watch(runner.wait_frames.bind(30)),
		watch(runner.wait_physics_frames.bind(30)),
		watch(runner.wait_interval.bind(0.5)),
		watch(runner.wait_until.bind(func(): return false, 0.5)),
		watch(runner.wait_signal.bind(never, 0.5)),
	]
	await frames(10)
	for handle in handles:
		handle.pause()
	await frames(100)
	for handle in handles:
		check_near(handle.elapsed, 10 * FRAME)
		handle.resume()
	await frames(20)
	for handle in handles:
		check_eq(handle.result[1], 130)


func test_a_pause_undone_within_the_frame_costs_nothing():
	var handle = runner.start(sleep.bind(0.1))
	for index in 6:
		handle.pause()
		handle.resume()
		await frames(1)
	check_completed(handle, 6)


func test_only_the_first_emission_is_kept():
	for wait in [next_ping, _ping_through_wait_signal]:
		var handle = watch(wait)
		handle.pause()
		pinged.emit("first")
		pinged.emit("second")
		await frames(2)
		handle.resume()
		check(not handle.is_done(), "resume() itself ran a step")
		await frames(1)
		check_completed(handle, ["first", now()])


func test_a_kept_emission_wins_over_one_just_after_resume():
	var handle = runner.start(next_ping)
	handle.pause()
	pinged.emit("kept")
	handle.resume()
	pinged.emit("later")
	await frames(1)
	check_completed(handle, "kept")


func test_a_kept_emission_survives_a_second_pause():
	var handle = runner.start(next_ping)
	handle.pause()
	pinged.emit("kept")
	handle.resume()
	handle.pause()
	await frames(2)
	check(not handle.is_done())
	handle.resume()
	await frames(1)
	check_completed(handle, "kept")


func test_a_kept_emission_outlives_its_emitter():
	var actor = add(Actor.new(self))
	var handle = runner.start(func(): return await actor.poked)
	handle.pause()
	actor.poked.emit("last words")
	actor.free()
	await frames(2)
	handle.resume()
	await frames(1)
	check_completed(handle, "last words")


func test_physics_frame_is_awaited_anew():
	var body = func():
		await get_tree().physics_frame
		return Engine.is_in_physics_frame()
	var handle = runner.start(body)
	handle.pause()
	await frames(2)
	handle.resume()
	await frames(1)
	check_completed(handle, true)


func test_process_frame_is_awaited_anew():
	var body = func():
		await get_tree().process_frame
		note("resumed")
	var handle = runner.start(body)
	handle.pause()
	await frames(2)
	handle.resume()
	call_from("_physics_process", note.bind("physics"), 1)
	call_from("_process", note.bind("process"), -1)
	await frames(1)
	check_eq(trace, ["physics", "resumed", "process"])


func test_frame_post_draw_is_awaited_anew():
	# A headless game draws nothing, so the test emits it.
	var handle = runner.start(func(): await RenderingServer.frame_post_draw)
	handle.pause()
	RenderingServer.frame_post_draw.emit()
	handle.resume()
	await frames(2)
	check(not handle.is_done())
	RenderingServer.frame_post_draw.emit()
	check_completed(handle)


func test_without_drives_sources_a_plainly_awaited_timer_runs_on():
	runner.drives_sources = false
	var handle = watch(func(): await get_tree().create_timer(0.1).timeout)
	handle.pause()
	await frames(20)
	handle.resume()
	await frames(1)
	check_completed(handle, [null, 21])


func test_without_drives_sources_a_plainly_awaited_tween_runs_on():
	runner.drives_sources = false
	var node = add(Node2D.new())
	var tween = create_tween()
	tween.tween_property(node, "position:x", 100.0, 0.1)
	var handle = watch(func(): await tween.finished)
	handle.pause()
	await frames(20)
	check_near(node.position.x, 100.0)
	handle.resume()
	await frames(1)
	check_completed(handle, [null, 21])


func test_a_pause_from_inside_takes_hold_at_the_next_await():
	var body = func():
		runner.get_current().pause()
		note("same step")
		return await sleep(0.1)
	var handle = runner.start(body)
	await frames(10)
	check_eq(trace, ["same step"])
	check_eq(handle.state, CoroutineHandle.STATE_PAUSED)
	handle.resume()
	await frames(6)
	check_completed(handle, 16)


func test_a_coroutine_that_pauses_itself_and_returns_completes():
	var body = func():
		runner.get_current().pause()
		return 42
	check_completed(runner.start(body), 42)


func test_the_free_of_a_nested_method_s_object_is_noticed_in_the_pause():
	allow_errors("its await can never resume")
	for wait in [runner.wait_next_frame, func(): return get_tree().process_frame]:
		var actor = add(Actor.new(self))
		var handle = runner.start(func(): await actor.await_call(wait))
		handle.pause()
		await frames(2)
		actor.free()
		await frames(2)
		check_stopped(handle, CoroutineHandle.REASON_SOURCE_FREED)


func _ping_through_wait_signal():
	return (await runner.wait_signal(pinged)).value
