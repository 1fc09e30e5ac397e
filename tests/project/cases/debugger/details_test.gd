extends "res://cases/debugger/monitor_case.gd"
## What a monitor tells of the selected coroutine, and its folding.

const Lines = preload("res://support/lines.gd")


func test_a_row_tells_where_it_waits():
	runner.start(_outer)
	await _open()
	var place = Lines.place(self, "inner").get_file() if OS.is_debug_build() else ""
	check_eq(user.cell("_outer", "Waiting at"), place)


func test_the_selected_one_shows_its_stack():
	name = "Hero"
	var handle = runner.start(_outer)
	await _open()
	check(not user.part("Details").visible, "nothing is selected yet")
	await _select("_outer")
	var calls = ["in _inner", "in _outer"] if OS.is_debug_build() else []
	var head = ["_outer #%d: Running" % handle.id, "waits for signal never of Hero"]
	check_eq(user.names("Details"), head + calls)
	handle.stop()
	await _refresh()
	check(not user.part("Details").visible, "it has ended")


func test_the_items_of_a_race_are_listed_under_it():
	if skip_in_release():
		return
	runner.replace(self, &"racer", func(): await runner.wait_any([_outer, runner.wait_frames(99)]))
	await _open()
	await _select("racer")
	var items = user.item("waits for any of 2 items", "Details").get_children()
	var texts = items.map(func(item): return item.get_text(0))
	check_eq(texts, ["[0] another coroutine", "[1] 99 frames"])
	check_contains(items[0].get_first_child().get_text(0), "joins _outer #")


func test_a_link_leads_to_the_other_coroutine_whatever_the_filter():
	if skip_in_release():
		return
	var other = runner.start(_outer)
	runner.replace(self, &"joiner", func(): await other.join())
	await _open()
	await _filter("joiner")
	await _select("joiner")
	user.click_cell("joins _outer #%d" % other.id, "Selected", "Details")
	await frames(2)
	check_eq(user.names("Details")[0], "_outer #%d: Running" % other.id)
	check(user.item("_outer").is_selected(0))
	await _press("Stop")
	check_stopped(other)


func test_equal_ones_fold_into_one_row():
	for _index in 1000:
		runner.start(_family)
	runner.start(_outer)
	await _open()
	check_eq(user.labels(), ["_family ×1000", "child ×1000 (wait_forever)", "_outer"])
	check_eq(user.item("child").get_parent(), user.item("_family"))
	check_eq(user.summary(), "2001 coroutines")
	await _press("Fold")
	check(not "_outer" in user.names(), "unfolded, the swarm buries it")


func test_a_selected_failure_shows_its_callers():
	if skip_in_release():
		return
	expect_script_error()
	expect_failure("doomed")
	runner.replace(self, &"doomed", _await_crash)
	await _open()
	user.click_cell("doomed", "ID", "Failures")
	await frames(3)
	check_eq(user.names("Details"), ["in _await_crash"])
	check_eq(user.cell("in _await_crash", "Line", "Details"), Lines.place(self, "crash").get_file())


func _select(coroutine_name):
	user.click_cell(coroutine_name)
	await frames(3)


func _outer():
	await _inner()


func _inner():
	await never  # inner


func _await_crash():
	await crash_after(1)  # crash
