extends "res://support/coroutine_case.gd"
## Quits while coroutines and plain functions wait at locks, promises and channels.

static var _kept_to_the_end = []

var _lock = CoroutineLock.new()
var _channel = CoroutineChannel.new()
var _promise = CoroutinePromise.new()


func test_quitting_leaves_nothing_behind():
	keep_until_exit = true
	_channel.capacity = 1
	_kept_to_the_end = [runner.listen(get_tree().process_frame), runner.listen(pinged), _promise]
	for each in [runner, CoroutineRunner.get_global()]:
		for body in [_hold, _hold, _listen, _promise.wait, _filter]:
			each.start(body)
			each.enqueue(self, &"turn", body)
	for index in 3:
		_channel.send(Resource.new())
	_promise.wait().connect(func(_result): note(self))
	await frames(2)
	check_eq([runner.get_count(), _channel.size()], [10, 1])


func _exit_tree():
	_channel.receive()


func _hold():
	var _guard = await _lock.acquire()
	await never


func _listen():
	await runner.listen(never).receive()


func _filter():
	await runner.wait_signal(pinged, INF, func(value): return value == self)
