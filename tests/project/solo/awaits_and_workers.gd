extends "res://support/awaits/case.gd"
## Workers suspend, resume and free functions while the main thread lists, holds and stops them.

const NEEDS_THREADS = true

var _working = true


class Job:
	signal go

	func run():
		await go
		await go


func test_lists_and_pauses_survive_the_functions_of_workers():
	var workers = [Thread.new(), Thread.new()]
	for worker in workers:
		worker.start(_churn)
	var node = waiter()
	for index in 300:
		node.keep("caller", node.receive.bind(pinged))
		get_tree().paused = true
		pinged.emit(index)
		var listed = runner.get_awaits().filter(func(it): return it.object == node)
		check_eq([listed.size(), runner.stop_awaits(node)], [2, 2])
		get_tree().paused = false
		await frames(1)
	_working = false
	for worker in workers:
		worker.wait_to_finish()
	check_eq(trace.filter(func(it): return it is int), [])


func test_an_emission_of_a_worker_is_held_and_then_comes_on_the_main_thread():
	var job = Job.new()
	waiter().play([job.go, func(): note(OS.get_thread_caller_id() == OS.get_main_thread_id())])
	get_tree().paused = true
	WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(func(): job.go.emit()))
	await frames(2)
	check_eq(trace, [])
	get_tree().paused = false
	await frames(1)
	check_eq(trace, [true, "played"])


func test_a_stop_frees_no_locals_that_a_worker_uses():
	# The engine's own complaints, when the stop has come just before the worker's call.
	allow_errors("Attempt to disconnect a nonexistent connection")
	allow_errors('Parameter "function" is null')
	allow_errors("but script is gone")
	var oven = Oven.new()
	var worker = Thread.new()
	worker.start(_emit.bind(oven))
	for _frame in 100:
		for _index in 50:
			oven.bake()
			runner.stop_awaits(oven)
		await frames(1)
	_working = false
	worker.wait_to_finish()
	check_eq([oven.spoiled, runner.get_awaits(oven)], [0, []])


func _churn():
	while _working:
		var jobs = []
		for _index in 50:
			jobs.append(Job.new())
			jobs.back().run()
		for index in 25:
			jobs[index * 2].go.emit()


func _emit(oven):
	while _working:
		oven.baked.emit()


class Oven:
	signal baked

	var spoiled = 0

	func bake():
		var items = [str(randi())]
		await baked
		for _index in 300:
			items.append(items[0] + "x")
		if items.size() != 301:
			spoiled += 1
