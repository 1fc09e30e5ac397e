extends "res://support/coroutine_case.gd"
## Stopping and restarting from outside.


func test_no_line_runs_after_a_stop_whatever_the_wait():
	var waits = [
		runner.wait_next_frame,
		runner.wait_frames.bind(2),
		runner.wait_physics_frames.bind(1),
		runner.wait_end_of_frame,
		runner.wait_seconds.bind(0.02),
		runner.wait_real_seconds.bind(0.0),
		runner.wait_interval.bind(0.02),
		runner.wait_until.bind(func(): return now() > 0),
		runner.wait_signal.bind(pinged, 0.02),
		runner.wait_all.bind([pinged]),
		runner.wait_any.bind([pinged]),
		func(): await pinged,
		func(): await get_tree().process_frame,
		func(): await get_tree().physics_frame,
		func(): await get_tree().create_timer(0.02).timeout,
	]
	var body = func(index):
		await waits[index].call()
		note(index)
	for index in waits.size():
		var handle = runner.start(body.bind(index))
		handle.stop()
		check_stopped(handle)
	check_eq(pinged.get_connections(), [])
	pinged.emit(1)
	await frames(5)
	check_eq(trace, [])
	check_eq(runner.get_count(), 0)


func test_stopping_twice_ends_once():
	var handle = note_ending(runner.start(guard.bind("cleanup")))
	handle.stop()
	handle.stop()
	await frames(1)
	check_eq(trace, ["cleanup", "ended"])
	check_eq(handle.result, null)


func test_control_after_the_end_changes_nothing():
	var handle = note_ending(runner.start(value_after.bind(1, 42)))
	await frames(1)
	for method in [&"pause", &"resume", &"stop", &"skip"]:
		handle.call(method)
		check_completed(handle, 42)
	check_eq(handle.stop_reason, CoroutineHandle.REASON_NONE)
	check_eq(trace, ["ended"])


func test_a_paused_coroutine_can_be_stopped():
	var handle = runner.start(guard.bind("cleanup"))
	handle.pause()
	handle.stop()
	handle.resume()
	check_stopped(handle)
	check_eq(trace, ["cleanup"])


func test_a_created_coroutine_can_be_stopped_before_it_starts():
	var handle = note_ending(runner.create(note.bind("ran")))
	handle.stop()
	await frames(1)
	check_stopped(handle)
	check_eq(trace, ["ended"])


func test_a_coroutine_due_later_in_the_frame_is_stopped_in_time():
	var victims = []
	var killer = func():
		await runner.wait_next_frame()
		victims[0].stop()
	runner.start(killer)
	victims.append(runner.start(count_frames))
	await frames(2)
	check_eq(steps, 0)


func test_a_coroutine_due_later_in_the_emission_is_stopped_in_time():
	var victims = []
	pinged.connect(func(_value): victims[0].stop())
	victims.append(runner.start(func(): note(await pinged)))
	pinged.emit(1)
	await frames(1)
	check_eq(trace, [])
	check_stopped(victims[0])


func test_stop_by_callable_ignores_bound_arguments():
	var stopped = [runner.start(sleep.bind(1.0)), runner.start(sleep.bind(2.0))]
	var other_method = runner.start(wait_forever)
	var other_object = runner.start(add(Actor.new(self)).sleep.bind(1.0))
	check_eq(runner.stop(sleep), 2)
	for handle in stopped:
		check_stopped(handle)
	check_eq(runner.get_coroutines(), [other_method, other_object])
	check_eq(runner.stop(sleep), 0)
	runner.start(sleep.bind(1.0))
	check_eq(runner.stop(sleep.bind(9.0)), 1)


func test_a_stop_by_callable_finds_exactly_those_that_are_left():
	var random = RandomNumberGenerator.new()
	random.seed = 1
	var bodies = [wait_forever, next_ping]
	var live = [[], []]
	for _round in 400:
		var kind = random.randi() % 2
		var handles = live[kind]
		if random.randf() < 0.05:
			check_eq(runner.stop(bodies[kind]), handles.size())
			check(handles.all(func(it): return it.is_done()))
			handles.clear()
		elif handles and random.randf() < 0.4:
			handles.pop_at(random.randi() % handles.size()).stop()
		else:
			handles.append(runner.start(bodies[kind]))
			handles[-1].tags = [&"tagged"]


func test_stop_by_callable_tells_lambdas_apart():
	var first = func(): await never
	var second = func(): await never
	runner.start(first)
	var survivor = runner.start(second)
	check_eq(runner.stop(first), 1)
	check_eq(runner.get_coroutines(), [survivor])


func test_stop_named_needs_both_owner_and_name():
	var actor = add(Actor.new(self))
	var target = runner.replace(actor, &"brain", wait_forever)
	runner.replace(actor, &"legs", wait_forever)
	runner.replace(self, &"brain", wait_forever)
	check_eq(runner.stop_named(actor, &"brain"), 1)
	check_eq(runner.stop_named(actor, &"brain"), 0)
	check_stopped(target)
	check_eq(runner.get_count(), 2)


func test_stop_all_spares_other_runners():
	var elsewhere = add(CoroutineRunner.new()).start(wait_forever)
	runner.start(wait_forever)
	runner.start(wait_forever).pause()
	check_eq(runner.stop_all(), 2)
	check_eq(runner.stop_all(), 0)
	check_eq(elsewhere.state, CoroutineHandle.STATE_RUNNING)


func test_restart_runs_from_the_top_on_a_new_handle():
	var body = func(label):
		note(label)
		runner.on_exit(note.bind("cleanup"))
		return await sleep(0.1)
	var old = runner.start(body.bind("top"))
	await frames(3)
	var fresh = old.restart()
	check_stopped(old, CoroutineHandle.REASON_REPLACED)
	check(fresh.id != old.id)
	check_eq(trace, ["top", "cleanup", "top"])
	await frames(6)
	check_completed(fresh, 9)


func test_restart_keeps_the_settings():
	var tags: Array[StringName] = [&"ai"]
	var settings = {
		"name": &"brain",
		"owner": add(Node.new()),
		"tags": tags,
		"priority": 7,
		"speed_scale": 2.0,
		"ignore_time_scale": true,
		"process_callback": CoroutineRunner.CALLBACK_PHYSICS,
	}
	var fresh = start_with(wait_forever, settings).restart()
	for key in settings:
		check_eq(fresh.get(key), settings[key], key)


func test_an_ended_coroutine_can_be_restarted():
	var old = runner.start(sleep.bind(0.1))
	await frames(6)
	var fresh = old.restart()
	await frames(6)
	check_completed(old, 6)
	check_completed(fresh, 12)
