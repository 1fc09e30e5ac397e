extends "res://support/coroutine_case.gd"
## A worker emits the signal that coroutines await plainly, as fast as it can. So it resumes some of
## them, and frees their locals, just as the runner is taking them over.

const NEEDS_THREADS = true
const FRAMES = 300

var _oven = Oven.new()
var _working = true


class Oven:
	signal baked

	var spoiled = 0


func test_every_coroutine_completes_or_stops_as_lost():
	_allow_lost_races()
	var worker = Thread.new()
	worker.start(_work)
	var handles = []
	for _frame in FRAMES:
		for _index in 50:
			handles.append(runner.start(_bake))
		await frames(1)
	await eventually(func(): return runner.get_count() == 0)
	_working = false
	worker.wait_to_finish()
	var ends = {}
	for handle in handles:
		ends[[handle.state, handle.stop_reason]] = true
	ends.erase([CoroutineHandle.STATE_COMPLETED, CoroutineHandle.REASON_NONE])
	ends.erase([CoroutineHandle.STATE_STOPPED, CoroutineHandle.REASON_SOURCE_FREED])
	check_eq(ends, {})


## A stop frees the function's locals, which a worker that has begun to resume it must keep.
func test_a_stop_frees_no_locals_that_the_worker_uses():
	_allow_lost_races()
	var worker = Thread.new()
	worker.start(_work)
	var ends = {}
	for _frame in FRAMES:
		for _index in 50:
			var handle = runner.start(_bake_long)
			handle.stop()
			ends[handle.state] = true
		await frames(1)
	_working = false
	worker.wait_to_finish()
	ends.erase(CoroutineHandle.STATE_COMPLETED)
	check_eq(ends.keys(), [CoroutineHandle.STATE_STOPPED])
	check_eq(_oven.spoiled, 0)


func _allow_lost_races():
	allow_errors('Coroutine "_bake" stopped')
	allow_errors('Coroutine "_bake_long" stopped')
	# The engine's own complaints, when both threads have taken the same connection.
	allow_errors("Attempt to disconnect a nonexistent connection")
	allow_errors('Parameter "function" is null')


func _bake_long():
	var items = [RefCounted.new(), str(randi())]
	await _oven.baked
	for _index in 300:
		items.append(items[1] + "x")
	if items.size() != 302:
		_oven.spoiled += 1


func _bake():
	var _text = "a" + str(randi())
	await _oven.baked


func _work():
	while _working:
		_oven.baked.emit()
