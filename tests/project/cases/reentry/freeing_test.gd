extends "res://support/coroutine_case.gd"
## Freeing the runner or an owner from under a coroutine.
##
## No node survives `free()` inside its own `_process`, so steps in the runner's time slot use
## `queue_free()` on it.


class Tripwire:
	extends RefCounted

	var _action

	func _init(action):
		_action = action

	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			_action.call()


func test_a_first_step_frees_the_runner():
	var bystander = _bystander()
	var handle = runner.start(_free_then_wait.bind(runner))
	await _check_ended_by(CoroutineHandle.REASON_RUNNER_FREED, handle, bystander)


func test_a_step_woken_by_a_signal_frees_the_runner():
	var handle = runner.start(_free_after.bind(next_ping, runner))
	var bystander = _bystander()
	pinged.emit(null)
	await _check_ended_by(CoroutineHandle.REASON_RUNNER_FREED, handle, bystander)


func test_a_step_inside_advance_frees_the_runner():
	runner.process_callback = CoroutineRunner.CALLBACK_MANUAL
	var handle = runner.start(_free_after.bind(runner.wait_next_frame, runner))
	var bystander = runner.start(count_frames)
	runner.advance(FRAME)
	await _check_ended_by(CoroutineHandle.REASON_RUNNER_FREED, handle, bystander)


func test_a_step_inside_skip_frees_the_runner():
	var handle = runner.start(_free_after.bind(runner.wait_seconds.bind(9.0), runner))
	var bystander = _bystander()
	handle.skip()
	await _check_ended_by(CoroutineHandle.REASON_RUNNER_FREED, handle, bystander)


func test_a_step_queues_the_runners_free():
	var body = func():
		await runner.wait_next_frame()
		runner.queue_free()
		await count_frames()
	var handle = runner.start(body)
	await frames(3)
	check_stopped(handle, CoroutineHandle.REASON_RUNNER_FREED)
	check_eq(steps, 0)


func test_a_predicate_frees_the_runner():
	runner.process_callback = CoroutineRunner.CALLBACK_MANUAL
	var handle = watch(runner.wait_until.bind(_free_from_frame_one.bind(runner.get_instance_id())))
	await frames(1)
	runner.advance(FRAME)
	check_stopped(handle, CoroutineHandle.REASON_RUNNER_FREED)


func test_a_cleanup_frees_the_runner():
	var body = func():
		runner.on_exit(note.bind("earlier cleanup"))
		runner.on_exit(func(): runner.free())
		await never
	var handle = note_ending(runner.start(body))
	var bystander = _bystander()
	handle.stop()
	check_eq(trace, ["earlier cleanup", "ended"])
	check_stopped(handle)
	check_stopped(bystander, CoroutineHandle.REASON_RUNNER_FREED)


func test_an_ended_handler_frees_the_runner_during_stop_all():
	runner.start(wait_forever).ended.connect(func(_result): runner.free())
	var second = note_ending(runner.start(guard.bind("cleanup")))
	runner.stop_all()
	check_eq(second.state, CoroutineHandle.STATE_STOPPED)
	check_eq(trace, ["cleanup", "ended"])


func test_a_cleanup_frees_the_runner_during_replace():
	var body = func():
		runner.on_exit(func(): runner.free())
		await never
	runner.replace(self, &"brain", body)
	var fresh = runner.replace(self, &"brain", note.bind("new"))
	check(fresh.is_done())
	check_eq(trace, [])


func test_a_cleanup_may_query_the_runner_that_is_being_freed():
	var body = func():
		runner.on_exit(func(): note(runner.find(self, &"no_such")))
		await never
	runner.start(body)
	runner.free()
	check_eq(trace, [null])


func test_a_step_frees_its_own_owner():
	var node = add(Node.new())
	var handle = start_with(_free_after.bind(runner.wait_next_frame, node), {"owner": node})
	var bystander = start_with(count_frames, {"owner": node})
	await _check_ended_by(CoroutineHandle.REASON_OWNER_FREED, handle, bystander)


func test_a_first_step_frees_its_own_owner():
	var node = add(Node.new())
	var bystander = start_with(count_frames, {"owner": node})
	var handle = start_with(_free_then_wait.bind(node), {"owner": node})
	await _check_ended_by(CoroutineHandle.REASON_OWNER_FREED, handle, bystander)


func test_a_predicate_frees_its_own_owner():
	var node = add(Node.new())
	var predicate = _free_from_frame_one.bind(node.get_instance_id())
	var handle = watch(runner.wait_until.bind(predicate), {"owner": node})
	await frames(3)
	check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)


func test_a_cleanup_frees_the_owner_during_replace():
	var node = add(Node.new())
	var body = func():
		runner.on_exit(func(): node.free())
		await never
	runner.replace(node, &"brain", body)
	var fresh = runner.replace(node, &"brain", count_frames)
	await frames(2)
	check_stopped(fresh, CoroutineHandle.REASON_OWNER_FREED)
	check_eq(steps, 0)


func test_a_cleanup_frees_another_owner():
	var first = add(Node.new())
	var second = add(Node.new())
	var body = func():
		runner.on_exit(func(): second.free())
		await guard("first")
	start_with(body, {"owner": first})
	start_with(guard.bind("second"), {"owner": second})
	first.free()
	check_eq(trace, ["first", "second"])
	check_eq(runner.get_count(), 0)


func test_a_coroutine_started_on_a_dying_owner_does_not_outlive_it():
	var node = add(Node.new())
	var body = func():
		runner.on_exit(func(): note(runner.replace(node, &"brain", count_frames)))
		await never
	runner.replace(node, &"brain", body)
	node.free()
	await frames(2)
	check_stopped(trace[0], CoroutineHandle.REASON_OWNER_FREED)
	check_eq(steps, 0)


func test_a_step_frees_the_emitter_that_woke_it():
	var holder = [Resource.new()]
	var changed = holder[0].changed
	var body = func():
		await changed
		holder.clear()
		return await value_after(1, 42)
	var handle = runner.start(body)
	changed.emit()
	await frames(1)
	check_completed(handle, 42)


func test_a_destructor_may_use_the_runner():
	var tripwire = Tripwire.new(func(): note(runner.start(count_frames)))
	start_with(value_after.bind(1, null), {"owner": tripwire})
	tripwire = null
	await frames(3)
	check_eq(trace.size(), 1)
	check_eq(steps, 2)


func _bystander():
	var body = func():
		await pinged
		steps += 1
	return runner.start(body)


func _free_after(wait, victim):
	await wait.call()
	await _free_then_wait(victim)


func _free_then_wait(victim):
	runner.on_exit(note.bind("cleanup"))
	victim.free()
	await get_tree().process_frame
	note("after the await")


func _free_from_frame_one(id):
	if now() >= 1:
		instance_from_id(id).free()
	return now() >= 1


func _check_ended_by(reason, handle, bystander):
	await frames(3)
	check_stopped(handle, reason)
	check_stopped(bystander, reason)
	check_eq(trace, ["cleanup"])
	check_eq(steps, 0)
