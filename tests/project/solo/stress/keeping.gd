extends Node
## Keeps, shares and awaits waits again at random. Each wait has a number of its own to give,
## and the ledger here checks that every awaiter gets that number and goes on.

const Actor = preload("res://support/actor.gd")

const SLOTS = 40
const OPERATIONS_PER_FRAME = 25


class Bell:
	signal rung(number)


class Entry:
	var wait
	var number
	## Ends the wait.
	var ring
	## A stop or a lost race ends such a wait with null.
	var takes = false


var checked = 0

var _case
var _random
var _entries = []
var _numbers = 0
var _unrung = []
var _handles = []
var _victim
## How many plain functions have yet to go on.
var _waiting = 0


func _init(case, random):
	_case = case
	_random = random


func run(count):
	for index in count:
		_perform()
		if index % OPERATIONS_PER_FRAME == 0:
			await _case.frames(1)
	while not _unrung.is_empty():
		_ring()
	while not _handles.is_empty():
		_handles.pop_front().resume()
	await _case.frames(12)
	_case.check_eq(_case.runner.get_count(), 0, "coroutines that hang")
	_case.check_eq(_waiting, 0, "functions that hang")
	_entries.clear()
	_victim.free()
	_victim = null
	await _case.frames(3)


func _perform():
	match _random.randi() % 12:
		0:
			_make()
		1:
			_start(_make_and_await)
		2:
			_start(_make_and_await_later)
		3, 4:
			_start(_await.bind(_any_entry()))
		5:
			_start(_race.bind(_any_entry(), _any_entry()))
		6:
			_await_plainly(_any_entry())
		7, 8, 9:
			_ring()
		10:
			if not _handles.is_empty():
				_pick(_handles).call(_pick(["stop", "pause", "resume"]))
		11:
			_replace_victim()


func _make():
	var entry = Entry.new()
	_numbers += 1
	var number = _numbers
	entry.number = number
	var bell = Bell.new()
	entry.ring = func(): bell.rung.emit(number)
	match _random.randi() % 4:
		0:
			entry.wait = _case.runner.wait_signal(bell.rung)
		1:
			entry.wait = _case.runner.wait_any([bell.rung, _case.never])
		2:
			var promise = CoroutinePromise.new()
			entry.wait = promise.wait()
			entry.ring = func(): promise.resolve(number)
		3:
			var channel = CoroutineChannel.new()
			entry.wait = channel.receive()
			entry.ring = func(): channel.try_send(number)
			entry.takes = true
	_unrung.append(entry.ring)
	_entries.append(entry)
	if _entries.size() > SLOTS:
		_entries.pop_at(_random.randi() % SLOTS)
	return entry


func _ring():
	if not _unrung.is_empty():
		_unrung.pop_at(_random.randi() % _unrung.size()).call()


func _start(body):
	_handles.append(_case.runner.start(body))
	if _handles.size() > SLOTS:
		_handles.pop_front().resume()


func _make_and_await():
	await _await(_make())


func _make_and_await_later():
	var entry = _make()
	await _case.runner.wait_frames(1 + _random.randi() % 3)
	await _await(entry)


func _await(entry):
	for attempt in 1 + _random.randi() % 2:
		_check(entry, await entry.wait)


func _race(first, second):
	var won = await _case.runner.wait_any([first.wait, second.wait])
	_check([first, second][won.index], won.value)


func _await_plainly(entry):
	_waiting += 1
	_check(entry, await entry.wait)
	_waiting -= 1


## The victim is freed while its plain function awaits a wait.
func _replace_victim():
	if _victim != null:
		_victim.free()
	_victim = _case.add(Actor.new(_case))
	_victim.await_call(_case.runner.wait_signal.bind(_case.never))


func _check(entry, result):
	if result == null:
		_case.check(entry.takes, "wait %d gave null" % entry.number)
		return
	checked += 1
	_case.check_eq(result.value, entry.number, "the value of a wait")


func _any_entry():
	return _make() if _entries.is_empty() else _pick(_entries)


func _pick(list):
	return list[_random.randi() % list.size()]
