extends "res://support/coroutine_case.gd"
## Quits with coroutines pending. The verdict is in the exit code and the absence of leak reports.


func test_pending_coroutines_do_not_spoil_the_exit():
	keep_until_exit = true
	var waits = [
		runner.wait_next_frame,
		runner.wait_seconds.bind(100.0),
		runner.wait_real_seconds.bind(100.0),
		runner.wait_until.bind(func(): return false),
		runner.wait_signal.bind(never),
		runner.wait_all.bind([never, pinged]),
		func(): await never,
		func(): await get_tree().process_frame,
		func(): await get_tree().create_timer(100.0).timeout,
		func(): await runner.wait_tween(_long_tween()),
	]
	var global = CoroutineRunner.get_global()
	for index in 100:
		var host = runner if index < 50 else global
		var handle = host.start(_hold_a_local.bind(waits[index % waits.size()]))
		if index % 7 == 0:
			handle.pause()
		# Shakes are Rust coroutines.
		host.shake(add(Camera2D.new()), 100.0, 5.0)
	_await_outside_a_coroutine()
	await frames(5)
	check_eq(runner.get_count() + global.get_count(), 200)


func _hold_a_local(wait):
	var local = RefCounted.new()
	runner.on_exit(func(): local.set_meta(&"cleaned", true))
	while true:
		await wait.call()


func _await_outside_a_coroutine():
	var local = RefCounted.new()
	await runner.wait_seconds(100.0)
	local.set_meta(&"resumed", true)


func _long_tween():
	var tween = create_tween()
	tween.tween_interval(100.0)
	return tween
