extends "res://support/coroutine_case.gd"
## Work and emissions on other threads.

const CURVE = "res://support/curve.tres"


## Nodes refuse to emit from other threads.
class Emitter:
	extends RefCounted

	signal fired(value)

	func fire(values):
		for value in values:
			fired.emit(value)


func test_work_of_high_priority_does_not_hold_up_a_load():
	if skip_without_threads():
		return
	if OS.get_processor_count() < 2:
		return skip("needs two cores")
	var gate = Semaphore.new()
	var job = watch(runner.wait_thread.bind(gate.wait, true))
	var loading = watch(runner.wait_resource.bind(CURVE))
	await eventually(loading.is_done)
	check(not job.is_done())
	gate.post()
	await eventually(job.is_done)


func test_work_of_high_priority_overtakes_ordinary_work():
	if skip_without_threads():
		return
	if OS.get_processor_count() < 2:
		return skip("needs two cores")
	var gate = Semaphore.new()
	for index in OS.get_processor_count():
		watch(runner.wait_thread.bind(gate.wait))
	var urgent = watch(runner.wait_thread.bind(func(): return 7, true))
	await eventually(urgent.is_done)
	gate.post(OS.get_processor_count())
	await eventually(func(): return runner.get_count() == 0)
	check_eq(urgent.result[0], 7)


func test_an_emission_from_a_worker_resumes_on_the_main_thread():
	if skip_without_threads():
		return
	var emitter = Emitter.new()
	var plain = runner.start(func(): return [await emitter.fired, _on_main_thread()])
	var wrapped = runner.start(
		func(): return [(await runner.wait_signal(emitter.fired)).value, _on_main_thread()]
	)
	_run_on_worker(emitter.fire.bind([7]))
	check_eq(runner.get_count(), 2)
	await frames(1)
	check_completed(plain, [7, true])
	check_completed(wrapped, [7, true])


func test_a_burst_from_a_worker_resumes_once():
	if skip_without_threads():
		return
	var emitter = Emitter.new()
	var body = func():
		note(await emitter.fired)
		note(await never)
	runner.start(body)
	_run_on_worker(emitter.fire.bind(range(100)))
	await frames(2)
	check_eq(trace, [0])


func test_a_stop_discards_an_emission_in_transit():
	if skip_without_threads():
		return
	var emitter = Emitter.new()
	var handle = runner.start(func(): note(await emitter.fired))
	_run_on_worker(emitter.fire.bind([7]))
	handle.stop()
	await frames(2)
	check_eq(trace, [])
	check_stopped(handle)


func test_an_emission_in_transit_outlives_its_emitter():
	if skip_without_threads():
		return
	var emitter = Emitter.new()
	var handle = watch(runner.wait_signal.bind(emitter.fired))
	_run_on_worker(emitter.fire.bind([7]))
	emitter = null
	await frames(1)
	check_result(handle.result[0], true, 7)


func test_workers_that_print_and_push_errors_disturb_nothing():
	if skip_without_threads():
		return
	expect_error("an error on a worker")
	expect_error("a warning on a worker")
	var body = func():
		await runner.wait_next_frame()
		_run_on_worker(_make_noise)
		return 42
	var handle = runner.start(body)
	await frames(1)
	check_completed(handle, 42)


func test_a_script_error_on_a_worker_fails_nothing():
	if skip_without_threads():
		return
	if skip_in_release():
		return
	expect_script_error()
	var body = func():
		await runner.wait_next_frame()
		_run_on_worker(func(): [null][0].explode())
		return 42
	var handle = runner.start(body)
	await frames(1)
	check_completed(handle, 42)


func test_wait_thread_runs_on_a_worker_and_returns_on_the_main_thread():
	if skip_without_threads():
		return
	var body = func(): return [await runner.wait_thread(_on_main_thread), _on_main_thread()]
	var handle = runner.start(body)
	await eventually(handle.is_done)
	check_completed(handle, [false, true])


func test_frames_go_on_while_the_worker_is_busy():
	if skip_without_threads():
		return
	var gate = Semaphore.new()
	var handle = watch(runner.wait_thread.bind(gate.wait))
	await frames(5)
	check(not handle.is_done())
	gate.post()
	await eventually(handle.is_done)


func test_each_of_many_jobs_gives_its_own_value():
	var square = func(number): return number * number
	var body = func():
		var jobs = []
		for number in 20:
			jobs.append(runner.wait_thread(square.bind(number)))
		return await runner.wait_all(jobs)
	var handle = runner.start(body)
	await eventually(handle.is_done)
	check_result(handle.result, true, range(20).map(square))


func test_a_stop_discards_the_workers_result():
	if skip_without_threads():
		return
	await _check_discarded(func(handle): handle.stop(), CoroutineHandle.REASON_REQUESTED)


func test_a_freed_runner_discards_the_workers_result():
	if skip_without_threads():
		return
	await _check_discarded(func(_handle): runner.free(), CoroutineHandle.REASON_RUNNER_FREED)


func test_wait_resource_gives_the_resource():
	var handles = [watch(runner.wait_resource.bind(CURVE)), watch(runner.wait_resource.bind(CURVE))]
	await eventually(func(): return runner.get_count() == 0)
	check_eq(handles[0].result[0].resource_name, "loaded on a thread")
	check_eq(handles[1].result[0], handles[0].result[0])


func test_wait_resource_gives_the_cached_resource():
	var cached = load(CURVE)
	var handle = watch(runner.wait_resource.bind(CURVE))
	await eventually(handle.is_done)
	check_eq(handle.result[0], cached)


func test_a_stopped_load_does_not_spoil_the_next():
	watch(runner.wait_resource.bind(CURVE)).stop()
	var handle = watch(runner.wait_resource.bind(CURVE))
	await eventually(handle.is_done)
	check(handle.result[0] is Curve)


## Fetching a load at once can leak it, if its worker has not let go yet.
func test_a_load_is_kept_for_a_moment_and_then_released():
	var id = (await runner.wait_resource(CURVE)).get_instance_id()
	check_eq(ResourceLoader.load_threaded_get_status(CURVE), ResourceLoader.THREAD_LOAD_LOADED)
	await eventually(func(): return not is_instance_id_valid(id))
	check(not ResourceLoader.has_cached(CURVE))


func test_a_missing_resource_gives_null_and_names_the_path():
	expect_error("CoroutineRunner.wait_resource:")
	var handle = watch(runner.wait_resource.bind("res://no/such.tres"))
	await eventually(handle.is_done)
	check_eq(handle.state, CoroutineHandle.STATE_COMPLETED)
	check_eq(handle.result[0], null)
	check_contains(logged("CoroutineRunner.wait_resource:"), "res://no/such.tres")


func _check_discarded(interrupt, reason):
	var begun = Semaphore.new()
	var done = Semaphore.new()
	var job = func():
		begun.post()
		OS.delay_msec(100)
		done.post()
		return RefCounted.new()
	var handle = runner.start(func(): note(await runner.wait_thread(job)))
	await frames(1)
	begun.wait()
	interrupt.call(handle)
	done.wait()
	OS.delay_msec(20)
	await frames(3)
	check_eq(trace, [])
	check_stopped(handle, reason)


func _run_on_worker(job):
	var thread = Thread.new()
	thread.start(job)
	thread.wait_to_finish()


static func _on_main_thread():
	return OS.get_thread_caller_id() == OS.get_main_thread_id()


static func _make_noise():
	print("a line from a worker")
	push_error("an error on a worker")
	push_warning("a warning on a worker")
