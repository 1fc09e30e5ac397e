extends "res://support/coroutine_case.gd"
## Which callback drives a coroutine: idle, physics, or `advance`.

const MANUAL = {"process_callback": CoroutineRunner.CALLBACK_MANUAL}


func test_the_runner_sets_the_default_for_new_coroutines_only():
	var idle = runner.start(_in_physics_after.bind(runner.wait_next_frame))
	runner.process_callback = CoroutineRunner.CALLBACK_PHYSICS
	var physics = runner.start(_in_physics_after.bind(runner.wait_next_frame))
	check_eq(idle.process_callback, CoroutineRunner.CALLBACK_IDLE)
	check_eq(physics.process_callback, CoroutineRunner.CALLBACK_PHYSICS)
	await frames(1)
	check_completed(idle, [false, 1])
	check_completed(physics, [true, 1])


func test_a_physics_coroutine_counts_seconds_in_ticks():
	runner.process_callback = CoroutineRunner.CALLBACK_PHYSICS
	var handle = runner.start(_in_physics_after.bind(runner.wait_seconds.bind(0.5)))
	await frames(30)
	check_completed(handle, [true, 30])


func test_changing_the_callback_moves_the_current_wait():
	var handle = runner.start(_in_physics_after.bind(runner.wait_seconds.bind(0.5)))
	await frames(10)
	handle.process_callback = CoroutineRunner.CALLBACK_PHYSICS
	await frames(20)
	check_completed(handle, [true, 30])


func test_changing_to_manual_keeps_the_time_that_is_left():
	var handle = runner.start(sleep.bind(1.0))
	await frames(30)
	handle.process_callback = CoroutineRunner.CALLBACK_MANUAL
	await frames(60)
	runner.advance(0.25)
	check(not handle.is_done())
	runner.advance(0.25)
	check_completed(handle, 90)


func test_steps_run_in_the_runners_own_time_slot():
	runner.process_priority = 5
	call_from("_process", note.bind("before"), 4)
	call_from("_process", note.bind("after"), 6)
	var body = func():
		await runner.wait_next_frame()
		note("step")
	runner.start(body)
	await frames(1)
	check_eq(trace, ["before", "step", "after"])


func test_a_manual_runner_outside_the_tree_moves_only_by_advance():
	remove_child(runner)
	runner.process_callback = CoroutineRunner.CALLBACK_MANUAL
	var sleeper = runner.start(sleep.bind(1.0))
	runner.start(count_frames)
	await frames(70)
	check_eq(steps, 0)
	for index in 3:
		runner.advance(0.25)
	check(not sleeper.is_done())
	runner.advance(0.25)
	check_completed(sleeper, 70)
	check_near(sleeper.elapsed, 1.0)
	check_eq(steps, 4)
	runner.free()


func test_advance_moves_only_manual_coroutines():
	var idle = watch(runner.wait_next_frame)
	var manual = watch(runner.wait_next_frame, MANUAL)
	runner.advance(0.25)
	check_completed(manual, [0.25, 0])
	check(not idle.is_done())


func test_advance_is_one_frame_however_long():
	var handle = watch(runner.wait_frames.bind(2), MANUAL)
	runner.advance(100.0)
	check(not handle.is_done())
	runner.advance(0.0)
	check(handle.is_done())


func test_advance_is_scaled_by_speed():
	runner.speed_scale = 2.0
	var handle = watch(runner.wait_next_frame, MANUAL)
	runner.advance(0.25)
	check_completed(handle, [0.5, 0])


func test_advance_polls_predicates():
	var handle = watch(runner.wait_until.bind(func(): return now() > 0), MANUAL)
	await frames(3)
	check(not handle.is_done())
	runner.advance(FRAME)
	check_completed(handle, [true, 3])


func test_advance_delivers_joins():
	remove_child(runner)
	var target = start_with(value_after.bind(1, 42), MANUAL)
	var joiner = watch(target.join, MANUAL)
	runner.advance(FRAME)
	check_completed(joiner, [42, 0])
	runner.free()


func test_manual_coroutines_are_never_held_but_can_be_paused():
	var handle = start_with(count_frames, MANUAL)
	get_tree().paused = true
	await frames(1)
	runner.advance(FRAME)
	check_eq(steps, 1)
	handle.pause()
	runner.advance(FRAME)
	check_eq(steps, 1)


func _in_physics_after(wait):
	await wait.call()
	return [Engine.is_in_physics_frame(), now()]
