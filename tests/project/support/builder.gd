extends Node
## A node whose code runs on a worker, and uses the node for as long as it does.

const Witness = preload("res://support/witness.gd")

const WORK_MSEC = 60


## Outlives the node.
class Job:
	var begun = Semaphore.new()
	var finished = false
	## Whether the work had finished when the node's members went. Null until then.
	var finished_in_time

	func on_members_freed(_keep_alive):
		finished_in_time = finished
		if not finished:
			push_error("a node was freed under its worker")


var job = Job.new()

var _tiles = {}
# The bound job is still there when this member goes.
var _witness = Witness.new(job.on_members_freed.bind(job))


func as_method():
	return generate


func as_bound_method():
	return generate.bind(WORK_MSEC)


func as_lambda():
	return func(): return generate()


func build(runner, work, cleanup = Callable()):
	if cleanup.is_valid():
		runner.on_exit(cleanup)
	return await runner.wait_thread(work)


func generate(msec = WORK_MSEC):
	job.begun.post()
	for index in msec:
		OS.delay_msec(1)
		_tiles[index] = index
	job.finished = true
	return _tiles.size()


func generate_after(gate):
	job.begun.post()
	gate.wait()
	return generate(1)
