extends RefCounted
## Locks, promises, channels and queues: waiting at them, handing over, and passing messages.

const Actor = preload("res://actor.gd")
const Stage = preload("res://stage.gd")

const FEW = 1000
const MANY = 100_000
const PAIRS = 100
const MESSAGES = 10_000
## Longer than the measurement; a larger time scale then ends the peer's timers.
const SECONDS = 100.0

var _stage: Stage
var _lock: CoroutineLock
var _channel: CoroutineChannel
var _promise: CoroutinePromise


func _init(stage: Stage) -> void:
	_stage = stage


func run() -> void:
	if _stage.wants("waiters"):
		for _round in 3:
			for side: String in _stage.sides(["ours", "plain"]):
				await _waiters(side)
	if _stage.wants("hand_over"):
		for _round in 3:
			for count: int in _stage.counts([FEW, MANY]):
				for side: String in _stage.sides(["lock", "channel", "queue"]):
					await _hand_over(side, count)
	for work: String in ["message_single", "message_burst"].filter(_stage.wants):
		for _round in 15:
			for side: String in _stage.sides(["ours", "plain", "inline"]):
				await _messages(work, side)


func _begin() -> void:
	await _stage.reset(1)
	_lock = CoroutineLock.new()
	_channel = CoroutineChannel.new()
	_promise = CoroutinePromise.new()
	await _stage.begin()


func _waiters(side: String) -> void:
	await _begin()
	var _held := _lock.try_acquire()
	if side == "ours":
		for index in MANY:
			_stage.runner.start([_take_permit, _take_value, _promise.wait][index % 3])
	else:
		_stage.launch(MANY, false, &"engine_seconds", [1, SECONDS])
	await _stage.frames(5)
	var cost: float = await _stage.typical_frame(51)
	Engine.time_scale = SECONDS * 60.0
	await _stage.frames(3)
	Engine.time_scale = 1.0
	_stage.report("waiters", side, MANY, cost, _stage.steps() + _stage.runner.stop_all())


## Everyone in a line of `count` has a turn, and passes it on.
func _hand_over(side: String, count: int) -> void:
	await _begin()
	var runner := _stage.runner
	var held := _lock.try_acquire()
	var first := runner.enqueue(self, &"turn", _promise.wait)
	_channel.capacity = count
	for _index in count - 1:
		if side == "queue":
			runner.enqueue(self, &"turn", func() -> void: Actor.steps += 1)
		else:
			runner.start(_take_permit if side == "lock" else _take_value)
	await _stage.frames(2)
	var began := _stage.now()
	held.release()
	first.stop()
	for index in count - 1 if side == "channel" else 0:
		_channel.try_send(index)
	var cost: float = _stage.now() - began + await _stage.cost_until(count - 1)
	_stage.report("hand_over", side, count, cost / count, _stage.steps() + 1)


func _take_permit() -> void:
	var _guard: CoroutineGuard = await _lock.acquire()
	Actor.steps += 1


func _take_value() -> void:
	await _channel.receive()
	Actor.steps += 1


## One sender serves all receivers. Each gets one message a frame, or else all of them in one.
func _messages(work: String, side: String) -> void:
	await _begin()
	@warning_ignore("integer_division")
	var each := MESSAGES / PAIRS
	var boxes := []
	for _index in PAIRS:
		if side == "ours":
			boxes.append(CoroutineChannel.new())
			_stage.runner.start(_receive_ours.bind(boxes[-1], each))
		else:
			boxes.append(Mailbox.new())
			var receive := _receive_plain if side == "plain" else _receive_inline
			receive.call(boxes[-1], each)
	var began := _stage.now()
	var send: Callable = {"ours": _send_ours, "plain": _send_plain, "inline": _send_inline}[side]
	_stage.runner.start(send.bind(boxes, each, work == "message_single"))
	var cost: float = _stage.now() - began + await _stage.cost_until(MESSAGES)
	_stage.report(work, side, MESSAGES, cost / MESSAGES)


func _send_ours(channels: Array, times: int, paced: bool) -> void:
	for _time in times:
		for channel: CoroutineChannel in channels:
			await channel.send(1)
		if paced:
			await _stage.runner.wait_next_frame()


func _send_plain(boxes: Array, times: int, paced: bool) -> void:
	for _time in times:
		for box: Mailbox in boxes:
			box.send(1)
		if paced:
			await _stage.runner.wait_next_frame()


func _send_inline(boxes: Array, times: int, paced: bool) -> void:
	for _time in times:
		for box: Mailbox in boxes:
			box.items.append(1)
			box.arrived.emit()
		if paced:
			await _stage.runner.wait_next_frame()


func _receive_ours(channel: CoroutineChannel, times: int) -> void:
	for _time in times:
		var next: CoroutineResult = await channel.receive()
		Actor.steps += next.value


func _receive_plain(box: Mailbox, times: int) -> void:
	for _time in times:
		var value: int = await box.receive()
		Actor.steps += value


## Without a method to call, one function suspends in place of two.
func _receive_inline(box: Mailbox, times: int) -> void:
	for _time in times:
		while box.items.is_empty():
			await box.arrived
		Actor.steps += box.items.pop_front()


## The usual home-made channel.
class Mailbox:
	extends RefCounted

	signal arrived

	var items := []

	func send(value: Variant) -> void:
		items.append(value)
		arrived.emit()

	func receive() -> Variant:
		while items.is_empty():
			await arrived
		return items.pop_front()
