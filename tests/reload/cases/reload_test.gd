@tool
extends "res://support/editor_case.gd"
## Reloading the extension, or a script, while coroutines of both languages are pending.

const SCRIPT = """@tool
extends Camera2D

func work(runner, wait):
	runner.shake(self, 1000.0, 5.0)
	await wait.call()

func version():
	return %d
"""


func test_reloading_the_extension_stops_and_cleans_up_everything():
	for attempt in 3:
		trace.clear()
		var camera = add(Camera2D.new())
		var global = CoroutineRunner.get_global()
		var handles = [runner.shake(camera, 1000.0, 5.0)]
		for host in [runner, global]:
			for wait in _waits(host):
				handles.append(host.start(_guard.bind(wait)))
		var reasons = []
		for handle in handles:
			handle.ended.connect(
				func(_result): reasons.append(handle.stop_reason), CONNECT_ONE_SHOT
			)
		handles[1].pause()
		await frames(3)
		reload_extension()
		check_eq(trace.size(), handles.size() - 1, "cleanups")
		check_eq(reasons.count(CoroutineHandle.REASON_RUNNER_FREED), handles.size(), "endings")
		check_eq(camera.offset, Vector2.ZERO)
		check(handles.all(func(handle): return handle.state == CoroutineHandle.STATE_STOPPED))
		check(not never.has_connections())
		check_eq(CoroutineRunner.get_global(), global)
		await check_works(runner)
		await check_works(global)


func test_reloading_in_the_frame_of_a_start_is_as_safe():
	var fresh = add(CoroutineRunner.new())
	fresh.start(_guard.bind(fresh.wait_end_of_frame))
	var unstarted = fresh.create(note.bind("ran"))
	var loose = CoroutineRunner.new()
	loose.start(_guard.bind(loose.wait_next_frame))
	reload_extension()
	unstarted.start()
	check_eq(trace, ["cleanup", "cleanup"])
	await check_works(fresh)
	await check_works(add(loose))


func test_a_copy_of_our_connection_outlives_a_reload():
	var body = func():
		await never
		note("went on")
	var handles = [runner.start(body), runner.start(body)]
	var connected = never.get_connections()[1].callable
	handles[0].stop()
	reload_extension()
	connected.call()
	check(not never.has_connections())
	await check_works(runner)
	check_eq(trace, [])


func test_reloading_waits_for_a_worker_and_abandons_plain_functions():
	var work = func():
		OS.delay_msec(100)
		note("worked")
	var handle = runner.start(func(): await runner.wait_thread(work))
	_join_plainly(handle)
	await frames(1)
	reload_extension()
	check_eq(trace, ["worked"])
	await check_works(runner)
	check_eq(trace, ["worked"])


func test_an_owner_is_watched_as_before_after_a_reload():
	var node = add(Node.new())
	runner.replace(node, &"count", count_frames.bind(runner))
	await frames(2)
	reload_extension()
	var handle = runner.replace(node, &"count", count_frames.bind(runner))
	await frames(2)
	node.process_mode = Node.PROCESS_MODE_DISABLED
	await frames(2)
	check_eq(steps, 4)
	check_eq([node.get_child_count(true), runner.get_child_count(true)], [1, 1])
	node.free()
	check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)


func test_the_runner_of_an_edited_scene_keeps_its_settings():
	var spinner = await open_scene()
	reload_extension()
	check_eq([spinner.runner.speed_scale, spinner.runner.get_count()], [2.0, 0])
	await check_works(spinner.runner)
	await close_scene()


func test_a_game_s_own_coroutines_stop_and_its_panics_keep_their_place():
	if not ClassDB.class_exists(&"SampleEnemy"):
		skip("needs the sample game")
		return
	allow_errors("out of cheese")
	ClassDB.class_call_static(&"SampleGroups", &"family", self, 3)
	ClassDB.class_call_static(
		&"SampleWaits", &"call_script", self, _guard.bind(func(): return never)
	)
	await frames(2)
	reload_extension()
	check_eq(trace.filter(func(entry): return entry is int), [3, 2, 1])
	check(trace.has("cleanup"))
	var handle = ClassDB.class_call_static(&"SampleFailures", &"panic", self)
	await frames(2)
	check_failed(handle, "failures.rs:")


func test_reloading_a_script_stops_its_functions_only():
	allow_errors("due to a script reload")
	var script = GDScript.new()
	script.source_code = SCRIPT % 1
	script.reload()
	var camera = add(script.new())
	var handles = []
	expect_error('Coroutine "work" stopped')
	for wait in _waits(runner):
		handles.append(runner.start(camera.work.bind(runner, wait)))
	await frames(2)
	script.source_code = SCRIPT % 2
	check_eq(script.reload(true), OK)
	await frames(2)
	check_eq(camera.version(), 2)
	for handle in handles:
		check_stopped(handle, CoroutineHandle.REASON_SOURCE_FREED)
	check_eq(runner.get_count(), 1, "the shake")
	await check_works(runner)


## The verdict is in the exit code and the absence of leak reports.
func test_the_editor_quits_with_coroutines_pending():
	keep_until_exit = true
	var spinner = await open_scene()
	for wait in _waits(runner):
		runner.start(_guard.bind(wait))
	await frames(2)
	check_eq([spinner.runner.get_count(), runner.get_count()], [2, _waits(runner).size()])


func _waits(host):
	return [
		func(): return host.wait_seconds(1000.0),
		func(): return host.wait_frames(100_000),
		func(): return host.wait_until(func(): return false),
		func(): return host.wait_signal(never),
		func(): return host.wait_all([never]),
		func(): return never,
		func(): await never,
		_await_frames_plainly,
	]


func _await_frames_plainly():
	while true:
		await get_tree().process_frame


func _guard(wait):
	runner.on_exit(note.bind("cleanup"))
	await wait.call()


func _join_plainly(handle):
	await handle.join()
	note("joined")
