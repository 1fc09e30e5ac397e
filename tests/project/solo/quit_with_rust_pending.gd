extends "res://support/coroutine_case.gd"
## Quits with 100 coroutines of a game's own Rust pending, and 100 of GDScript that await them.
## The verdict is in the exit code and the absence of leak reports.


func test_pending_coroutines_do_not_spoil_the_exit():
	if not ClassDB.class_exists(&"SampleEnemy"):
		skip("needs the sample game")
		return
	keep_until_exit = true
	# It names the sample game's classes, and so compiles only with them.
	var starts = load("res://cases/rust/pending.gd").starts(self)
	for index in 100:
		var handle = starts[index % starts.size()].call()
		runner.start(_join_with_a_local.bind(handle))
		if index % 7 == 0:
			handle.pause()
	await frames(5)
	check_eq(runner.get_count() + CoroutineRunner.get_global().get_count(), 200)


func _join_with_a_local(handle):
	var local = RefCounted.new()
	runner.on_exit(func(): local.set_meta(&"cleaned", true))
	await handle.join()
