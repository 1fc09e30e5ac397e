extends "res://support/coroutine_case.gd"
## Quits with callbacks on waits, past and pending. The verdict is also in the exit code and the
## absence of leak reports.


func test_callbacks_on_waits_do_not_spoil_the_exit():
	keep_until_exit = true
	for host in [runner, CoroutineRunner.get_global()]:
		for seconds in [0.05, 100.0]:
			_connect_callbacks(host, seconds)
			host.start(_connect_and_wait.bind(host, seconds))
	await frames(10)
	check_eq(trace.size(), 16)


func _connect_and_wait(host, seconds):
	_connect_callbacks(host, seconds)
	await never


func _connect_callbacks(host, seconds):
	var entries = trace
	var captured = RefCounted.new()
	host.wait_seconds(seconds).connect(note)
	host.wait_seconds(seconds).connect(func(_value = null): note("uses self"))
	host.wait_seconds(seconds).connect(func(_value = null): entries.append(captured))
	host.wait_seconds(seconds).connect(func(): entries.append("no argument"), CONNECT_ONE_SHOT)
