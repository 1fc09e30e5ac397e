extends "res://support/coroutine_case.gd"
## The `on_progress` of `wait_resource`.

const CURVE = "res://support/curve.tres"


## Loads `*.gated` files, each only once the test lets it.
class GatedLoader:
	extends ResourceFormatLoader

	var gate = Semaphore.new()

	func _get_recognized_extensions():
		return ["gated"]

	func _handles_type(_type):
		return true

	func _exists(path):
		return path.get_extension() == "gated"

	func _load(path, _original_path, _use_sub_threads, _cache_mode):
		gate.wait()
		return ERR_FILE_CORRUPT if "broken" in path else Resource.new()


var _loader = GatedLoader.new()


func _enter_tree():
	ResourceLoader.add_resource_format_loader(_loader)


func _exit_tree():
	ResourceLoader.remove_resource_format_loader(_loader)


func test_progress_runs_from_zero_to_one_before_the_result():
	var threads = {}
	var on_progress = func(part):
		note(part)
		threads[OS.get_thread_caller_id()] = true
	var handle = runner.start(func(): note(await runner.wait_resource(CURVE, on_progress)))
	await eventually(handle.is_done)
	check(trace.pop_back() is Curve)
	check_eq([trace.front(), trace.back()], [0.0, 1.0])
	check_eq(threads.keys(), [OS.get_main_thread_id()])


func test_each_step_of_a_slow_load_is_told_once():
	if skip_without_threads():
		return
	var path = "user://two_parts.tres"
	var file = FileAccess.open(path, FileAccess.WRITE)
	file.store_string(
		(
			'[gd_resource type="Resource" format=3]\n'
			+ '[ext_resource type="Resource" path="res://a.gated" id="1"]\n'
			+ '[ext_resource type="Curve" path="%s" id="2"]\n' % CURVE
			+ '[resource]\nmetadata/parts = [ExtResource("1"), ExtResource("2")]\n'
		)
	)
	file.close()
	var handle = watch(runner.wait_resource.bind(path, note))
	await frames(5)
	_loader.gate.post()
	await eventually(handle.is_done)
	check_eq(handle.result[0].get_meta("parts").size(), 2)
	check_eq([trace.front(), trace.back()], [0.0, 1.0])
	check(range(1, trace.size()).all(func(i): return trace[i - 1] < trace[i]), str(trace))


func test_a_paused_coroutine_hears_nothing_until_it_resumes():
	if skip_without_threads():
		return
	var handle = watch(runner.wait_resource.bind("res://paused.gated", note))
	handle.pause()
	await _finish("res://paused.gated")
	check_eq(trace, [0.0])
	handle.resume()
	await frames(1)
	check_eq(trace, [0.0, 1.0])


func test_a_stop_ends_the_progress():
	if skip_without_threads():
		return
	watch(runner.wait_resource.bind("res://stopped.gated", note)).stop()
	await _finish("res://stopped.gated")
	check_eq(trace, [0.0])


func test_the_load_outlives_the_progress_bar():
	if skip_without_threads():
		return
	var bar = add(Node2D.new())
	bar.rotation = 0.5
	var handle = watch(runner.wait_resource.bind("res://outlives.gated", bar.set_rotation))
	check_eq(bar.rotation, 0.0)
	bar.free()
	await _finish("res://outlives.gated")
	check(handle.result[0] is Resource)


func test_a_failed_load_never_reaches_one():
	expect_error('"res://broken.gated" could not be loaded')
	allow_errors("Failed loading resource")
	_loader.gate.post(2)
	var handle = watch(runner.wait_resource.bind("res://broken.gated", note))
	await eventually(handle.is_done)
	check_eq([handle.result[0], trace], [null, [0.0]])


func test_the_callback_may_stop_its_coroutine():
	for when in [0.0, 1.0]:
		var handles = []
		var on_progress = func(part):
			if part == when:
				handles[0].stop()
		handles.append(runner.create(func(): note(await runner.wait_resource(CURVE, on_progress))))
		await eventually(handles[0].start().is_done)
		check_stopped(handles.pop_back())
	check_eq(trace, [])


func test_a_callback_that_takes_no_number_is_one_error():
	expect_error("CoroutineRunner.wait_resource: on_progress:")
	allow_errors("Invalid call")
	var handle = watch(runner.wait_resource.bind(CURVE, now))
	await eventually(handle.is_done)
	check(handle.result[0] is Curve)


func test_an_invalid_callback_is_refused():
	expect_error("CoroutineRunner.wait_resource:")
	var handle = watch(runner.wait_resource.bind(CURVE, Callable(self, "no_such_method")))
	await eventually(handle.is_done)
	check_failed(handle, "has no such method")


func _finish(path):
	_loader.gate.post()
	var status = ResourceLoader.load_threaded_get_status.bind(path)
	await eventually(func(): return status.call() != ResourceLoader.THREAD_LOAD_IN_PROGRESS)
	await frames(2)
