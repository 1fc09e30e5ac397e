extends "res://support/coroutine_case.gd"
## Nothing is kept after the end: not locals, arguments or captures, and not listeners of `ended`.

const Witness = preload("res://support/witness.gd")


class Ability:
	var active = false

	func reset():
		active = false

	func with_method_cleanup(runner):
		runner.on_exit(reset)
		await runner.wait_seconds(0.05)

	func with_lambda_cleanup(runner):
		runner.on_exit(func(): active = false)
		await runner.wait_seconds(0.05)

	func with_lambda_predicate(runner):
		await runner.wait_until(func(): return active, 0.05)

	func with_lambda_call(runner):
		var charge = func():
			await runner.wait_seconds(0.05)
			active = true
		await charge.call()

	func with_lambda_child(runner):
		await runner.start_child(func(): await with_lambda_cleanup(runner)).join()

	func with_lambda_race(runner):
		await runner.wait_any([func(): await with_lambda_predicate(runner), runner.wait_frames(9)])

	func with_itself_in_a_local(runner):
		var party = [self]
		await runner.wait_seconds(0.05)
		return party.size()


func test_locals_go_at_the_stop_innermost_first_and_before_cleanups():
	var handle = note_ending(runner.start(_outer.bind(wait_forever)))
	handle.stop()
	check_eq(trace, ["inner", "outer", "cleanup", "ended"])


func test_locals_go_whatever_the_function_waits_for():
	var other = runner.start(wait_forever)
	var waits = [
		runner.wait_next_frame,
		runner.wait_frames.bind(100),
		runner.wait_physics_frames.bind(100),
		runner.wait_end_of_frame,
		runner.wait_seconds.bind(100.0),
		runner.wait_real_seconds.bind(100.0),
		runner.wait_until.bind(func(): return false),
		runner.wait_signal.bind(never),
		runner.wait_all.bind([never, wait_forever]),
		runner.wait_any.bind([never, wait_forever]),
		runner.wait_thread.bind(OS.delay_msec.bind(1)),
		other.join,
		func(): return never,
		func(): return get_tree().process_frame,
		func(): return get_tree().physics_frame,
		func(): return get_tree().create_timer(0.05).timeout,
		func(): return create_tween().tween_interval(100.0).finished,
	]
	for index in waits.size():
		trace.clear()
		runner.start(_outer.bind(waits[index])).stop()
		check_eq(trace, ["inner", "outer", "cleanup"], "wait %d" % index)
	await frames(5)


func test_locals_go_however_it_is_stopped():
	var interruptions = [
		func(handle): runner.stop_named(handle.owner, handle.name),
		func(_handle): runner.stop(_outer),
		func(_handle): runner.stop_all(),
		func(handle): runner.replace(handle.owner, handle.name, now),
		func(handle): handle.owner.free(),
		func(_handle): runner.free(),
	]
	for index in interruptions.size():
		trace.clear()
		var handle = start_with(_outer.bind(wait_forever), {"owner": add(Node.new())})
		interruptions[index].call(handle)
		check_eq(trace, ["inner", "outer", "cleanup"], "interruption %d" % index)


func test_locals_go_once_after_many_resumptions():
	var handle = runner.start(_outer.bind(count_frames))
	await frames(5)
	check_eq(trace, [])
	handle.stop()
	await frames(2)
	check_eq(trace, ["inner", "outer", "cleanup"])


func test_locals_go_at_the_await_after_a_stop_from_inside():
	var quit = func():
		await runner.wait_next_frame()
		runner.get_current().stop()
		note("last line")
		await never
	runner.start(_outer.bind(quit))
	await frames(1)
	check_eq(trace, ["last line", "inner", "outer", "cleanup"])


func test_a_paused_coroutine_lets_go_of_the_emission_that_it_kept():
	var handle = runner.start(_outer.bind(next_ping))
	handle.pause()
	pinged.emit(_witness("emission"))
	handle.stop()
	await frames(1)
	check_eq([trace.count("emission"), trace.count("inner"), trace.count("outer")], [1, 1, 1])


func test_locals_go_when_the_emitter_is_freed():
	expect_source_freed("_outer")
	var actor = add(Actor.new(self))
	runner.start(_outer.bind(func(): return actor.poked))
	actor.free()
	await frames(1)
	check_eq(trace, ["inner", "outer", "cleanup"])


func test_the_callers_of_a_failed_function_lose_their_locals():
	if skip_in_release():
		return
	expect_script_error()
	expect_failure("_outer")
	runner.start(_outer.bind(crash_after.bind(1)))
	await frames(1)
	check_eq(trace, ["inner", "outer", "cleanup"])


func test_children_and_losers_lose_their_locals():
	var body = func():
		await runner.wait_any([_outer.bind(wait_forever), pinged])
		runner.start_child(_outer.bind(wait_forever))
	runner.start(body)
	pinged.emit(1)
	check_eq(trace, ["inner", "outer", "cleanup", "inner", "outer", "cleanup"])


func test_a_restart_frees_the_old_locals_before_the_new_first_line():
	var body = func():
		note("first line")
		await _inner(wait_forever)
	runner.start(body).restart()
	check_eq(trace, ["first line", "inner", "first line"])


