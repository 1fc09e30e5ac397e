extends "res://support/pace_case.gd"
## `fast_forward` without `--fixed-fps`.


func test_a_scene_ends_as_when_watched():
	if skip_when_emulated():
		return
	var plays = await check_world()
	print("Watched in %d ms, forwarded in %d ms" % [plays[0].usec / 1000, plays[1].usec / 1000])


func test_input_handlers_read_and_write_the_games_settings():
	await check_input()


func test_a_scene_change_ends_it():
	await check_scene_change()


func test_it_lifts_a_limit_on_frames():
	if skip_where_paced():
		return
	set_process_input(false)
	Engine.max_fps = 20
	# This listener comes before the addon's, and so reads what is in place between frames.
	get_window().window_input.connect(func(_event): note(Engine.max_fps), CONNECT_ONE_SHOT)
	var forward = runner.fast_forward(never, 3.0)
	await frames(3)
	move_mouse()
	await frames(2)
	check(trace[0] > 1000, "the limit was %d" % trace[0])
	forward.stop()
	check_eq(Engine.max_fps, 20)
	Engine.max_fps = before[4]
	await check_put_back()


func test_a_long_frame_holds_no_more_than_a_fifteenth_of_a_second():
	for speed in [1.5, 3.0, 20.0, INF]:
		var forward = runner.fast_forward(never, speed)
		await frames(2)
		for index in 24:
			var ticks = Engine.get_physics_frames()
			OS.delay_msec(80 if index % 12 == 10 else 0)
			await frames(1)
			check(get_process_delta_time() <= 1.0 / 15.0, str(get_process_delta_time()))
			check(Engine.get_physics_frames() - ticks <= 4)
		forward.stop()
	await check_put_back()


func test_a_frame_of_a_skip_holds_one_tick():
	if skip_where_paced():
		return
	runner.fast_forward(never, INF, INF)
	await frames(100)
	for index in 200:
		var ticks = Engine.get_physics_frames()
		# Only a frame that takes a whole tick of real time is sure to have one.
		var is_long = index % 20 == 0
		OS.delay_msec(80 if is_long else 0)
		await frames(1)
		# A frame before which the tick rate rises may have two.
		var held = Engine.get_physics_frames() - ticks
		check(held <= 2 and held >= int(is_long), "frame %d held %d ticks" % [index, held])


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
