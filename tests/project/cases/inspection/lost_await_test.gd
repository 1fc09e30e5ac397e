extends "res://support/coroutine_case.gd"
## The warning about an `await` that can never resume names its one cause, the signal and the line.

const Lines = preload("res://support/lines.gd")


func test_a_freed_emitter():
	var actor = add(Actor.new(self))
	await _check_cause(_await.bind(actor.poked), actor.free, "the signal's object was freed")
	_check_warning("signal poked of a freed object")
	_check_warning("waiting at _await (%s)" % Lines.place(self, "plain"))


func test_a_killed_tween():
	var tween = create_tween()
	tween.tween_interval(10.0)
	await _check_cause(_await.bind(tween.finished), tween.kill, "the Tween was killed")
	_check_warning("signal finished of Tween")


func test_a_freed_callee():
	var actor = add(Actor.new(self))
	var cause = "the object of await_signal was freed"
	await _check_cause(_call.bind(actor.await_signal.bind(pinged)), actor.free, cause)
	_check_warning("signal pinged")
	_check_warning("waiting at _call (%s)" % Lines.place(self, "call"))


func test_a_freed_callee_in_the_middle_of_the_chain():
	var actor = add(Actor.new(self))
	var body = _call.bind(actor.await_call.bind(wait_forever))
	await _check_cause(body, actor.free, "the object of await_call was freed")


func test_a_callee_with_another_script():
	var actor = add(Actor.new(self))
	var body = _call.bind(actor.sleep.bind(10.0))
	await _check_cause(body, actor.set_script.bind(null), "or has another script")


func test_a_reloaded_script():
	# Only debug builds can reload a script that has instances.
	if skip_in_release():
		return
	allow_errors("due to a script reload")
	var script = GDScript.new()
	script.source_code = "extends Node\nfunc listen(source):\n\tawait source\n"
	script.reload()
	var body = _call.bind(add(script.new()).listen.bind(pinged))
	script.source_code += "\n"
	await _check_cause(body, script.reload.bind(true), "the script of listen was reloaded")


func test_a_connection_that_someone_cuts():
	var cut = func(): pinged.disconnect(pinged.get_connections()[0].callable)
	await _check_cause(next_ping, cut, "it was disconnected from the signal")


func _await(source):
	await source  # plain


func _call(function):
	await function.call()  # call


func _check_cause(body, spoil, cause):
	expect_source_freed("victim")
	var handle = runner.replace(self, &"victim", body)
	await frames(1)
	spoil.call()
	await frames(2)
	check_stopped(handle, CoroutineHandle.REASON_SOURCE_FREED)
	_check_warning(cause)


func _check_warning(text):
	if OS.is_debug_build():
		check_contains("".join(logged("can never resume")), text)