func test_arguments_go_too_and_so_do_the_locals_of_functions_without_an_owner():
	var lambda = func(source, action):
		var local = Witness.new(action)
		await source
		return local != null
	runner.start(_hold.bind(never, note.bind("static"))).stop()
	runner.start(func(): await _await_with(_witness("argument"))).stop()
	runner.start(lambda.bind(never, note.bind("lambda"))).stop()
	check_eq(trace, ["static", "argument", "lambda"])


func test_a_destructor_may_use_the_runner_during_the_stop():
	var bystander = runner.start(guard.bind("bystander"))
	var listener = runner.start(next_ping)
	var meddle = func():
		bystander.stop()
		pinged.emit(7)
		runner.start(count_frames)
		runner.stop(_hold)
	var handle = note_ending(runner.start(_hold.bind(pinged, meddle)))
	handle.stop()
	await frames(2)
	check_stopped(handle)
	check_completed(listener, 7)
	check_eq([trace, steps], [["bystander", "ended"], 2])


func test_a_destructor_may_free_the_owner_or_the_runner_during_the_stop():
	var node = add(Node.new())
	for victim in [node, runner]:
		var handle = start_with(_hold.bind(never, func(): victim.free()), {"owner": node})
		handle.stop()
		check_stopped(handle)
		check(not is_instance_valid(victim))
		node = add(Node.new())


func test_a_call_without_await_keeps_its_locals_when_its_caller_is_stopped():
	var body = func():
		_inner(next_ping)
		await never
	runner.start(body).stop()
	await frames(1)
	check_eq(trace, [])
	pinged.emit(1)
	check_eq(trace, ["inner"])


func test_a_plain_function_loses_its_locals_with_the_runner_of_its_wait():
	_inner(runner.wait_seconds.bind(100.0))
	_inner(runner.wait_next_frame)
	_inner(runner.wait_signal.bind(never))
	runner.free()
	await frames(1)
	check_eq(trace, ["inner", "inner", "inner"])


func test_a_refcounted_owner_goes_whether_it_is_stopped_or_completes():
	for method in Ability.new().get_script().get_script_method_list():
		if not method.name.begins_with("with_"):
			continue
		var references = [_cast(method.name, true), _cast(method.name, false)]
		await frames(6)
		check_eq(references.map(func(each): return each.get_ref()), [null, null], method.name)


func test_a_long_lived_owner_keeps_nothing_of_what_it_replaced():
	var ids = []
	var walk = func():
		var tween = create_tween()
		tween.tween_interval(100.0)
		ids.append(tween.get_instance_id())
		await runner.wait_tween(tween)
	for index in 500:
		runner.replace(self, &"brain", walk)
	await frames(2)
	check_eq(ids.filter(is_instance_id_valid), [ids[-1]])


func test_a_listener_of_ended_that_holds_the_handle_does_not_keep_it():
	var bodies = [value_after.bind(1, 0), wait_forever, now]
	for flags in [0, CONNECT_ONE_SHOT, CONNECT_DEFERRED, CONNECT_REFERENCE_COUNTED]:
		var references = bodies.map(_start_with_listeners.bind(flags))
		runner.stop(wait_forever)
		await frames(3)
		var alive = references.map(func(each): return each.get_ref())
		check_eq(alive, [null, null, null], "flags %d" % flags)
	check(steps >= 4 * 2 * 2, "%d listeners were called" % steps)


func test_listeners_of_ended_are_called_and_then_lambdas_are_disconnected():
	var handle = runner.start(next_ping)
	handle.ended.connect(note)
	handle.ended.connect(func(result): note(result + 1))
	pinged.emit(1)
	check_eq(trace, [1, 2])
	check_eq(handle.ended.get_connections().map(func(each): return each.callable), [note])


func test_a_listener_of_ended_may_disconnect_itself():
	var handle = runner.start(next_ping)
	handle.ended.connect(_note_and_disconnect.bind(handle))
	pinged.emit(1)
	check_eq(trace, [1])


func _outer(wait):
	var local = _witness("outer")
	runner.on_exit(note.bind("cleanup"))
	await _inner(wait)
	return local != null


func _inner(wait):
	var local = _witness("inner")
	await wait.call()
	return local != null


func _await_with(_argument):
	await never


func _witness(label):
	return Witness.new(note.bind(label))


func _cast(method, is_stopped):
	var ability = Ability.new()
	var handle = runner.start(Callable(ability, method).bind(runner))
	if is_stopped:
		handle.stop()
	return weakref(ability)


func _start_with_listeners(body, flags):
	var handle = runner.start(body)
	handle.ended.connect(func(_result): steps += int(handle.is_done()), flags)
	handle.ended.connect(_count_ending.bind(handle), flags)
	return weakref(handle)


func _count_ending(_result, handle):
	steps += int(handle.is_done())


func _note_and_disconnect(result, handle):
	note(result)
	handle.ended.disconnect(_note_and_disconnect)


static func _hold(source, action):
	var local = Witness.new(action)
	await source
	return local != null
