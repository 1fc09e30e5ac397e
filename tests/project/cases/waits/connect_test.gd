extends "res://support/coroutine_case.gd"
## A callback that is connected to a wait, as to a timer's `timeout`, is called once, for that wait.

const Witness = preload("res://support/witness.gd")


func test_it_is_called_when_the_wait_ends():
	runner.wait_seconds(0.1).connect(func(_value): note(now()))
	await frames(10)
	check_eq(trace, [6])


func test_it_gets_the_value_of_the_wait():
	runner.wait_next_frame().connect(note)
	runner.wait_until(func(): return now() == 2).connect(note)
	runner.wait_signal(pinged).connect(note)
	await frames(3)
	pinged.emit(7)
	await frames(1)
	if check_eq(trace.size(), 3):
		check_near(trace[0], FRAME)
		check_eq(trace[1], true)
		check_result(trace[2], true, 7)


func test_one_that_takes_no_argument_gets_none():
	var callbacks = [func(): note("lambda"), note.bind("bound"), _note_method]
	for callback in callbacks:
		runner.wait_frames(1).connect(callback)
	var node = add(Node.new())
	runner.wait_seconds(0.01).connect(node.queue_free)
	await frames(3)
	check_eq(trace, ["lambda", "bound", "method"])
	check(not is_instance_valid(node))


func test_no_later_wait_calls_it_again():
	var waits = [
		runner.wait_next_frame,
		runner.wait_frames.bind(2),
		runner.wait_physics_frames.bind(1),
		runner.wait_end_of_frame,
		runner.wait_seconds.bind(0.02),
		runner.wait_signal.bind(never, 0.02),
		func(): return runner.wait_all([runner.wait_frames(1)]),
		func(): return runner.start(value_after.bind(1, 0)).join(),
	]
	for index in waits.size():
		waits[index].call().connect(func(_value): note(index))
	await frames(5)
	await _use_many_waits()
	trace.sort()
	check_eq(trace, range(waits.size()))


func test_every_callback_of_one_wait_is_called_once_whatever_its_flags():
	var wait = runner.wait_frames(1)
	for flags in [0, CONNECT_ONE_SHOT, CONNECT_REFERENCE_COUNTED, CONNECT_DEFERRED]:
		wait.connect(func(_value): note(flags), flags)
	await frames(2)
	await _use_many_waits()
	check_eq(trace, [0, CONNECT_ONE_SHOT, CONNECT_REFERENCE_COUNTED, CONNECT_DEFERRED])


func test_one_method_may_be_connected_to_one_wait_after_another():
	for turn in 200:
		runner.wait_frames(1).connect(note)
		await frames(1)
	check_eq(trace.size(), 200)


func test_a_callback_may_connect_itself_to_the_next_wait():
	_repeat(null)
	await frames(20)
	check_eq(trace, [0, 2, 4, 6, 8])


func test_it_may_be_connected_inside_a_coroutine():
	var body = func():
		runner.wait_frames(2).connect(func(_value): note(now()))
		await runner.wait_next_frame()
		runner.wait_next_frame().connect(func(_value): note(now()))
		await count_frames()
	runner.start(body)
	await frames(5)
	await _use_many_waits()
	check_eq(trace, [2, 2])


func test_a_wait_may_be_both_connected_and_awaited():
	for make in [runner.wait_next_frame, runner.wait_frames.bind(2)]:
		trace.clear()
		var body = func():
			var wait = make.call()
			wait.connect(func(_value): note("callback"))
			await wait
			note("resumed")
			await count_frames()
		runner.start(body)
		await frames(3)
		await _use_many_waits()
		check_eq([trace.count("callback"), trace.count("resumed")], [1, 1])


func test_the_callback_of_a_stopped_wait_is_not_called_for_another():
	var body = func():
		var wait = runner.wait_seconds(100.0)
		wait.connect(note)
		await wait
	runner.start(body).stop()
	await _use_many_waits()
	check_eq(trace, [])


func test_a_callback_that_was_disconnected_or_freed_is_not_called():
	var wait = runner.wait_frames(2)
	var actor = add(Actor.new(self))
	wait.connect(note)
	wait.connect(actor.poked.emit)
	actor.poked.connect(note)
	await frames(1)
	wait.disconnect(note)
	actor.free()
	await _use_many_waits()
	check_eq(trace, [])


func test_the_callback_is_released_after_its_call():
	_connect_with_a_capture(runner.wait_frames(1))
	await frames(2)
	check_eq(trace, ["called", "released"])


func test_a_freed_runner_releases_the_callback_without_calling_it():
	_connect_with_a_capture(runner.wait_frames(3))
	await frames(1)
	runner.free()
	runner = add(CoroutineRunner.new())
	await _use_many_waits()
	check_eq(trace, ["released"])


func _note_method():
	note("method")


func _repeat(_value):
	note(now())
	if trace.size() < 5:
		runner.wait_frames(2).connect(_repeat)


func _connect_with_a_capture(wait):
	var witness = Witness.new(note.bind("released"))
	wait.connect(func(_value): note("called" if witness else ""))


## Enough, in and outside coroutines, to come back to any signal that is used again.
func _use_many_waits():
	for turn in 5:
		for index in 200:
			runner.start(value_after.bind(1, index))
			value_after(1, index)
		await frames(2)
