extends "res://support/coroutine_case.gd"
## Calls from a worker thread. A mistake here aborts the process, so they have one of their own.

const NEEDS_THREADS = true


func test_a_start_gives_a_failed_handle():
	expect_error("CoroutineRunner.start:")
	var handle = _on_worker(runner.start.bind(note.bind("ran")))
	check_failed(handle, "thread")
	await _check_runner_works()
	check_eq(trace, [])


func test_a_wait_is_refused():
	expect_error("CoroutineRunner.wait_seconds:")
	_on_worker(runner.wait_seconds.bind(1.0))
	check_contains(logged("CoroutineRunner.wait_seconds:"), "thread")
	await _check_runner_works()


func test_a_stop_is_refused():
	expect_error("CoroutineHandle.stop:")
	expect_error("CoroutineRunner.stop_all:")
	var handle = runner.start(count_frames)
	_on_worker(handle.stop)
	_on_worker(runner.stop_all)
	await frames(2)
	check_eq(steps, 2)


func _on_worker(job):
	var thread = Thread.new()
	thread.start(job)
	return thread.wait_to_finish()


func _check_runner_works():
	var handle = runner.start(value_after.bind(1, 42))
	await frames(1)
	check_completed(handle, 42)
