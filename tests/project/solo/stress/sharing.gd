extends Node
## Random coroutines and plain functions that share two channels, a lock and a queue, under random
## stops, pauses, frees, timeouts and races. A worker thread may send to the first channel.

enum Want { SEND_0, SEND_1, RECEIVE_0, RECEIVE_1, PERMIT, RUN }

const PERMITS = 3
const MAX_PLAYERS = 60
const OPERATIONS_PER_FRAME = 12

var _case
var _runner
var _random
var _channels = [CoroutineChannel.new(), CoroutineChannel.new()]
var _lock = CoroutineLock.new()
## For each channel, the values whose sends have ended and whose receives have not.
var _expected = [[], []]
var _last_value = 0
var _received = 0
var _holders = 0
var _owners = []
var _players = []
## What each coroutine is waiting for, by its id.
var _waiting = {}
var _last_enqueued = 0
var _last_turn = 0
var _turns_running = 0
var _thread = Thread.new()
## Keeps the worker still before an audit, since what it wakes may go on only in the next frame.
var _quiet = Mutex.new()
var _worker_stops = Semaphore.new()
## The worker sends -1, -2 and so on.
var _last_from_worker = 0


func _init(case, random):
	_case = case
	_runner = case.runner
	_random = random
	_channels[0].capacity = 4
	_channels[1].capacity = 1
	_lock.permits = PERMITS


func run(operations, with_worker):
	for index in 6:
		_owners.append(_case.add(Node.new()))
	if with_worker:
		_thread.start(_send_from_worker)
	while operations > 0 and _case.failures.is_empty():
		for index in OPERATIONS_PER_FRAME:
			_perform()
		operations -= OPERATIONS_PER_FRAME
		await _case.frames(1)
		_quiet.lock()
		await _case.frames(1)
		# After the wake-ups that this frame has left for its end.
		_audit.call_deferred()
		await _case.frames(1)
		_quiet.unlock()
		if with_worker:
			OS.delay_usec(50)
	await _finish()


func _perform():
	_players = _players.filter(func(player): return not player.is_done())
	var player = _pick(_players)
	var slot = _random.randi() % _owners.size()
	match _random.rand_weighted([30, 4, 4, 8, 8, 16, 3, 1, 1, 1]):
		0 when _players.size() < MAX_PLAYERS:
			var settings = {"owner": _owners[slot], "priority": _random.randi_range(-1, 1)}
			_players.append(_case.start_with(_play, settings))
		1:
			_round(0)
		2 when _players.size() < MAX_PLAYERS:
			_last_enqueued += 1
			_players.append(_runner.enqueue(self, &"turn", _take_turn.bind(_last_enqueued)))
		3 when player:
			player.stop()
		4 when player:
			player.pause()
		5 when player:
			player.resume()
		6:
			_owners[slot].process_mode = _pick([PROCESS_MODE_ALWAYS, PROCESS_MODE_DISABLED, 0, 0])
		7:
			_owners[slot].free()
			_owners[slot] = _case.add(Node.new())
		8:
			get_tree().paused = _random.randf() < 0.3
		9 when player:
			player.skip()


func _pick(options):
	return options[_random.randi() % options.size()] if options else null


func _play():
	var id = _runner.get_current().id
	_runner.on_exit(func(): _waiting.erase(id))
	for index in _random.randi_range(1, 6):
		await _round(id)


## One race. Only its winner is booked, so whatever a loser does shows as a mismatch. With the id 0
## it runs outside a coroutine.
func _round(id):
	var choices = [_pick([Want.SEND_0, Want.RECEIVE_0]), _pick([Want.SEND_1, Want.RECEIVE_1])]
	choices.insert(_random.randi() % 3, _pick([Want.PERMIT, Want.PERMIT, Want.RUN]))
	var wants = range(_random.randi_range(1, 3)).map(func(_index): return _pick(choices))
	_last_value += 3
	var value = _last_value
	# The sends are made in any order, whatever their places among the items.
	var items = wants.duplicate()
	var unmade = range(wants.size())
	while unmade:
		var place = _random.randi() % unmade.size()
		var index = unmade.pop_at(place if wants[unmade[place]] <= Want.SEND_1 else 0)
		items[index] = _wait_for(wants[index], value + index)
	if id != 0:
		_waiting[id] = wants
	var limit = _pick([0.0, 0.05, 0.2, 0.2 if id == 0 else INF])
	var limited = await _runner.wait_timeout(_runner.wait_any(items), limit)
	_waiting.erase(id)
	if limited.timed_out:
		return
	var first = limited.value
	match wants[first.index]:
		Want.SEND_0, Want.SEND_1:
			_expected[wants[first.index]].append(value + first.index)
		Want.RECEIVE_0, Want.RECEIVE_1:
			_book(wants[first.index] - Want.RECEIVE_0, first.value.value)
		Want.PERMIT:
			await _hold()
			first.value.release()
		Want.RUN:
			_case.check_eq(first.value, "held")


func _wait_for(want, value):
	match want:
		Want.SEND_0, Want.SEND_1:
			return _channels[want].send(value)
		Want.RECEIVE_0, Want.RECEIVE_1:
			return _channels[want - Want.RECEIVE_0].receive()
	return _lock.run(_hold) if want == Want.RUN else _lock.acquire()


func _book(channel, value):
	_received += 1
	if value < 0:
		_last_from_worker -= 1
	_case.check_eq(value, _last_from_worker if value < 0 else _expected[channel].pop_front())


func _hold():
	_holders += 1
	_case.check(_holders <= PERMITS, "too many holders")
	var counted = _runner.on_scope_exit(func(): _holders -= 1)
	await _runner.wait_frames(_random.randi_range(1, 3))
	counted.release()
	return "held"


func _take_turn(number):
	_turns_running += 1
	_runner.on_exit(func(): _turns_running -= 1)
	_case.check(_turns_running == 1 and number > _last_turn, "turn %d is out of order" % number)
	_last_turn = number
	await _runner.wait_frames(2)


## Nobody who could go on is still waiting.
func _audit():
	var could = {
		Want.SEND_1: _channels[1].size() < _channels[1].capacity,
		Want.RECEIVE_1: _channels[1].size() > 0,
		Want.SEND_0: _channels[0].size() < _channels[0].capacity,
		Want.RECEIVE_0: _channels[0].size() > 0,
		Want.PERMIT: _holders < PERMITS,
		# It may have its permit already.
		Want.RUN: false,
	}
	for player in _players:
		if player.state == CoroutineHandle.STATE_RUNNING and not player.get_info().held:
			for want in _waiting.get(player.id, []):
				_case.check(not could[want], "%s is left waiting" % Want.find_key(want))


## Returns the last value that it has sent.
func _send_from_worker():
	var last = 0
	while not _worker_stops.try_wait():
		_quiet.lock()
		last -= int(_channels[0].try_send(last - 1))
		_quiet.unlock()
		OS.delay_usec(100)
	return last


func _finish():
	_worker_stops.post()
	var last = _thread.wait_to_finish() if _thread.is_started() else 0
	get_tree().paused = false
	_runner.stop_all()
	await _case.frames(30)
	for channel in 2:
		for index in _channels[channel].size():
			_book(channel, (await _channels[channel].receive()).value)
	_case.check_eq([_expected, _last_from_worker], [[[], []], last], "values that were lost")
	var guards = range(PERMITS + 1).map(func(_index): return _lock.try_acquire())
	_case.check_eq(guards.count(null), 1, "permits that are not free")
	_case.check(_received > 0 and _last_turn > 0, "hardly anything ran")
	print("stress: %d values received, %d of them from a worker" % [_received, -last])
