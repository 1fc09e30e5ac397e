extends Node
## An owner in the stress run, and the body of its coroutines.

## How many of its functions are on the call stack. The engine cannot free it under one.
var busy = 0
var dying = false
## Its code also runs on other threads, where `busy` cannot count it.
var is_threaded = false
## Written by its lambdas.
var touches = 0

var _cargo = range(16)
var _jobs = 0
var _jobs_mutex = Mutex.new()


func _notification(what):
	if what == NOTIFICATION_PREDELETE:
		dying = true


func body(operations, runner_id, as_lambda, origin = null):
	if as_lambda:
		return func(): await live(operations, runner_id, origin)
	return live.bind(operations, runner_id, origin)


func work(as_lambda):
	if as_lambda:
		return func(): return [_crunch(), _cargo.size()]
	return _crunch


func is_idle():
	return _count_jobs(0) == 0


func live(operations, runner_id, origin):
	var id = operations.begin(self, runner_id, origin)
	var local = operations.local(self, id)
	var touch = func(): touches += 1
	instance_from_id(runner_id).on_exit(touch)
	while operations.step(self, id):
		if id % 3 == 0:
			await _nested(operations, id, local)
		else:
			await operations.next_wait(self, id)


func _nested(operations, id, outer_local):
	var locals = [outer_local, operations.local(self, id)]
	var _guard = operations.guard(self, id)
	var wait = func():
		touches += locals.size()
		await operations.next_wait(self, id)
	await wait.call()


func _count_jobs(change):
	_jobs_mutex.lock()
	_jobs += change
	var jobs = _jobs
	_jobs_mutex.unlock()
	return jobs


func _crunch():
	_count_jobs(1)
	var result = RefCounted.new()
	for turn in 20:
		result.set_meta(&"sum", _cargo.reduce(func(sum, each): return sum + each))
	_count_jobs(-1)
	return result
