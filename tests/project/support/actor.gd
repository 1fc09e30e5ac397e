extends Node2D
## A node whose own methods run as coroutines, so that it is their owner.

signal poked(value)

var steps = 0

var _case


## The default lets `duplicate()` build one.
func _init(case = null):
	_case = case


func count_frames():
	while true:
		await _case.runner.wait_next_frame()
		steps += 1


## Returns the frame in which it woke.
func sleep(seconds):
	await _case.runner.wait_seconds(seconds)
	return _case.now()


func await_signal(source):
	return await source


func await_call(function):
	return await function.call()


## Its cleanup reads this node, which works only while the node can still be used.
func guard():
	_case.runner.on_exit(func(): _case.note(position))
	await _case.never


func hit_stop():
	Engine.time_scale = 0.0
	_case.runner.on_exit(_end_hit_stop)
	await _case.runner.wait_real_seconds(60.0)


func die_after(frame_count):
	_case.runner.on_exit(func(): _case.note("cleanup"))
	await _case.runner.wait_frames(frame_count)
	queue_free()
	await _case.runner.wait_next_frame()
	_case.note("outlived its owner")


func _end_hit_stop():
	Engine.time_scale = 1.0
