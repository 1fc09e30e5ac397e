extends "res://support/coroutine_case.gd"
## A user's value is never taken for one of the engine's function states, or for one of our waits.

signal changed


class Loot:
	var gold = 42

	func on_changed():
		gold += 1


## Has the members of the engine's function state.
class Impostor:
	extends Loot

	signal completed(result)

	func resume(_value = null):
		gold = -1

	func is_valid(_extended = false):
		return true

	func _signal_callback(_first = null, _second = null):
		gold = -1

	func _to_string():
		return "<GDScriptFunctionState#%d>" % get_instance_id()


class Chest:
	extends Node

	var gold = 42

	func on_changed():
		gold += 1


func test_a_value_returned_to_a_freed_caller_is_unharmed():
	for value in _values():
		var actor = add(Actor.new(self))
		var handle = runner.start(actor.await_call.bind(_free_and_return.bind(actor, value)))
		pinged.emit(1)
		check_stopped(handle, CoroutineHandle.REASON_OWNER_FREED)
		await _check_unharmed(value)


func test_a_value_returned_to_a_freed_caller_in_the_middle_is_unharmed():
	for value in _values():
		expect_source_freed("outermost")
		var actor = add(Actor.new(self))
		var body = func(): note(await actor.await_call(_free_and_return.bind(actor, value)))
		var handle = start_with(body, {"name": &"outermost"})
		pinged.emit(1)
		await _check_unharmed(value)
		check_stopped(handle, CoroutineHandle.REASON_SOURCE_FREED)
	check_eq(trace, [])


func test_a_value_returned_after_a_stop_from_inside_is_unharmed():
	for value in _values():
		var callee = func():
			await pinged
			runner.get_current().stop()
			return value
		var handle = runner.start(func(): return await callee.call())
		pinged.emit(1)
		check_stopped(handle)
		await _check_unharmed(value)


func test_a_value_comes_back_as_it_is_by_every_way():
	for value in _values():
		var handles = [
			runner.start(func(): return value),
			runner.start(next_ping),
			runner.start(value_after.bind(1, value)),
			runner.start(func(): return await value_after(1, value)),
			runner.start(func(): return (await runner.wait_signal(pinged)).value),
			runner.start(func(): return (await runner.wait_any([value])).value),
			runner.start(func(): return (await runner.wait_all([next_ping])).value[0]),
			runner.start(func(): return await runner.start(next_ping).join()),
		]
		pinged.emit(value)
		await _check_unharmed(value)
		for handle in handles:
			check_completed(handle, value)


func test_a_signal_named_completed_is_an_ordinary_signal():
	var impostor = _values()[1]
	var stopped = runner.start(func(): return await impostor.completed)
	var handle = runner.start(func(): return await impostor.completed)
	await frames(1)
	stopped.stop()
	impostor.completed.emit(7)
	check_completed(handle, 7)
	await _check_unharmed(impostor)


func test_a_signal_named_like_a_wait_is_an_ordinary_signal():
	allow_errors("never awaited")
	var emitter = RefCounted.new()
	var body = func():
		var wait = runner.wait_frames(1)
		emitter.add_user_signal(wait.get_name())
		return await Signal(emitter, wait.get_name())
	var handle = runner.start(body)
	await frames(3)
	check(not handle.is_done())
	emitter.emit_signal(emitter.get_signal_list()[-1].name, 7)
	check_completed(handle, 7)


func test_the_state_of_another_function_is_a_result_like_any_other():
	var states = [7].map(_note_ping)
	var handle = runner.start(func(): return await value_after(1, states[0]))
	await frames(1)
	check_completed(handle, states[0])
	pinged.emit(1)
	check_eq(trace, [[7, 1]])


func test_the_state_of_another_function_survives_a_return_to_a_freed_caller():
	var states = [7].map(_note_change)
	var actor = add(Actor.new(self))
	runner.start(actor.await_call.bind(_free_and_return.bind(actor, states[0])))
	pinged.emit(1)
	await frames(1)
	changed.emit()
	check_eq(trace, [7])


## Each listens to a signal, as a suspended function does.
func _values():
	var values = [Loot.new(), Impostor.new(), add(Chest.new())]
	for value in values:
		changed.connect(value.on_changed)
	return values


func _free_and_return(victim, value):
	await pinged
	victim.free()
	return value


func _note_ping(label):
	note([label, await pinged])


func _note_change(label):
	await changed
	note(label)


func _check_unharmed(value):
	await frames(2)
	var gold = value.get(&"gold")
	if check(gold is int and gold >= 42, "gold is %s" % [gold]):
		changed.emit()
		check_eq(value.gold, gold + 1, "gold after an emission")
