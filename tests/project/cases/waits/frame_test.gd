extends "res://support/coroutine_case.gd"
## Waits counted in frames and physics ticks.

const CALLBACKS = ["_ready", "_process", "_physics_process"]


func test_wait_frames_is_exact_from_any_callback():
	var body = func(count, label):
		var start = Engine.get_process_frames()
		await runner.wait_frames(count)
		check_eq(Engine.get_process_frames() - start, count, label)
		note(label)
	for callback in CALLBACKS:
		for priority in [-1, 1]:
			for count in [1, 2, 10]:
				call_from(callback, runner.start.bind(body.bind(count, callback)), priority)
	await frames(12)
	check_eq(trace.size(), 18)


func test_wait_next_frame_never_ends_in_the_frame_that_began_it():
	var body = func():
		var start = now()
		await runner.wait_next_frame()
		note(now() - start)
	for callback in CALLBACKS:
		for priority in [-1, 1]:
			call_from(callback, runner.start.bind(body), priority)
	await frames(3)
	check_eq(trace, [1, 1, 1, 1, 1, 1])


func test_physics_frames_are_exact_and_end_inside_a_tick():
	var body = func(count, label):
		var start = Engine.get_physics_frames()
		await runner.wait_physics_frames(count)
		check_eq(Engine.get_physics_frames() - start, count, label)
		check(Engine.is_in_physics_frame(), label)
		note(label)
	for callback in CALLBACKS:
		for priority in [-1, 1]:
			for count in [1, 3]:
				call_from(callback, runner.start.bind(body.bind(count, callback)), priority)
	await frames(5)
	check_eq(trace.size(), 12)


func test_frames_and_ticks_are_counted_apart():
	Engine.physics_ticks_per_second = 120
	var by_frames = watch(runner.wait_frames.bind(10))
	var by_ticks = watch(runner.wait_physics_frames.bind(10))
	await frames(10)
	Engine.physics_ticks_per_second = 60
	check_completed(by_frames, [null, 10])
	check_near(by_ticks.result[1], 5, 1)


func test_zero_and_negative_counts_wait_one_frame():
	var handles = []
	for wait in [runner.wait_frames, runner.wait_physics_frames]:
		for count in [0, -3]:
			handles.append(watch(wait.bind(count)))
	await frames(1)
	for handle in handles:
		check_completed(handle, [null, 1])


func test_the_largest_count_never_ends():
	var handle = watch(runner.wait_frames.bind(0x7FFF_FFFF_FFFF_FFFF))
	await frames(3)
	check_eq(handle.state, CoroutineHandle.STATE_RUNNING)


func test_wait_next_frame_gives_the_scaled_delta():
	var plain = watch(runner.wait_next_frame)
	await frames(1)
	check_near(plain.result[0], FRAME, 1e-6)
	Engine.time_scale = 2.0
	runner.speed_scale = 3.0
	var scaled = watch(runner.wait_next_frame, {"speed_scale": 0.5})
	await frames(1)
	check_near(scaled.result[0], 3.0 * FRAME, 1e-6)


func test_frames_pass_while_game_time_stands_still():
	Engine.time_scale = 0.0
	var next = watch(runner.wait_next_frame)
	var counted = watch(runner.wait_frames.bind(3))
	await frames(3)
	check_completed(next, [0.0, 1])
	check_completed(counted, [null, 3])


func test_end_of_frame_follows_every_process_of_the_same_frame():
	var body = func():
		var start = now()
		await runner.wait_end_of_frame()
		note(now() - start)
	for callback in ["_process", "_physics_process"]:
		trace.clear()
		call_from(callback, runner.start.bind(body), -1)
		call_from("_process", note.bind("last process"), 0x7FFF_FFFF)
		await frames(2)
		check_eq(trace, ["last process", 0], callback)


func test_end_of_frame_is_this_frame_after_the_runners_slot_too():
	var handle = watch(runner.wait_end_of_frame)
	check(not handle.is_done())
	await frames(1)
	check_completed(handle, [null, 0])


func test_a_loop_on_end_of_frame_steps_once_a_frame():
	var body = func():
		for index in 3:
			await runner.wait_end_of_frame()
			note(now())
	runner.start(body)
	await frames(3)
	check_eq(trace, [0, 1, 2])


func test_plain_frame_signals_step_once_a_frame():
	var body = func(source, label):
		while true:
			await source
			note(label)
	runner.start(body.bind(get_tree().process_frame, "process"))
	runner.start(body.bind(get_tree().physics_frame, "physics"))
	await frames(2)
	check_eq(trace, ["physics", "process", "physics", "process"])


func test_a_wait_that_is_never_awaited_wakes_nothing():
	allow_errors("never awaited")
	var body = func():
		runner.wait_frames(1)
		return await sleep(0.1)
	var handle = runner.start(body)
	await frames(6)
	check_completed(handle, 6)
