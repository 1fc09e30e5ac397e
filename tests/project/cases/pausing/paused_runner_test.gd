extends "res://support/coroutine_case.gd"
## The runner's `paused`.


func test_it_holds_whatever_the_owner_mode_or_callback():
	var always = add(Node.new())
	always.process_mode = PROCESS_MODE_ALWAYS
	var all_settings = [
		{},
		{"owner": null},
		{"owner": always},
		{"process_mode": PROCESS_MODE_ALWAYS},
		{"process_callback": CoroutineRunner.CALLBACK_PHYSICS},
		{"process_callback": CoroutineRunner.CALLBACK_MANUAL},
	]
	var handles = all_settings.map(func(settings): return start_with(count_frames, settings))
	runner.paused = true
	runner.advance(FRAME)
	await frames(3)
	check_eq(steps, 0)
	for handle in handles:
		check_eq(handle.state, CoroutineHandle.STATE_RUNNING)
		check_eq(handle.get_info().held_by, "the CoroutineRunner is paused")
	runner.paused = false
	runner.advance(FRAME)
	await frames(1)
	check_eq(steps, handles.size())


func test_clocks_stand_and_signals_are_kept():
	var handles = [runner.start(sleep.bind(0.5)), runner.start(next_ping)]
	await frames(10)
	runner.paused = true
	pinged.emit(7)
	await frames(20)
	check(not handles[1].is_done())
	runner.paused = false
	await frames(20)
	check_completed(handles[0], 50)
	check_completed(handles[1], 7)


func test_a_later_start_takes_its_first_step():
	runner.paused = true
	var body = func():
		note("first")
		await runner.wait_next_frame()
		note("second")
	runner.start(body)
	await frames(3)
	check_eq(trace, ["first"])


func test_a_coroutine_may_pause_its_own_runner_without_a_warning():
	var body = func():
		runner.paused = true
		return await sleep(0.05)
	var handle = runner.start(body)
	await frames(10)
	runner.paused = false
	check_eq(await handle.join(), 13)


func test_a_resume_leaves_other_pauses_and_other_runners_alone():
	var handle = runner.start(count_frames)
	var other = add(CoroutineRunner.new())
	other.paused = true
	await frames(2)
	runner.paused = true
	handle.pause()
	runner.paused = false
	await frames(2)
	check_eq(steps, 2)


func test_a_scene_does_not_store_it():
	runner.paused = true
	var scene = PackedScene.new()
	scene.pack(runner)
	check_eq([runner.paused, add(scene.instantiate()).paused], [true, false])
