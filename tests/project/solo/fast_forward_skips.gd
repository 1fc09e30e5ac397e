extends "res://support/pace_case.gd"
## What holds only at an infinite speed, where the whole game is being skipped.

const Sounds = preload("res://support/sounds.gd")


## Stands for an addon whose lines wait for a click, in a way that the runner cannot see.
class Dialogue:
	extends RefCounted

	signal line_shown
	signal line_closed

	func say():
		line_shown.emit()
		await line_closed

	func advance():
		line_closed.emit()


class SlowLoader:
	extends ResourceFormatLoader

	var go_on = Semaphore.new()

	func _get_recognized_extensions():
		return PackedStringArray(["slow"])

	func _exists(path):
		return path.ends_with(".slow")

	func _load(_path, _original_path, _use_sub_threads, _cache_mode):
		go_on.wait()
		return Resource.new()


func test_every_coroutine_is_skipping_but_not_at_a_finite_speed():
	var cutscene = runner.start(wait_forever)
	var other = add(CoroutineRunner.new())
	var bystander = other.start(func(): await other.wait_skip())
	runner.fast_forward(cutscene, 100.0)
	await frames(3)
	check_eq([cutscene.is_skipping(), bystander.is_skipping()], [false, false])
	runner.fast_forward(cutscene)
	check_eq([cutscene.is_skipping(), bystander.is_skipping()], [true, true])
	check(other.start(wait_forever).is_skipping())
	await frames(2)
	check_completed(bystander)


func test_nothing_is_skipping_while_either_coroutine_is_paused():
	var cutscene = runner.start(wait_forever)
	var bystander = runner.start(wait_forever)
	var forward = runner.fast_forward(cutscene)
	for change in [forward.pause, forward.resume, cutscene.pause, cutscene.resume, forward.stop]:
		change.call()
		note(bystander.is_skipping())
	check_eq(trace, [false, true, false, true, false])
	check_eq(cutscene.state, CoroutineHandle.STATE_RUNNING)


func test_what_follows_the_cutscene_is_not_skipped():
	var cutscene = runner.start(sleep.bind(1.0))
	var sequel = func():
		await cutscene.join()
		note(runner.get_current().is_skipping())
	cutscene.ended.connect(func(_handle = null): note(runner.start(wait_forever).is_skipping()))
	runner.start(sequel)
	await runner.fast_forward(cutscene).join()
	await frames(1)
	check_eq(trace, [false, false])


func test_any_coroutines_end_skip_ends_it():
	var forward = runner.fast_forward(never)
	add(CoroutineRunner.new()).start(wait_forever).end_skip()
	check_stopped(forward)
	await check_pace(1.0)


func test_end_skip_ends_it_and_the_callable_plays_on():
	var cutscene = func():
		note(runner.get_current().is_skipping())
		await runner.wait_seconds(2.0)
		runner.get_current().end_skip()
		note(runner.get_current().is_skipping())
		var began = now()
		note(await sleep(1.0) - began)
	var forward = runner.fast_forward(cutscene)
	await frames(35)
	check_stopped(forward)
	await frames(60)
	check_eq(trace.slice(0, 2), [true, false])
	check_near(trace[2], 60, 1)


func test_queued_lines_are_skipped():
	var line = func(): await runner.wait_any([runner.wait_action(&"ui_accept"), runner.wait_skip()])
	var talk = func():
		for index in 3:
			await runner.enqueue(self, &"dialogue", line).join()
	var cutscene = runner.start(talk)
	await frames(3)
	runner.fast_forward(cutscene)
	await frames(6)
	check_completed(cutscene)


