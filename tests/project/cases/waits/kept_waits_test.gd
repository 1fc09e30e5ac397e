extends "res://support/coroutine_case.gd"
## A wait that is kept and awaited again must not pass for a newer one. Debug builds see to that.

var _kept


func test_a_second_await_fails_the_coroutine():
	if skip_in_release():
		return
	expect_failure("_await_twice")
	var handle = runner.start(_await_twice)
	await frames(2)
	check_failed(handle, "lapsed")


func test_a_latecomer_gets_an_error_and_not_the_value_of_another_wait():
	if skip_in_release():
		return
	expect_error("lapsed")
	runner.start(_keep_and_await)
	_come_late()
	for index in 50:
		runner.start(count_frames)
	while trace.is_empty():
		await frames(1)
	check_eq(trace, [null])


func _await_twice():
	await _keep_and_await()
	var newer = runner.wait_seconds(5.0)
	await _kept
	await newer


func _keep_and_await():
	_kept = runner.wait_frames(1)
	await _kept


func _come_late():
	note(await _kept)
