extends "res://support/pace_case.gd"
## `fast_forward` without `--fixed-fps`.


func test_a_scene_ends_as_when_watched():
	if skip_when_emulated():
		return
	var plays = await check_world()
	print("Watched in %d ms, forwarded in %d ms" % [plays[0].usec / 1000, plays[1].usec / 1000])
	check(plays[1].usec < plays[0].usec)


func test_input_handlers_read_and_write_the_games_settings():
	await check_input()


func test_a_scene_change_ends_it():
	await check_scene_change()


func test_it_outruns_a_limit_on_frames():
	if skip_when_emulated():
		return
	Engine.max_fps = 20
	var began = Time.get_ticks_msec()
	await runner.fast_forward(runner.wait_seconds(20.0)).join()
	check(Time.get_ticks_msec() - began < 20_000)
	check_eq(Engine.max_fps, 20)
	Engine.max_fps = before[4]
	await check_put_back()


func test_a_real_wait_keeps_to_the_wall_clock():
	var began = Time.get_ticks_msec()
	await runner.fast_forward(runner.wait_real_seconds(0.1)).join()
	check(Time.get_ticks_msec() - began >= 100)


func test_no_delta_is_negative_however_often_it_begins():
	var world = add(UnawareWorld.new())
	var forward = runner.fast_forward(never)
	for index in 30:
		for tick in index + 1:
			await get_tree().physics_frame
		forward.pause()
		await frames(2)
		forward.resume()
	check(world.shortest_delta >= 0.0, "a delta of %s" % world.shortest_delta)
	check_eq(world.tick_lengths, {60: true, 1200: true}, "ticks in a second")