func test_a_dialogue_addon_can_be_clicked_through():
	var dialogue = Dialogue.new()
	var click_if_skipped = func():
		await runner.wait_any([dialogue.line_closed, runner.wait_skip()])
		if runner.get_current().is_skipping():
			dialogue.advance.call_deferred()
	var on_line = func(): runner.start(click_if_skipped)
	dialogue.line_shown.connect(on_line)
	var talk = func():
		for index in 4:
			await dialogue.say()
			note(index)
	var cutscene = runner.start(talk)
	dialogue.advance()
	await frames(10)
	check_eq(trace, [0])
	await runner.fast_forward(cutscene).join()
	check_eq(trace, [0, 1, 2, 3])
	dialogue.line_shown.disconnect(on_line)


func test_the_pace_is_normal_while_only_the_real_world_is_awaited():
	var press = func(): await runner.wait_action(&"ui_accept")
	var real_time = func(): await runner.wait_real_seconds(1000.0)
	var plain_signal = func(): await never
	var beside_a_child = func():
		runner.start_child(sleep.bind(1000.0))
		await press.call()
	var bodies = [
		press,
		real_time,
		beside_a_child,
		func(): await runner.wait_signal(never, 1000.0),
		func(): await runner.wait_until(func(): return false, 1000.0),
		func(): await CoroutinePromise.new().wait(1000.0),
		func(): await runner.wait_timeout(plain_signal, 1000.0),
		func(): await runner.wait_timeout(runner.wait_action(&"ui_accept"), INF),
		func(): await runner.wait_any([press, runner.wait_real_seconds(1000.0)]),
		func(): await runner.wait_all([runner.wait_seconds(0.01), press]),
		func(): await runner.start_child(press).join(),
		func(): await runner.start_child(real_time).ended,
	]
	for index in bodies.size():
		await _check_pace_of(bodies[index], 1.0, index)


func test_the_pace_is_normal_while_a_thread_or_a_load_is_awaited():
	if skip_without_threads():
		return
	var loader = SlowLoader.new()
	ResourceLoader.add_resource_format_loader(loader)
	for wait in [runner.wait_thread.bind(loader.go_on.wait), runner.wait_resource.bind("a.slow")]:
		var cutscene = func():
			await wait.call()
			await never
		var forward = runner.fast_forward(cutscene)
		await check_pace(1.0)
		loader.go_on.post()
		await eventually(func(): return runner.get_game_speed() > 3.9)
		forward.stop()
	ResourceLoader.remove_resource_format_loader(loader)


func test_it_hurries_while_anything_else_is_awaited():
	var typewriter = sleep.bind(1000.0)
	var bodies = [
		func(): await never,
		func(): await runner.wait_signal(never),
		func(): await runner.wait_any([typewriter, runner.wait_action(&"ui_accept")]),
		func(): await runner.wait_all([typewriter, runner.wait_real_seconds(1000.0)]),
		func(): await runner.wait_timeout(typewriter, 500.0),
		func(): await runner.start_child(typewriter).join(),
	]
	for index in bodies.size():
		await _check_pace_of(bodies[index], 4.0, index)


func test_only_a_finite_speed_hurries_until_a_press():
	runner.fast_forward(runner.wait_action(&"ui_accept"))
	await check_pace(1.0)
	runner.fast_forward(runner.wait_action(&"ui_accept"), 3.0)
	await check_pace(3.0)


func test_it_gives_up_at_its_limit():
	var cutscene = runner.start(func(): await never)
	var joiner = runner.start(func(): await runner.wait_all([cutscene, runner.wait_seconds(0.1)]))
	for until in [cutscene, joiner, never]:
		if OS.is_debug_build():
			expect_error("after 2 game seconds, while waiting for signal never of")
		var began = now()
		var result = await runner.fast_forward(until, INF, 2.0).join()
		check_eq([result.ok, result.timed_out], [false, true])
		check_near(now() - began, 31, 2)
		await check_put_back()
	check_eq([cutscene.state, cutscene.is_skipping()], [CoroutineHandle.STATE_RUNNING, false])


func test_the_limit_is_ten_minutes_by_default():
	if skip_when_emulated():
		return
	allow_errors("it has given up after 600 game seconds")
	check((await runner.fast_forward(never).join()).timed_out)
	check_near(now(), 600 * 15, 3)


