extends "res://support/coroutine_case.gd"
## `max_steps_per_frame`, `frame_budget_usec` and `checkpoint`.


func test_a_step_limit_starves_no_priority():
	runner.max_steps_per_frame = 50
	var counts = []
	counts.resize(1000)
	counts.fill(0)
	var body = func(index):
		while true:
			await runner.wait_next_frame()
			counts[index] += 1
			steps += 1
	for index in 1000:
		start_with(body.bind(index), {"priority": index % 10})
	for lap in [1, 2]:
		for index in 20:
			await frames(1)
			check_eq(steps, 50 * now())
		check_eq([counts.min(), counts.max()], [lap, lap])


func test_carried_steps_come_before_higher_priority():
	runner.max_steps_per_frame = 2
	for label in ["a", "b", "c"]:
		runner.start(_note_after_frames.bind(1, label))
	start_with(_note_after_frames.bind(2, "urgent"), {"priority": 10})
	await frames(1)
	check_eq(trace, ["a", "b"])
	await frames(1)
	check_eq(trace, ["a", "b", "c", "urgent"])


func test_a_carried_step_can_be_stopped_or_paused():
	runner.max_steps_per_frame = 1
	var handles = range(4).map(func(i): return runner.start(_note_after_frames.bind(1, i)))
	await frames(1)
	handles[1].stop()
	handles[2].pause()
	await frames(1)
	check_eq(trace, [0, 3])
	handles[2].resume()
	await frames(1)
	check_eq(trace, [0, 3, 2])


func test_first_steps_and_signals_are_outside_the_budget():
	runner.max_steps_per_frame = 1
	var body = func():
		steps += 1
		await pinged
		steps += 1
	for index in 10:
		runner.start(body)
	pinged.emit(null)
	check_eq(steps, 20)


func test_lifting_the_limit_runs_the_backlog():
	runner.max_steps_per_frame = 1
	for index in 10:
		runner.start(_note_after_frames.bind(1, index))
	await frames(1)
	runner.max_steps_per_frame = 0
	await frames(1)
	check_eq(trace, range(10))


func test_each_advance_has_a_budget_of_its_own():
	runner.process_callback = CoroutineRunner.CALLBACK_MANUAL
	runner.max_steps_per_frame = 2
	for index in 5:
		runner.start(_note_after_frames.bind(1, index))
	runner.advance(FRAME)
	runner.advance(FRAME)
	check_eq(trace, range(4))


func test_a_time_budget_spreads_steps_but_always_makes_progress():
	runner.frame_budget_usec = 100
	var body = func():
		await runner.wait_next_frame()
		_spend(200)
		note(now())
	for index in 5:
		runner.start(body)
	await frames(5)
	check_eq(trace, [1, 2, 3, 4, 5])


func test_work_behind_checkpoints_keeps_to_the_budget():
	runner.frame_budget_usec = 2000
	var handle = runner.start(_chunks.bind(40, 500))
	await frames(45)
	check_completed(handle)
	# A slow machine only does fewer chunks a frame, so the bound cannot flake.
	for frame in trace:
		check(trace.count(frame) <= 5, "%d chunks in frame %d" % [trace.count(frame), frame])


func test_checkpoints_in_the_first_step_keep_to_the_budget_too():
	runner.frame_budget_usec = 2000
	var body = func():
		for index in 40:
			# The budget ends in the middle of a chunk. At a chunk's edge, rounding would decide.
			_spend(600)
			steps += 1
			await runner.checkpoint()
	runner.start(body)
	check(steps <= 5, "%d chunks inside start()" % steps)


func test_a_checkpoint_costs_no_frame_while_the_budget_lasts():
	for budget in [0, 60_000_000]:
		trace.clear()
		runner.frame_budget_usec = budget
		runner.start(_chunks.bind(100, 0))
		await frames(1)
		check_eq(trace.count(now()), 100)


func _chunks(count, usec):
	await runner.wait_next_frame()
	for index in count:
		_spend(usec)
		note(now())
		await runner.checkpoint()


func _spend(usec):
	var start = Time.get_ticks_usec()
	while Time.get_ticks_usec() - start < usec:
		pass


func _note_after_frames(count, label):
	await runner.wait_frames(count)
	note(label)
