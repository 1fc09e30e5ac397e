extends Node
## The invariants of the stress run: no step after a stop, one cleanup and one `ended` for each
## coroutine, no local left after its end, no step by the loser of a race, and no hung joiner.
## It forgets ended coroutines, so that its own memory is flat.


class Record:
	var handle
	var worker_id
	var runner_id
	var steps = 0
	var cleaned_up = false
	## It was told to stop, so it may finish its current step but never be resumed.
	var doomed = false
	## False if its latest wait has ended at once, so that it goes on within the same step.
	var suspends = true
	## The handle it is joining, if any.
	var joining
	## How many of its object locals are alive.
	var locals = 0
	var returned = false
	## The race that it is an item of, if any.
	var race
	## Once it has lost that race, the count of steps that it may not pass.
	var last_step


class Race:
	## The ids of the items that began as the race was set up.
	var items = []
	var is_set_up = false


var started = 0
var steps = 0

var _case
var _records = {}
var _plain_joiners = 0


func _init(case):
	_case = case


func open(handle, worker, runner, race):
	var record = Record.new()
	record.handle = handle
	record.worker_id = worker.get_instance_id()
	record.runner_id = runner.get_instance_id()
	if race != null and not race.is_set_up:
		record.race = race
		race.items.append(handle.id)
	require(not _records.has(handle.id), handle.id, "began twice")
	_records[handle.id] = record
	started += 1


func find(id):
	return _records.get(id)


func live():
	return _records.values()


func size():
	return _records.size()


## The coroutines whose record has this value in this field.
func matching(field, value):
	return live().filter(func(record): return record.get(field) == value)


func doom(records):
	for record in records:
		record.doomed = true


## Returns whether the step was allowed.
func on_step(id):
	steps += 1
	var record = find(id)
	if record != null and record.doomed and not record.suspends:
		return false
	if record != null and record.last_step != null:
		require(record.handle.get_info().steps <= record.last_step, id, "stepped after it had lost")
		return false
	var allowed = record != null and not (record.doomed or record.cleaned_up)
	if require(allowed and not record.handle.is_done(), id, "stepped after a stop"):
		record.steps += 1
		record.joining = null
		return true
	return false


func on_poll(id):
	require(find(id) != null, id, "was polled after its end")


func on_cleanup(id):
	var record = find(id)
	if require(record != null and not record.cleaned_up, id, "was cleaned up twice or late"):
		record.cleaned_up = true
		require(record.locals == 0, id, "still has locals in its cleanup")
		if record.returned and record.race != null and record.race.is_set_up:
			for item in record.race.items.map(find):
				if item != null and item.last_step == null:
					_lose(item)


func on_local_freed(id):
	var record = find(id)
	if require(record != null, id, "kept a local after its end"):
		record.locals -= 1


func on_ended(id):
	var record = find(id)
	if require(record != null, id, "ended twice"):
		require(record.cleaned_up, id, "ended before its cleanup")
		require(record.handle.is_done(), id, "is not done in its ended handler")
		require(record.handle.state != CoroutineHandle.STATE_FAILED, id, record.handle.error)
		_records.erase(id)


## Joins from a function that no runner started.
func join_plainly(handle):
	_plain_joiners += 1
	await handle.join()
	require(handle.is_done(), handle.id, "released a joiner early")
	_plain_joiners -= 1


## The step count of each coroutine that is joining one that has ended.
func due_joiners():
	var due = {}
	for record in live():
		if record.joining != null and record.joining.is_done():
			due[record.handle.id] = record.steps
	return due


func check_moved_on(due):
	for id in due:
		require(find(id) == null or find(id).steps > due[id], id, "hangs in a join")


func check_empty():
	_case.check_eq(_records.keys(), [], "coroutines that never ended")
	_case.check_eq(_plain_joiners, 0, "hung joiners")


## A step that has begun is finished. It is not counted yet while its own wait is cleaning up.
func _lose(record):
	var info = record.handle.get_info()
	record.last_step = info.steps + int(info.waiting_on.ends_with("it is running"))


func require(condition, id, why):
	if not condition:
		_case.check(false, "frame %d: coroutine %d %s" % [_case.now(), id, why])
	return condition
