extends "res://support/coroutine_case.gd"
## Handles that a script makes by itself have no coroutine, and count as stopped.


class Meddler:
	extends CoroutineHandle

	var action = Callable()

	func _notification(_what):
		if action:
			action.call()


var _running
var _meddler


func test_a_new_handle_is_stopped():
	var handle = CoroutineHandle.new()
	handle.start()
	handle.pause()
	check_eq(handle.state, CoroutineHandle.STATE_STOPPED)
	check_eq(await handle.join(), null)


func test_a_script_s_own_handle_is_not_taken_for_another():
	_running = runner.start(wait_forever)
	_meddler = Meddler.new()
	_meddler.action = func(): note(runner.start(self.get.bind(&"_running")) == _running)
	var adopted = runner.start(self.get.bind(&"_meddler"))
	_meddler.action = Callable()
	check_eq(trace, [], "the script was notified")
	check_eq(adopted.state, CoroutineHandle.STATE_STOPPED)
	check_eq(_running.state, CoroutineHandle.STATE_RUNNING)
