extends Node
## The invariants of the stress run: no step after a stop, in a pause, or by the loser of a race or
## a descendant of one; one cleanup and one `ended` for each coroutine, its children's first; no
## local left after its end; and no stranded waiter.
## It forgets ended coroutines, so that its own memory is flat.


class Record:
	var handle
	var worker_id
	var runner_id
	var parent_id = 0
	var child_ids = []
	var steps = 0
	var cleaned_up = false
	## It was told to stop, so it may finish its current step but never be resumed.
	var doomed = false
	var paused = false
	## It or an ancestor has lost a race.
	var lost = false
	## From an `await` that suspends it until its next step.
	var suspended = false
	var was_resumed = false
	## It was paused from inside, between its resumption and the body's next line.
	var was_waking = false
	## Its wait has ended, or takes two frames at most.
	var due = false
	## The handle it is joining, if any.
	var joining
	## The id of the source whose signal ends its wait, if any.
	var source_id = 0
	## The race that it waits for, if any.
	var awaited_race
	## The race that it is an item of, if any.
	var race
	## How many of its object locals are alive.
	var locals = 0


class Race:
	## The ids of the items that began as the race was set up.
	var items = []
	var is_set_up = false
	var is_decided = false
	## An item has ended in its first step.
	var is_cut_short = false


## Goes with the Callable of a child. Only its first run is that child; a restart is not.
class Origin:
	var parent_id
	var race
	var is_used = false

	func _init(parent, of_race = null):
		parent_id = parent.handle.id
		race = of_race


var started = 0
var steps = 0
## How many coroutines have lost a race, and how many waiters the audits have watched.
var losers = 0
var audited = 0

var _case
var _records = {}
var _plain_joiners = 0
## The losers that have not left the call stack since they lost, each with that frame. Their step is
## under way, and goes on past a wait that has ended by the time it is awaited.
var _under_way = {}


func _init(case):
	_case = case


func open(handle, worker, runner, origin):
	var record = Record.new()
	record.handle = handle
	record.worker_id = worker.get_instance_id()
	record.runner_id = runner.get_instance_id()
	require(not _records.has(handle.id), handle.id, "began twice")
	_records[handle.id] = record
	started += 1
	if origin != null and not origin.is_used:
		origin.is_used = true
		_adopt(record, origin)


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


## One that has ended, and only waits for a descendant's step, cannot be paused.
func pause(record):
	if record.handle.is_done():
		return
	record.paused = true
	for each in _tree(record):
		each.was_waking = each.suspended and _is_on_stack(each)


## Comes before whatever could resume a coroutine.
func note_who_has_suspended():
	for id in _under_way.keys():
		if find(id) == null or not _is_on_stack(find(id)):
			_under_way.erase(id)


## Returns whether the body may go on.
func on_step(id):
	steps += 1
	note_who_has_suspended()
	var record = find(id)
	var is_live = record != null and not record.cleaned_up and not record.handle.is_done()
	if not require(is_live, id, "stepped after its end"):
		return false
	if record.suspended:
		record.was_resumed = true
		require(not record.doomed, id, "stepped after a stop")
		var is_under_way = _under_way.get(id) == _case.now()
		require(is_under_way or not record.lost, id, "stepped after it had lost")
		require(record.was_waking or not _is_paused(record), id, "stepped in a pause")
	record.steps += 1
	record.suspended = false
	record.was_waking = false
	record.due = false
	record.joining = null
	record.source_id = 0
	record.awaited_race = null
	return not (record.doomed or record.lost)


func on_race_set_up(race):
	race.is_set_up = true
	if race.is_decided:
		_decide(race)


## Calls `emit`. Each listener hears it in its turn, so a race is known to be over only afterwards,
## and not after an emission within another, whose listeners may still be waiting for their turn.
func on_emission(source, emit):
	var id = source.get_instance_id()
	var listeners = matching("source_id", id).filter(func(record): return record.suspended)
	var steps_before = listeners.map(func(record): return record.steps)
	emit.call()
	for index in listeners.size():
		var record = listeners[index]
		if source.busy == 1 and record.steps == steps_before[index]:
			record.due = true
			# The race of a coroutine that has ended is won by nothing.
			if record.awaited_race != null and not record.handle.is_done():
				_decide(record.awaited_race)