func test_the_limit_counts_neither_a_pause_nor_a_finite_speed():
	var cutscene = runner.start(wait_forever)
	cutscene.pause()
	var forwards = [runner.fast_forward(cutscene, INF, 0.1), runner.fast_forward(never, 3.0, 0.1)]
	await frames(20)
	check_eq(forwards.map(func(it): return it.is_done()), [false, false])


func test_sounds_end_in_game_time_whoever_plays_them():
	for type in [&"AudioStreamPlayer", &"AudioStreamPlayer2D", &"AudioStreamPlayer3D"]:
		if not ClassDB.class_exists(type):
			continue
		# The sounds are long, so that no mixer gets to their ends by itself.
		var players = [add(Sounds.player(200.0, type)), Sounds.player(200.0, type)]
		players[0].pitch_scale = 2.0
		players[0].play()
		var forwards = [runner.fast_forward(never), runner.fast_forward(never)]
		var began = now()
		await frames(3)
		add(players[1]).play()
		trace.clear()
		for player in players:
			player.finished.connect(func(): note([now() - began, player.playing]))
		await players[1].finished
		check_eq(trace.map(func(it): return it[1]), [false, false])
		check_near(trace[0][0], 100 * 15, 30)
		check_near(trace[1][0], 200 * 15, 30)
		forwards[0].end_skip()
		await frames(1)
		for player in players:
			await Sounds.dispose(self, player)


func test_an_awaited_or_driven_sound_takes_its_game_time():
	var player = add(Sounds.player(100.0))
	var driven = func():
		runner.drive(player)
		await player.finished
		return true
	for cutscene in [func(): return await runner.wait_audio(player), driven]:
		player.play()
		var began = now()
		check_result(await runner.fast_forward(cutscene).join(), true, true)
		check_near(now() - began, 100 * 15, 30)
	await Sounds.dispose(self, player)


func test_a_sound_plays_on_from_where_it_would_be():
	var player = add(Sounds.player(300.0))
	player.play()
	await runner.fast_forward(runner.wait_seconds(100.0)).join()
	await frames(1)
	check(player.playing)
	check_near(player.get_playback_position(), 110.0, 10.2)
	await Sounds.dispose(self, player)


func test_looping_and_paused_sounds_are_left_alone():
	var players = [add(Sounds.player(1.0)), add(Sounds.player(1.0)), add(Sounds.player(30.0))]
	players[0].stream.loop_mode = AudioStreamWAV.LOOP_FORWARD
	players[0].stream.loop_end = Sounds.RATE - 1
	players[1].stream = AudioStreamRandomizer.new()
	players[1].stream.add_stream(0, players[0].stream)
	for player in players:
		player.finished.connect(note.bind(player))
		player.play()
	players[2].stream_paused = true
	await runner.fast_forward(runner.wait_seconds(40.0)).join()
	players[2].stream_paused = false
	check_eq([trace, players.map(func(it): return it.playing)], [[], [true, true, true]])
	players.reverse()
	for player in players:
		await Sounds.dispose(self, player)


func test_a_sounds_handler_may_end_it_and_free_the_players():
	var players = [add(Sounds.player(60.0)), add(Sounds.player(60.0))]
	var stream = weakref(players[1].stream)
	var forward = runner.fast_forward(never)
	players[0].finished.connect(forward.stop)
	players[0].finished.connect(players[1].free)
	for player in players:
		player.play()
	await forward.join()
	await check_put_back()
	await Sounds.dispose(self, players[0])
	await eventually(func(): return stream.get_ref() == null)


func _check_pace_of(body, pace, index):
	var cutscene = runner.start(body)
	await frames(2)
	runner.fast_forward(cutscene)
	await frames(6)
	check_near(get_process_delta_time() / FRAME, pace, 0.001, "the pace of body %d" % index)
	cutscene.stop()
