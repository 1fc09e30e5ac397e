extends "res://support/coroutine_case.gd"
## `wait_audio`, and a plain await of a sound.

const Sounds = preload("res://support/sounds.gd")
const TYPES = [&"AudioStreamPlayer", &"AudioStreamPlayer2D", &"AudioStreamPlayer3D"]


func test_every_kind_of_player_gives_true_at_the_end():
	for type in TYPES:
		var player = _playing(0.05, type)
		var handle = watch(runner.wait_audio.bind(player))
		await eventually(handle.is_done)
		check_eq(handle.result[0], true, type)
		await Sounds.dispose(self, player)


func test_a_stopped_silent_or_freed_player_gives_false():
	var player = _playing()
	var handle = watch(runner.wait_audio.bind(player))
	player.stop()
	await frames(1)
	check_completed(handle, [false, 1])
	check_completed(watch(runner.wait_audio.bind(player)), [false, 1])
	player.play()
	handle = watch(runner.wait_audio.bind(player))
	await Sounds.dispose(self, player)
	await frames(1)
	check_eq(handle.result[0], false)


func test_it_waits_for_the_last_voice():
	var player = _playing(0.05)
	player.max_polyphony = 2
	player.play()
	var handle = watch(runner.wait_audio.bind(player))
	player.finished.emit()
	check(not handle.is_done())
	await eventually(handle.is_done)
	check_eq([handle.result[0], player.playing], [true, false])
	await Sounds.dispose(self, player)


func test_a_skip_stops_it_and_counts_as_its_end():
	var player = _playing()
	player.finished.connect(note.bind("finished"))
	var handle = watch(runner.wait_audio.bind(player))
	handle.skip()
	check_completed(handle, [true, 0])
	await frames(3)
	check_eq([player.playing, trace], [false, ["finished"]])
	await Sounds.dispose(self, player)


func test_without_drives_sources_it_plays_on_in_a_pause():
	runner.drives_sources = false
	var player = _playing()
	watch(runner.wait_audio.bind(player), {"speed_scale": 2.0}).pause()
	await frames(2)
	check_eq([player.stream_paused, player.pitch_scale], [false, 1.0])
	await Sounds.dispose(self, player)


func test_it_is_paused_and_stopped_and_keeps_its_pitch():
	for type in TYPES:
		var player = add(Sounds.player(60.0, type))
		player.pitch_scale = 1.5
		for wait in [runner.wait_audio.bind(player), func(): await player.finished]:
			player.play()
			var handle = watch(wait, {"speed_scale": 2.0})
			await frames(2)
			check_eq([player.pitch_scale, player.stream_paused], [1.5, false])
			handle.pause()
			await frames(3)
			check_eq([player.stream_paused, handle.is_done()], [true, false], type)
			handle.stop()
			check_eq([player.has_stream_playback(), player.pitch_scale], [false, 1.5], type)
		await Sounds.dispose(self, player)


func test_a_stop_spares_a_sound_that_the_game_has_played_instead():
	var player = _playing()
	var handle = watch(func(): await player.finished)
	player.play()
	handle.stop()
	check(player.playing)
	await Sounds.dispose(self, player)


func test_it_stays_paused_when_the_tree_goes_on():
	var player = _playing()
	var handle = watch(runner.wait_audio.bind(player), {"drives_sources": true})
	handle.pause()
	get_tree().paused = true
	get_tree().paused = false
	await frames(1)
	check_eq(player.stream_paused, true)
	handle.resume()
	check_eq(player.stream_paused, false)
	await Sounds.dispose(self, player)


func test_a_plain_await_is_skipped_with_drives_sources():
	var player = _playing()
	var handle = watch(func(): await player.finished, {"drives_sources": true})
	handle.skip()
	check_eq([handle.is_done(), player.playing], [true, false])
	await Sounds.dispose(self, player)


func test_bad_arguments_fail_the_coroutine():
	for bad in [[null, "is null"], [add(Node2D.new()), "is a Node2D, and no"]]:
		expect_error("CoroutineRunner.wait_audio: the player " + bad[1])
		check_failed(watch(runner.wait_audio.bind(bad[0])), bad[1])


func _playing(seconds = 60.0, type = TYPES[0]):
	var player = add(Sounds.player(seconds, type))
	player.play()
	return player
