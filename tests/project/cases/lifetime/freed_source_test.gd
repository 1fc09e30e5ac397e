extends "res://support/coroutine_case.gd"
## A plain `await` that can never resume stops its coroutine.

const RELOADED_SOURCE = """extends Node
func listen(source):
	await source
"""


class Nester:
	extends Node

	func outer(step):
		await inner(step)
		step.call()

	func inner(step):
		await step.call()
		await step.call()


func test_a_freed_emitter():
	var actor = add(Actor.new(self))
	var handle = _start_victim(func(): await actor.poked)
	await frames(2)
	actor.free()
	await _check_stopped_within_a_frame(handle)


func test_a_released_refcounted_emitter():
	var emitter = Resource.new()
	var changed = emitter.changed
	var handle = _start_victim(func(): await changed)
	emitter = null
	await _check_stopped_within_a_frame(handle)


func test_an_emitter_freed_during_a_pause():
	var actor = add(Actor.new(self))
	var handle = _start_victim(func(): await actor.poked)
	handle.pause()
	actor.free()
	await frames(2)
	handle.resume()
	await _check_stopped_within_a_frame(handle)


func test_a_callee_freed_during_a_plain_await():
	var actor = add(Actor.new(self))
	var handle = _start_victim(actor.await_signal.bind(pinged))
	actor.free()
	await _check_stopped_within_a_frame(handle)
	check_eq(pinged.get_connections(), [])


func test_a_callee_freed_during_a_timed_wait():
	var actor = add(Actor.new(self))
	var handle = _start_victim(actor.sleep.bind(100.0))
	actor.free()
	await _check_stopped_within_a_frame(handle)


func test_a_callee_freed_during_a_frame_loop():
	var actor = add(Actor.new(self))
	var handle = _start_victim(actor.count_frames)
	await frames(2)
	actor.free()
	await _check_stopped_within_a_frame(handle)


func test_a_callee_freed_just_before_the_emission():
	var actor = add(Actor.new(self))
	var handle = _start_victim(actor.await_signal.bind(pinged))
	actor.free()
	pinged.emit(null)
	await _check_stopped_within_a_frame(handle)


func test_a_callable_s_object_freed_earlier_in_the_emission():
	expect_source_freed("victim")
	var actor = add(Actor.new(self))
	pinged.connect(func(_value): actor.free())
	var handle = runner.replace(self, &"victim", actor.await_signal.bind(pinged))
	pinged.emit(1)
	await frames(1)
	check_stopped(handle, CoroutineHandle.REASON_SOURCE_FREED)


func test_a_callee_freed_earlier_in_the_emission():
	# A debug build says so for any await.
	allow_errors("class instance is gone")
	var actor = add(Actor.new(self))
	pinged.connect(func(_value): actor.free())
	var handle = _start_victim(actor.await_signal.bind(pinged))
	pinged.emit(1)
	await _check_stopped_within_a_frame(handle)


func test_an_await_that_someone_disconnects():
	expect_source_freed("next_ping")
	var handle = runner.start(next_ping)
	pinged.disconnect(pinged.get_connections()[0].callable)
	pinged.emit(1)
	await frames(1)
	check_stopped(handle, CoroutineHandle.REASON_SOURCE_FREED)


func test_a_freed_callee_in_the_middle_of_the_chain():
	var actor = add(Actor.new(self))
	var handle = _start_victim(actor.await_call.bind(wait_forever))
	actor.free()
	await _check_stopped_within_a_frame(handle)


func test_calls_of_one_object_are_lost_together():
	var waits = [func(): return pinged, runner.wait_next_frame, runner.wait_seconds.bind(100.0)]
	for wait in waits:
		for lose in [func(it): it.free(), func(it): it.set_script(null)]:
			trace.clear()
			var nester = add(Nester.new())
			var handle = _start_victim(nester.outer.bind(wait))
			lose.call(nester)
			await _check_stopped_within_a_frame(handle)


func test_a_callee_that_frees_its_object_does_not_return_to_a_caller_on_it():
	var nester = add(Nester.new())
	var steps = [func(): return pinged, nester.free, note.bind("the caller went on")]
	var handle = _start_victim(nester.outer.bind(func(): return steps.pop_front().call()))
	pinged.emit(null)
	await _check_stopped_within_a_frame(handle)


func test_a_callee_freed_after_it_returned_changes_nothing():
	var actor = add(Actor.new(self))
	var body = func():
		await actor.sleep(0.05)
		return await sleep(0.1)
	var handle = runner.start(body)
	await frames(4)
	actor.free()
	await frames(5)
	check_completed(handle, 9)


func test_a_killed_tween():
	var tween = create_tween()
	tween.tween_interval(10.0)
	var handle = _start_victim(func(): await tween.finished)
	await frames(2)
	tween.kill()
	await _check_stopped_within_a_frame(handle)


func test_a_tween_that_finishes_is_no_freed_source():
	var body = func():
		await create_tween().tween_interval(0.05).finished
		var tween = create_tween()
		tween.tween_interval(0.05)
		await tween.finished
		return await value_after(3, "done")
	var handle = runner.start(body)
	await frames(20)
	check_completed(handle, "done")


func test_a_script_reloaded_during_a_plain_await():
	await _check_reload_stops(func(): return pinged)


func test_a_script_reloaded_during_a_timed_wait():
	await _check_reload_stops(runner.wait_seconds.bind(100.0))


func test_joiners_are_released():
	var actor = add(Actor.new(self))
	var handle = _start_victim(func(): await actor.poked)
	var joiner = watch(handle.join)
	actor.free()
	await frames(2)
	check_eq(joiner.result[0], null)
	check(joiner.result[1] <= 1)


func _start_victim(wait):
	expect_source_freed("victim")
	var body = func():
		runner.on_exit(note.bind("cleanup"))
		await wait.call()
		note("went on")
	return note_ending(start_with(body, {"name": &"victim"}))


func _check_stopped_within_a_frame(handle):
	await frames(1)
	check_stopped(handle, CoroutineHandle.REASON_SOURCE_FREED)
	check_eq(trace, ["cleanup", "ended"])


func _check_reload_stops(make_source):
	# Only debug builds can reload a script that has instances.
	if skip_in_release():
		return
	allow_errors("due to a script reload")
	var script = GDScript.new()
	script.source_code = RELOADED_SOURCE
	script.reload()
	var node = add(script.new())
	var handle = _start_victim(func(): await node.listen(make_source.call()))
	await frames(1)
	script.source_code += "\n"
	check_eq(script.reload(true), OK)
	await _check_stopped_within_a_frame(handle)
