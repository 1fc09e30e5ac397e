extends "res://cases/debugger/monitor_case.gd"


func test_a_row_tells_what_its_coroutine_does():
	name = "Hero"
	runner.profiling = true
	var handle = runner.start(next_ping)
	await frames(30)
	await _open()
	var titles = ["ID", "Owner", "State", "Waiting on", "Waited", "Steps"]
	check_eq(
		titles.map(func(title): return user.cell("next_ping", title)),
		[str(handle.id), "Hero", "Running", "signal pinged of Hero", "0.5 s", "1"]
	)
	check_contains(user.cell("next_ping", "CPU"), " ms")
	check_eq(user.cell("next_ping", "Started at"), handle.get_info().started_at.get_file())
	check_eq(user.summary(), "1 coroutine")


func test_it_refreshes_by_itself_while_the_game_is_paused():
	var first = _start("first")
	await _open()
	get_tree().paused = true
	first.stop()
	_start("second")
	await eventually(func(): return user.names() == ["second"])
	check_eq(user.cell("second", "State"), "Held")


func test_a_hidden_monitor_does_nothing():
	await _open()
	monitor.hide()
	_start("unseen")
	OS.delay_msec(300)
	await frames(3)
	check_eq(user.names(), [])
	monitor.show()
	await frames(1)
	check_eq(user.names(), ["unseen"])


func test_children_are_under_their_parent_unless_it_is_filtered_out():
	runner.start(_family).name = &"parent"
	await _open()
	check_eq(user.item("child").get_parent(), user.item("parent"))
	user.click_cell("child")
	await _filter("child")
	check_eq(user.names(), ["child"])
	await _filter("")
	check_eq(user.item("child").get_parent(), user.item("parent"))
	check(user.item("child").is_selected(0))


func test_selection_and_folding_outlast_a_refresh():
	var first = _start("first")
	runner.start(_family).name = &"parent"
	await _open()
	user.click_cell("parent")
	user.item("parent").collapsed = true
	first.stop()
	await _refresh()
	check_eq(user.names(), ["parent", "child"])
	check(user.item("parent").collapsed and user.item("parent").is_selected(0))


func test_sorting():
	_start("b")
	await frames(10)
	_start("C")
	start_with(count_frames, {"name": &"a"})
	await frames(10)
	await _open()
	check_eq(user.names(), ["b", "C", "a"])
	for step in [["Name", "abC"], ["Name", "Cba"], ["Steps", "abC"], ["Waited", "bCa"]]:
		user.sort_by(step[0])
		await frames(1)
		check_eq("".join(user.names()), step[1], step[0])


func test_every_word_of_the_filter_must_be_found():
	var actor = add(Node.new())
	actor.name = "Goblin"
	start_with(next_ping, {"name": &"Chase", "owner": actor})
	start_with(wait_forever, {"name": &"Flee", "owner": actor, "tags": [&"Fear"]}).pause()
	await _open()
	var expected = {
		"goblin": ["Chase", "Flee"],
		"GOBLIN chase": ["Chase"],
		"pinged": ["Chase"],
		"paused": ["Flee"],
		"fear": ["Flee"],
		"chase flee": [],
	}
	for words in expected:
		await _filter(words)
		check_eq(user.names(), expected[words], words)
	check_eq(user.summary(), "0 of 2 coroutines")


func test_the_buttons_act_on_the_selected_coroutine():
	var other = _start("other")
	var handle = _start("chosen")
	await _open()
	check(user.part("Stop").disabled)
	user.click_cell("chosen")
	await frames(1)
	await _press("Pause")
	check_eq([handle.state, user.cell("chosen", "State")], [handle.STATE_PAUSED, "Paused"])
	await _press("Resume")
	check_eq(handle.state, handle.STATE_RUNNING)
	await _press("Stop")
	check_stopped(handle)
	check_eq([user.names(), other.state], [["other"], other.STATE_RUNNING])
	check(user.part("Stop").disabled)


func test_a_cleanup_may_free_the_monitor_that_stops_it():
	var body = func():
		runner.on_exit(func(): monitor.free())
		await never
	var handle = start_with(body, {"name": &"chosen"})
	await _open()
	user.click_cell("chosen")
	await frames(1)
	await _press("Stop")
	check_stopped(handle)
	check(not is_instance_valid(monitor))


func test_long_waits_stand_out():
	start_with(next_ping, {"name": &"long", "speed_scale": 100.0})
	_start("short")
	await frames(7)
	await _open()
	check_eq([user.stands_out("long"), user.stands_out("short")], [true, false])


func test_the_latest_failures_are_listed_until_cleared():
	await _open()
	check(not user.part("Failures").visible)
	for index in 60:
		expect_error("the length is NaN")
		start_with(sleep.bind(NAN), {"name": "bad%d" % index})
	await _refresh()
	var names = user.names("Failures")
	check_eq([names.size(), names.front(), names.back()], [50, "bad59", "bad10"])
	check_contains(user.cell("bad59", "Error", "Failures"), "the length is NaN")
	if OS.is_debug_build():
		check_contains(user.cell("bad59", "Line", "Failures"), "coroutine_case.gd:")
	await _press("Clear Failures")
	check(not user.part("Failures").visible)


func test_it_watches_one_runner_or_all():
	var second = add(CoroutineRunner.new())
	_start("here")
	second.start(wait_forever).name = &"there"
	await _open(second)
	check_eq(user.names(), ["there"])
	second.free()
	await _refresh()
	check_eq([user.names(), monitor.runner], [[], null])
	monitor.runner = null
	CoroutineRunner.get_global().start(wait_forever).name = &"global"
	await frames(2)
	check("here" in user.names() and "global" in user.names())


func test_the_switch_profiles_the_watched_runner_only():
	var second = add(CoroutineRunner.new())
	await _open()
	await _press("Profile")
	check_eq([runner.profiling, second.profiling], [true, false])
	check(not add(CoroutineRunner.new()).profiling)
	await _press("Profile")
	check(not runner.profiling)


func test_the_switch_of_a_monitor_of_all_reaches_later_runners():
	await _open(null)
	await _press("Profile")
	check(runner.profiling and add(CoroutineRunner.new()).profiling)
	await _press("Profile")
	check(not runner.profiling and not add(CoroutineRunner.new()).profiling)


func test_names_are_plain_text_on_one_line():
	_start("[b]bold[/b]\n%s")
	_start("x".repeat(100_000))
	await _open()
	check_eq(user.names(), ["[b]bold[/b] %s", "x".repeat(400) + "…"])
	check(not user.part("Live").can_auto_translate())


func test_many_coroutines_are_sorted_before_they_are_cut_off():
	for index in 20_000:
		runner.start(runner.wait_seconds.bind(1000.0))
	_start("a_late_one")
	await _open()
	await _press("Fold")
	check_eq(user.summary(), "20001 coroutines, the first 200 shown")
	check_eq([user.items().size(), user.item("a_late_one")], [200, null])
	user.sort_by("Name")
	await frames(1)
	check_eq(user.names().front(), "a_late_one")


func test_a_copy_and_a_packed_scene_have_one_view_and_their_runner():
	_start("listed")
	await _open()
	var copy = add(monitor.duplicate())
	await frames(2)
	check_eq([copy.get_child_count(true), ViewUser.new(copy).names()], [1, ["listed"]])
	copy.runner = runner
	runner.owner = self
	copy.owner = self
	var scene = PackedScene.new()
	scene.pack(self)
	var loaded = scene.instantiate()
	check_eq([loaded.get_child_count(), loaded.get_child(1).runner], [2, loaded.get_child(0)])
	loaded.free()
