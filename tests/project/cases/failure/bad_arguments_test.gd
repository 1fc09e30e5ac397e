extends "res://support/coroutine_case.gd"
## Each bad argument logs one error that names the call, and the runner goes on working.

const Animations = preload("res://support/animations.gd")


func test_starting_a_callable_that_cannot_be_called():
	var node = Node.new()
	var of_freed_object = node.get_class
	node.free()
	for callable in [Callable(), Callable(self, &"no_such_method"), of_freed_object]:
		_check_start_fails("start", runner.start.bind(callable))
		_check_start_fails("replace", runner.replace.bind(self, &"brain", callable))
	await _check_runner_works()


func test_starting_with_the_wrong_argument_count():
	for callable in [sleep, sleep.bind(1.0, 2.0), func(_needed): pass]:
		var handle = _check_start_fails("start", runner.start.bind(callable))
		check_contains(handle.error, "argument")
	await _check_runner_works()


func test_starting_with_the_wrong_argument_type():
	var takes_text = func(text: String): return text
	_check_start_fails("start", runner.start.bind(takes_text.bind(Vector2.ZERO)))
	await _check_runner_works()


func test_creating_an_invalid_callable():
	_check_start_fails("create", runner.create.bind(Callable()))
	await _check_runner_works()


func test_a_bad_replacement_spares_the_old_coroutine():
	var old = runner.replace(self, &"brain", wait_forever)
	_check_start_fails("replace", runner.replace.bind(self, &"brain", Callable()))
	check_eq(old.state, CoroutineHandle.STATE_RUNNING)


func test_replacing_for_a_freed_owner():
	_check_start_fails("replace", func(): return runner.replace(_freed(Node.new()), &"a", now))
	await _check_runner_works()


func test_a_bad_child_does_not_fail_its_parent():
	expect_error("CoroutineRunner.start_child:")
	var parent = runner.start(func(): return runner.start_child(Callable()).state)
	check_completed(parent, CoroutineHandle.STATE_FAILED)


func test_calls_that_need_a_current_coroutine():
	_check_start_fails("start_child", runner.start_child.bind(note.bind("child")))
	expect_error("CoroutineRunner.on_exit:")
	runner.on_exit(note.bind("cleanup"))
	await _check_runner_works()
	check_eq(trace, [])


func test_an_invalid_cleanup():
	expect_error("CoroutineRunner.on_exit:")
	runner.start(func(): runner.on_exit(Callable()))
	await _check_runner_works()


func test_nan_lengths():
	for method in ["wait_seconds", "wait_real_seconds", "wait_interval"]:
		await _check_wait_fails(method, Callable(runner, method).bind(NAN))
	await _check_wait_fails("wait_until", runner.wait_until.bind(func(): return false, NAN))
	await _check_wait_fails("wait_while", runner.wait_while.bind(func(): return true, NAN))
	await _check_wait_fails("wait_signal", runner.wait_signal.bind(pinged, NAN))
	check_eq(pinged.get_connections(), [])


func test_waiting_on_a_callable_that_cannot_be_called():
	for method in ["wait_until", "wait_while", "wait_thread"]:
		await _check_wait_fails(method, Callable(runner, method).bind(Callable()))
		await _check_wait_fails(method, Callable(runner, method).bind(func(_needed): return 1))


func test_waiting_on_a_signal_that_does_not_exist():
	var node = Node.new()
	var of_freed_object = node.renamed
	node.free()
	for source in [Signal(), Signal(self, &"no_such_signal"), of_freed_object]:
		await _check_wait_fails("wait_signal", runner.wait_signal.bind(source))


func test_waiting_on_a_missing_tween_or_animation():
	var player = Animations.player_for(add(Node2D.new()))
	await _check_wait_fails("wait_tween", func(): return runner.wait_tween(null))
	await _check_wait_fails("wait_animation", func(): return runner.wait_animation(null, &"a"))
	await _check_wait_fails("wait_animation", runner.wait_animation.bind(player, &"no_such"))
	await _check_wait_fails(
		"wait_animation", func(): return runner.wait_animation(_freed(player), &"slide")
	)


func test_moving_what_cannot_be_moved():
	var node = add(Node2D.new())
	var calls = [
		func(): return runner.move_to(null, Vector2.ONE, 1.0),
		func(): return runner.move_to(_freed(Node2D.new()), Vector2.ONE, 1.0),
		runner.move_to.bind(add(Node.new()), Vector2.ONE, 1.0),
		runner.move_to.bind(node, Vector3.ONE, 1.0),
		runner.move_to.bind(node, Vector2(NAN, 0), 1.0),
		runner.move_to.bind(node, Vector2.ONE, NAN),
	]
	for wait in calls:
		await _check_wait_fails("move_to", wait)
	check_eq(node.position, Vector2.ZERO)


func test_racing_nothing():
	await _check_wait_fails("wait_any", runner.wait_any.bind([]))


func test_a_bad_wait_among_the_items_fails_the_coroutine():
	await _check_wait_fails(
		"wait_seconds", func(): return runner.wait_all([runner.wait_seconds(NAN), never])
	)


func test_shaking_with_bad_arguments():
	var camera = add(Camera2D.new())
	var calls = [
		func(): return runner.shake(null, 1.0, 5.0),
		func(): return runner.shake(_freed(Camera2D.new()), 1.0, 5.0),
		runner.shake.bind(camera, NAN, 5.0),
		runner.shake.bind(camera, 1.0, NAN),
		runner.shake.bind(camera, 1.0, 5.0, NAN),
	]
	for shake in calls:
		_check_start_fails("shake", shake)
	await _check_runner_works()
	check_eq(camera.offset, Vector2.ZERO)


func test_bad_settings_are_refused():
	var handle = runner.start(sleep.bind(0.1))
	for target in [runner, handle]:
		expect_error("speed_scale:")
		target.speed_scale = NAN
		check_eq(target.speed_scale, 1.0)
		expect_error("process_callback:")
		target.process_callback = 7
		check_eq(target.process_callback, CoroutineRunner.CALLBACK_IDLE)
	await frames(6)
	check_completed(handle, 6)


func test_advancing_by_nan():
	expect_error("CoroutineRunner.advance:")
	runner.process_callback = CoroutineRunner.CALLBACK_MANUAL
	var handle = runner.start(sleep.bind(1.0))
	runner.advance(NAN)
	check(not handle.is_done())
	runner.advance(1.0)
	check_completed(handle, 0)


func test_restarting_without_a_runner():
	expect_error("CoroutineHandle.restart:")
	var handle = runner.start(wait_forever)
	runner.free()
	check_failed(handle.restart(), "CoroutineHandle.restart:")


func _freed(object):
	object.free()
	return object


func _check_start_fails(method, start):
	var prefix = "CoroutineRunner.%s:" % method
	expect_error(prefix)
	var handle = start.call()
	check_failed(handle, prefix)
	check(handle.is_done())
	return handle


func _check_wait_fails(method, wait):
	var prefix = "CoroutineRunner.%s:" % method
	expect_error(prefix)
	trace.clear()
	var body = func():
		runner.on_exit(note.bind("cleanup"))
		await wait.call()
		note("went on")
	var handle = runner.start(body)
	await eventually(handle.is_done)
	check_failed(handle, prefix)
	check_eq(trace, ["cleanup"], method)
	await _check_runner_works()


func _check_runner_works():
	var handle = runner.start(value_after.bind(1, 42))
	await frames(1)
	check_completed(handle, 42)
