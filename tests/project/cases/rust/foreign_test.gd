extends "res://support/coroutine_case.gd"
## Futures of other crates inside Rust coroutines.


func test_a_gdext_signal_future():
	var enemy = add(SampleEnemy.new())
	var handle = SampleForeign.gdext_signal(self, enemy)
	await frames(2)
	enemy.take_hit(5)
	check_eq(await handle.join(), [5, 2])


func test_a_gdext_signal_future_whose_emitter_is_freed():
	var enemy = add(SampleEnemy.new())
	var handle = SampleForeign.gdext_signal(self, enemy)
	await frames(2)
	enemy.free()
	check_eq((await handle.join())[0], "None")


func test_a_stop_disconnects_a_gdext_signal_future():
	var enemy = add(SampleEnemy.new())
	var handle = SampleForeign.gdext_signal(self, enemy)
	await frames(1)
	check(enemy.hit.has_connections())
	handle.stop()
	check(not enemy.hit.has_connections())


func test_a_gdext_task_awaits_a_handle():
	SampleForeign.gdext_task(self)
	await frames(3)
	check_eq(trace, [42])


func test_a_channel_fed_by_a_thread():
	if skip_without_threads():
		return
	var handle = SampleForeign.channel(self, 20)
	await eventually(handle.is_done)
	check_eq(trace, range(20))


func test_a_channel_does_not_wake_a_paused_coroutine():
	if skip_without_threads():
		return
	var handle = SampleForeign.channel(self, 50)
	await eventually(func(): return not trace.is_empty())
	handle.pause()
	var received = trace.size()
	OS.delay_msec(20)
	await frames(3)
	check_eq(trace.size(), received)
	handle.resume()
	await eventually(handle.is_done)
	check_eq(trace, range(50))


func test_the_combinators_of_futures_lite():
	check_eq(await SampleForeign.combinators(self).join(), [["fast", [6, "zipped"]], 5])


func test_a_lock_is_held_in_turn():
	var handles = SampleForeign.take_turns(self, 3)
	await frames(15)
	check_eq(handles.map(func(handle): return handle.result), [[1, 5], [2, 10], [3, 15]])


func test_a_stop_releases_a_lock():
	var handles = SampleForeign.take_turns(self, 2)
	await frames(2)
	handles[0].stop()
	check_eq(await handles[1].join(), [1, 7])