func on_poll(id):
	require(find(id) != null, id, "was polled after its end")


func on_cleanup(id):
	note_who_has_suspended()
	var record = find(id)
	if not require(record != null and not record.cleaned_up, id, "was cleaned up twice or late"):
		return
	require(record.locals == 0, id, "still has locals in its cleanup")
	record.cleaned_up = true
	for each in _tree(record):
		require(each.cleaned_up, id, "was cleaned up before its child %d" % each.handle.id)
	# An item that goes with its racer has won nothing.
	if record.race != null and not find(record.parent_id).handle.is_done():
		_decide(record.race)


func on_local_freed(id):
	var record = find(id)
	if require(record != null, id, "kept a local after its end"):
		record.locals -= 1


func on_ended(id):
	var record = find(id)
	if not require(record != null, id, "ended twice"):
		return
	require(record.cleaned_up, id, "ended before its cleanup")
	require(record.handle.is_done(), id, "is not done in its ended handler")
	require(record.handle.state != CoroutineHandle.STATE_FAILED, id, record.handle.error)
	if record.race != null and not (record.suspended or record.was_resumed):
		record.race.is_cut_short = true
	if find(record.parent_id) != null:
		find(record.parent_id).child_ids.erase(id)
	_records.erase(id)


## Joins from a function that no runner started.
func join_plainly(handle):
	_plain_joiners += 1
	await handle.join()
	require(handle.is_done(), handle.id, "released a joiner early")
	_plain_joiners -= 1


## The step count of each coroutine that is neither paused nor held, and has to move on: its wait
## has ended or is about to, or it has lost and is to be stopped.
func due_waiters():
	var due = {}
	for record in live():
		var has_joined = record.joining != null and record.joining.is_done()
		var has_raced = record.awaited_race != null and record.awaited_race.is_decided
		if (record.due or record.lost or has_joined or has_raced) and _is_free(record):
			due[record.handle.id] = record.steps
	audited += due.size()
	return due


func check_moved_on(due):
	for id in due:
		var record = find(id)
		if record != null and record.steps == due[id] and _is_free(record):
			require(false, id, "is stranded, waiting on " + record.handle.get_info().waiting_on)


func check_empty():
	_case.check_eq(_records.keys(), [], "coroutines that never ended")
	_case.check_eq(_plain_joiners, 0, "hung joiners")


func require(condition, id, why):
	if not condition:
		# A run cannot be repeated exactly, so this is all that there is to go by.
		print_stack()
		_case.check(false, "frame %d: coroutine %d %s" % [_case.now(), id, why])
	return condition


func _adopt(record, origin):
	var id = record.handle.id
	var parent = find(origin.parent_id)
	if require(parent != null and not parent.cleaned_up, id, "began after its parent's end"):
		record.parent_id = origin.parent_id
		if parent.lost:
			_lose(record)
		parent.child_ids.append(id)
	if origin.race != null and not origin.race.is_set_up:
		require(not origin.race.is_cut_short, id, "was started after an earlier item had won")
		record.race = origin.race
		origin.race.items.append(id)


## An item that ends during the set-up wins only once that is over.
func _decide(race):
	race.is_decided = true
	if not race.is_set_up:
		return
	for item in race.items.map(find):
		for each in _tree(item) if item != null else []:
			if not (each.lost or each.cleaned_up):
				_lose(each)


func _lose(record):
	record.lost = true
	losers += 1
	if _is_on_stack(record):
		_under_way[record.handle.id] = _case.now()


## One that counts as suspended can be too: its wait may be calling a predicate or stopping its
## losers, or an inner function may be freeing its locals.
func _is_on_stack(record):
	return record.handle.get_info().waiting_on.ends_with("it is running")


## The record and those of its descendants.
func _tree(record):
	var records = [record]
	for child in record.child_ids.map(find):
		records += _tree(child)
	return records


func _is_paused(record):
	return record != null and (record.paused or _is_paused(find(record.parent_id)))


func _is_free(record):
	return not (_is_paused(record) or record.handle.get_info().held)
