extends "res://support/coroutine_case.gd"
## Freeing a Node whose method or lambda is in `wait_thread` waits for that work first.
## Debug builds refuse `free()` on an object whose method is running, so its parent is freed.

const Builder = preload("res://support/builder.gd")
const NEEDS_THREADS = true


class Sleeper:
	func sleep(gate):
		gate.wait()


var _builder
var _job


func test_a_freed_parent_waits_for_a_method_or_a_lambda():
	for kind in [&"as_method", &"as_bound_method", &"as_lambda"]:
		_make_builder()
		var handle = await _begin(_builder.build.bind(runner, _builder.call(kind)))
		_free_and_check()
		check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)


func test_queue_free_waits():
	_make_builder()
	await _begin(_builder.build.bind(runner, _builder.as_lambda()))
	_builder.queue_free()
	await frames(1)
	check_eq(_job.finished_in_time, true)


func test_a_scene_change_waits():
	_make_builder()
	var level = _builder.get_parent()
	level.reparent(get_tree().root)
	get_tree().current_scene = level
	await _begin(_builder.build.bind(runner, _builder.generate))
	get_tree().change_scene_to_file("res://support/empty.tscn")
	await frames(2)
	check_eq(_job.finished_in_time, true)


func test_a_cleanup_runs_first_and_can_tell_the_work_to_end():
	_make_builder()
	var gate = Semaphore.new()
	await _begin(_builder.build.bind(runner, _builder.generate_after.bind(gate), gate.post))
	_free_and_check()


func test_a_node_that_is_not_the_owner_is_waited_for():
	_make_builder()
	var work = _builder.generate
	var handle = await _begin(func(): return await runner.wait_thread(work))
	_free_and_check()
	await eventually(handle.is_done)
	check_completed(handle, Builder.WORK_MSEC)


func test_work_is_waited_for_after_its_coroutine_was_stopped():
	_make_builder()
	(await _begin(_builder.build.bind(runner, _builder.as_lambda()))).stop()
	await frames(1)
	_free_and_check()


func test_work_is_waited_for_after_its_runner_was_freed():
	_make_builder()
	await _begin(_builder.build.bind(runner, _builder.generate))
	runner.free()
	_free_and_check()


func test_work_is_waited_for_after_it_lost_a_race():
	_make_builder()
	var work = _builder.generate
	await _begin(func(): await runner.wait_any([runner.wait_thread(work), pinged]))
	pinged.emit(1)
	_free_and_check()


func test_work_that_plain_code_awaits_is_waited_for():
	_make_builder()
	_builder.build(runner, _builder.generate)
	await frames(1)
	_job.begun.wait()
	_free_and_check()


func test_a_node_outside_the_tree_is_waited_for():
	_make_builder()
	remove_child(_builder.get_parent())
	await _begin(_builder.build.bind(runner, _builder.generate))
	_free_and_check()


func test_work_that_has_not_begun_never_runs_on_a_freed_node():
	var level = add(Node.new())
	var jobs = []
	for index in 2 * OS.get_processor_count() + 2:
		var builder = Builder.new()
		level.add_child(builder)
		jobs.append(builder.job)
		runner.start(builder.build.bind(runner, builder.generate.bind(5)))
	level.free()
	check(jobs.all(func(job): return job.finished_in_time))


func test_a_refcounted_lives_until_its_work_is_done():
	var gate = Semaphore.new()
	var reference = _start_and_stop_work_of_a_refcounted(gate)
	await frames(2)
	check(reference.get_ref() != null)
	gate.post()
	await eventually(func(): return reference.get_ref() == null)


func test_freeing_another_node_does_not_wait():
	_make_builder()
	var gate = Semaphore.new()
	var handle = await _begin(_builder.build.bind(runner, _builder.generate_after.bind(gate)))
	var actor = add(Actor.new(self))
	runner.start(actor.count_frames)
	actor.free()
	check(not _job.finished)
	gate.post()
	await eventually(handle.is_done)


func _make_builder():
	_builder = Builder.new()
	_job = _builder.job
	add(Node.new()).add_child(_builder)


## Returns once the worker is inside the builder's code.
func _begin(body):
	var handle = runner.start(body)
	await frames(1)
	_job.begun.wait()
	return handle


func _free_and_check():
	_builder.get_parent().free()
	check_eq(_job.finished_in_time, true)


func _start_and_stop_work_of_a_refcounted(gate):
	var sleeper = Sleeper.new()
	runner.start(runner.wait_thread.bind(sleeper.sleep.bind(gate))).stop()
	return weakref(sleeper)
