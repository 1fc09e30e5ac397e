extends "res://support/coroutine_case.gd"
## Handles that a script makes by itself have no coroutine, and count as stopped.


class Labelled:
	extends CoroutineHandle

	var other

	func _notification(_what):
		if other:
			other.get_ref().runner.start(func(): return other.get_ref().running)


var running


func test_a_new_handle_is_stopped():
	var handle = CoroutineHandle.new()
	handle.start()
	handle.pause()
	check_eq(handle.state, CoroutineHandle.STATE_STOPPED)
	check_eq(await handle.join(), null)


func test_a_script_s_own_handle_is_not_taken_for_another():
	running = runner.start(wait_forever)
	var handle = Labelled.new()
	handle.other = weakref(self)
	var adopted = runner.start(func(): return handle)
	handle.other = null
	check_eq(adopted.state, CoroutineHandle.STATE_STOPPED)
	check_eq(running.state, CoroutineHandle.STATE_RUNNING)
