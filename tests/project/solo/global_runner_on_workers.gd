extends "res://support/coroutine_case.gd"
## The global runner on other threads, in a process of its own so that they ask for it first.

const NEEDS_THREADS = true


func test_a_resource_that_a_worker_loads_keeps_it():
	var ability = await runner.wait_resource("res://support/ability.tres")
	check_eq(ability.runner, CoroutineRunner.get_global())
	check_eq(await ability.cast().join(), "cast")


func test_its_methods_still_refuse_a_worker():
	expect_error("CoroutineRunner.start: it was called from another thread")
	check_failed(_on_worker(func(): return CoroutineRunner.get_global().start(now)), "thread")


func test_a_worker_gets_the_successor_of_a_freed_one():
	CoroutineRunner.get_global().free()
	var global = _on_worker(func(): return CoroutineRunner.get_global())
	check_eq(global, CoroutineRunner.get_global())
	check_eq(await global.start(func(): await global.wait_frames(2)).join(), null)
	check_eq([now(), global.get_parent()], [2, get_tree().root])


func _on_worker(job):
	var thread = Thread.new()
	thread.start(job)
	return thread.wait_to_finish()
