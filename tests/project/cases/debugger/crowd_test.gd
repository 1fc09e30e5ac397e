extends "res://cases/debugger/monitor_case.gd"
## A monitor among many coroutines: what comes first, and what is folded.


func test_a_deadlock_and_a_long_wait_come_before_a_crowd():
	if skip_in_release():
		return
	expect_error("Deadlock")
	_start_crowd(300)
	start_with(next_ping, {"name": &"stuck", "speed_scale": 200.0})
	var pair = []
	for index in 2:
		var body = func():
			await runner.wait_next_frame()
			await pair[1 - index].join()
		pair.append(runner.replace(self, "cook%d" % index, body))
	await frames(10)
	pair.clear()
	await _open()
	check_eq(user.names(), ["cook0", "cook1", "stuck", "brain"])
	var red = user.item("cook0").get_custom_color(0)
	var yellow = user.item("stuck").get_custom_color(0)
	check(red.r > 0.9 and red.g < 0.5 and yellow.r > 0.9 and yellow.g > 0.8)
	await _press("Fold")
	check_eq(user.names().slice(0, 5), ["cook0", "cook1", "stuck", "brain", "brain"])
	user.sort_by("Name")
	await frames(1)
	check_eq(user.names()[0], "brain", "another column sorts them all")


func test_a_stuck_child_brings_its_parent_along():
	_start_crowd(300)
	runner.start(_family)
	runner.find(self, &"child").speed_scale = 200.0
	await frames(5)
	await _open()
	for _folded in [true, false]:
		check_eq(user.names().slice(0, 3), ["_family", "child", "brain"])
		check_eq(user.item("child").get_parent(), user.item("_family"))
		await _press("Fold")


func test_one_that_is_stuck_is_not_folded_into_its_likes():
	_start_crowd(300)[250].speed_scale = 200.0
	await frames(5)
	await _open()
	check_eq(user.labels(), ["brain (wait_forever)", "brain ×299 (wait_forever)"])
	check_eq(user.items()[0].get_text(user.column("Owner")), "Enemy250")


func test_rows_fold_while_they_do_not_fit_until_the_switch_is_used():
	if _skip_without_fonts():
		return
	_start_crowd(10)
	await _open()
	check_eq([user.items().size(), user.part("Fold").button_pressed], [10, false])
	monitor.size.y = 200
	await frames(2)
	await _refresh()
	check_eq([user.items().size(), user.part("Fold").button_pressed], [1, true])
	await _filter("enemy3")
	check_eq(user.part("Fold").button_pressed, false)
	await _filter("")
	await _press("Fold")
	await _refresh()
	check_eq([user.items().size(), user.part("Fold").button_pressed], [10, false])


func test_a_folded_row_sums_its_steps_and_its_time():
	if _skip_without_fonts():
		return
	runner.profiling = true
	var busy = runner.start(count_frames)
	var crowd = range(100).map(func(_index): return runner.start(_work))
	await frames(20)
	await _open()
	var usec = crowd.reduce(func(sum, it): return sum + it.get_info().cpu_usec, 0)
	check_eq(user.cell("_work", "Steps"), "100")
	var shown = user.cell("_work", "CPU")
	if shown.ends_with(" ms"):
		check_near(shown.to_float(), usec / 1000.0, 1.0)
	else:
		check_near(shown.to_float(), usec / 1e6, 0.1)
	check(busy.get_info().steps > 1)
	user.sort_by("Steps")
	await frames(1)
	check_eq(user.names(), ["_work", "count_frames"])


func test_the_selected_one_speaks_for_its_fold():
	var chosen = _start_crowd(3)[2]
	await _open()
	user.items()[2].select(0)
	await frames(2)
	await _press("Fold")
	check_eq([user.cell("brain", "ID"), user.cell("brain", "Owner")], [str(chosen.id), "Enemy2, …"])
	await _press("Stop")
	check_stopped(chosen)
	check_eq(runner.get_count(), 2)


func test_the_function_stands_beside_another_name():
	runner.replace(self, &"brain", next_ping)
	runner.start(wait_forever)
	runner.replace(self, &"nameless", func(): await never)
	await _open()
	check_eq(user.labels(), ["brain (next_ping)", "wait_forever", "nameless"])
	await _filter("next_ping")
	check_eq(user.names(), ["brain"])


func test_an_owner_without_a_name_is_called_after_its_script():
	var actor = add(Actor.new(self))
	var bare = add(Node2D.new())
	start_with(wait_forever, {"name": &"a", "owner": actor})
	start_with(wait_forever, {"name": &"b", "owner": bare})
	await _open()
	check_eq(user.cell("a", "Owner"), "Actor " + actor.name.get_slice("@", 2))
	check_eq(user.cell("b", "Owner"), "Node2D " + bare.name.get_slice("@", 2))


func _start_crowd(count):
	var start_one = func(index):
		var enemy = Node.new()
		enemy.name = "Enemy%d" % index
		return runner.replace(add(enemy), &"brain", wait_forever)
	return range(count).map(start_one)


func _work():
	OS.delay_usec(100)
	await never
