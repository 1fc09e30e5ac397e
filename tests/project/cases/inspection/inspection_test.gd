extends "res://support/coroutine_case.gd"
## Finding coroutines, and what a handle tells about one.


func test_defaults():
	var handle = runner.start(sleep.bind(1.0))
	check_eq(handle.name, &"sleep")
	check_eq(handle.owner, self)
	check_eq(handle.tags, [])
	check_eq(handle.priority, 0)
	check_eq(handle.speed_scale, 1.0)
	check_eq(handle.ignore_time_scale, false)
	check_eq(handle.elapsed, 0.0)
	check_eq(handle.result, null)


func test_a_script_is_never_the_owner():
	check_eq(runner.create(func(): return 1).owner, null)
	check_eq(runner.create(_static_body).owner, null)
	check_eq(runner.create(func(): return steps).owner, self)


func test_ids_are_never_reused():
	var other = add(CoroutineRunner.new())
	var ids = {}
	for index in 100:
		for each in [runner, other]:
			var handle = each.start(wait_forever)
			handle.stop()
			ids[handle.id] = true
	check_eq(ids.size(), 200)
	check(not ids.has(0), "0 stands for no coroutine")


func test_an_old_handle_has_no_power_over_later_coroutines():
	var old = runner.start(wait_forever)
	old.stop()
	runner.start(count_frames)
	old.pause()
	old.stop()
	await frames(2)
	check_eq(steps, 2)


func test_elapsed_is_game_time_and_stops_at_the_end():
	var handle = start_with(value_after.bind(30, null), {"speed_scale": 2.0})
	await frames(15)
	check_near(handle.elapsed, 0.5)
	await frames(30)
	check_near(handle.elapsed, 1.0)


func test_queries_list_live_coroutines_only():
	var paused = runner.start(wait_forever)
	paused.pause()
	var brief = runner.start(value_after.bind(1, null))
	var lasting = runner.start(sleep.bind(1.0))
	check_eq(runner.get_coroutines(), [paused, brief, lasting])
	check_eq(runner.get_count(), 3)
	check_eq(runner.find(self, &"value_after"), brief)
	await frames(1)
	check_eq(runner.get_coroutines(), [paused, lasting])
	check_eq(runner.get_owned_by(self), [paused, lasting])
	check_eq(runner.get_count(), 2)
	check_eq(runner.find(self, &"value_after"), null)


func test_queries_follow_a_new_name_and_owner():
	var actor = add(Actor.new(self))
	var handle = runner.start(wait_forever)
	handle.name = &"brain"
	handle.owner = actor
	check_eq(runner.find(self, &"wait_forever"), null)
	check_eq(runner.find(self, &"brain"), null)
	check_eq(runner.find(actor, &"brain"), handle)
	check_eq(runner.get_owned_by(self), [])
	check_eq(runner.get_owned_by(actor), [handle])


func test_tags_find_their_coroutines():
	var both = runner.start(wait_forever)
	var one = runner.start(wait_forever)
	both.tags = _tags([&"ai", &"boss"])
	one.tags = _tags([&"ai"])
	check_eq(runner.get_tagged(&"ai"), [both, one])
	check_eq(runner.get_tagged(&"boss"), [both])
	check_eq(runner.get_tagged(&"ui"), [])
	both.tags = _tags([&"ui"])
	one.stop()
	check_eq(runner.get_tagged(&"ai"), [])
	check_eq(runner.get_tagged(&"ui"), [both])


func test_a_handle_keeps_its_facts_after_the_runner_is_gone():
	var handle = runner.start(value_after.bind(1, 42))
	await frames(1)
	var id = handle.id
	runner.free()
	check_completed(handle, 42)
	check_eq([handle.id, handle.name], [id, &"value_after"])
	check_eq(handle.get_info()["result"], 42)
	check_eq(await handle.join(), 42)


func test_info_repeats_the_properties():
	var handle = start_with(sleep.bind(1.0), {"priority": 3, "tags": _tags([&"ai"])})
	await frames(5)
	var info = handle.get_info()
	for key in ["state", "result", "error", "stop_reason", "id", "elapsed", "name", "owner"]:
		check_eq(info[key], handle.get(key), key)
	for key in ["tags", "priority", "speed_scale", "ignore_time_scale", "process_callback"]:
		check_eq(info[key], handle.get(key), key)


func test_info_tells_what_is_awaited_and_since_when():
	var sleeper = runner.start(sleep.bind(1.0))
	var listener = runner.start(next_ping)
	await frames(15)
	check_contains(sleeper.get_info()["waiting_on"], "seconds")
	check_contains(listener.get_info()["waiting_on"], "pinged")
	check_near(sleeper.get_info()["wait_time"], 0.25)
	sleeper.stop()
	check_eq(sleeper.get_info()["waiting_on"], "")


func test_info_times_waits_that_are_polled():
	var tween = create_tween()
	tween.tween_interval(10.0)
	var handles = [
		watch(runner.wait_tween.bind(tween)),
		watch(func(): await tween.finished),
		runner.start(runner.move_to.bind(add(Node2D.new()), Vector2.ONE, 10.0)),
	]
	await frames(15)
	for handle in handles:
		check_near(handle.get_info()["wait_time"], 0.25)


func test_info_counts_steps():
	var handle = runner.start(count_frames)
	await frames(3)
	check_eq(handle.get_info()["steps"], 4)


func test_info_names_the_parent():
	var body = func():
		note(runner.start_child(wait_forever))
		await never
	var parent = runner.start(body)
	check_eq(parent.get_info()["parent_id"], 0)
	check_eq(trace[0].get_info()["parent_id"], parent.id)


func test_cpu_time_is_measured_only_while_profiling():
	var plain = runner.start(_work)
	await frames(1)
	check_eq(plain.get_info()["cpu_usec"], 0)
	check_eq(plain.get_info()["started_at"], "")
	runner.profiling = true
	var profiled = runner.start(_work)
	await frames(1)
	check(profiled.get_info()["cpu_usec"] >= 2000)


func test_profiling_records_where_it_was_started():
	if skip_in_release():
		return
	runner.profiling = true
	var here = get_stack()[0]
	var handle = runner.start(wait_forever)
	check_eq(handle.get_info()["started_at"], "%s:%d" % [here.source, here.line + 1])


func _tags(names):
	return Array(names, TYPE_STRING_NAME, &"", null)


func _work():
	await runner.wait_next_frame()
	var start = Time.get_ticks_usec()
	while Time.get_ticks_usec() - start < 2500:
		pass


static func _static_body():
	return 1
