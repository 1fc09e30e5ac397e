extends "res://support/coroutine_case.gd"
## What a worker may do only if gdext has `experimental-threads`, as it has in the addon.

const NEEDS_THREADS = true


class Job:
	extends RefCounted

	var handle
	var gate = Semaphore.new()

	func work():
		gate.wait()

	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			Engine.set_meta(&"job_freed_on", OS.get_thread_caller_id())


func test_a_worker_instantiates_a_scene_with_a_runner():
	if _skip_without_threads():
		return
	runner.speed_scale = 2.0
	var scene = PackedScene.new()
	scene.pack(runner)
	runner = add(_on_worker(scene.instantiate))
	check_eq(runner.speed_scale, 2.0)
	check_eq(await runner.start(sleep.bind(1.0)).join(), 30)


func test_a_worker_frees_a_runner_that_it_made():
	if _skip_without_threads():
		return
	var job = func():
		var made = CoroutineRunner.new()
		var id = made.get_instance_id()
		made.free()
		return id
	check(not is_instance_id_valid(_on_worker(job)))


func test_a_worker_frees_an_owner():
	if _skip_without_threads():
		return
	var actor = add(Actor.new(self))
	var handle = runner.replace(actor, &"guard", _note_thread_on_exit)
	var own = runner.start(actor.count_frames)
	await frames(1)
	remove_child(actor)
	_on_worker(func(): actor.free())
	await frames(1)
	check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)
	check_stopped(own, CoroutineHandle.REASON_OWNER_FREED)
	check_eq(trace, [OS.get_main_thread_id()])


func test_a_worker_frees_a_runner_in_use():
	if _skip_without_threads():
		return
	var handle = runner.start(_note_thread_on_exit)
	await frames(1)
	remove_child(runner)
	_on_worker(func(): runner.free())
	await frames(1)
	check_stopped(handle, CoroutineHandle.REASON_RUNNER_FREED)
	check_eq(trace, [OS.get_main_thread_id()])


func test_a_worker_drops_a_handle_and_its_result_is_released():
	if _skip_without_threads():
		return
	var holder = [runner.start(func(): return RefCounted.new())]
	var result = holder[0].result.get_instance_id()
	_on_worker(func(): holder.clear())
	await frames(1)
	check(not is_instance_id_valid(result))


func test_a_worker_drops_a_handle_that_was_never_started():
	if _skip_without_threads():
		return
	var bound = [RefCounted.new()]
	var id = bound[0].get_instance_id()
	var holder = [runner.create(note.bind(bound.pop_back()))]
	_on_worker(func(): holder.clear())
	await frames(1)
	check(not is_instance_id_valid(id))


func test_a_worker_makes_and_drops_a_blank_handle():
	var id = _on_worker(func(): return CoroutineHandle.new().get_instance_id())
	check(not is_instance_id_valid(id))
	check(_on_worker(func(): return CoroutineHandle.new()).is_done())


func test_a_worker_frees_the_emitter_of_a_plain_await():
	expect_source_freed("<anonymous lambda>")
	var holder = [Resource.new()]
	var changed = holder[0].changed
	var handle = runner.start(func(): await changed)
	_on_worker(func(): holder.clear())
	await frames(2)
	check_stopped(handle, CoroutineHandle.REASON_SOURCE_FREED)


func test_a_worker_drops_a_result():
	if _skip_without_threads():
		return
	var holder = [await runner.wait_all([RefCounted.new()])]
	var id = holder[0].value[0].get_instance_id()
	await frames(1)
	_on_worker(func(): holder.clear())
	check(not is_instance_id_valid(id))


## This one needs no feature: it is what keeps our classes off the workers of a game without it.
func test_what_stopped_work_holds_is_released_on_the_main_thread():
	var job = Job.new()
	var gate = job.gate
	var id = job.get_instance_id()
	job.handle = runner.start(now)
	var work = job.work
	var waiter = runner.start(func(): await runner.wait_thread(work))
	job = null
	waiter.stop()
	gate.post()
	await eventually(func(): return not is_instance_id_valid(id))
	check_eq(Engine.get_meta(&"job_freed_on"), OS.get_main_thread_id())
	Engine.remove_meta(&"job_freed_on")


func _skip_without_threads():
	if ClassDB.class_exists(&"SampleEnemy"):
		skip("the sample game is built without experimental-threads")
	return not skipped.is_empty()


func _note_thread_on_exit():
	runner.on_exit(func(): note(OS.get_thread_caller_id()))
	await never


func _on_worker(job):
	var thread = Thread.new()
	thread.start(job)
	return thread.wait_to_finish()
