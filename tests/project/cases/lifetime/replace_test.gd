extends "res://support/coroutine_case.gd"
## One coroutine per owner and name.

var _patrols = 0


func test_replace_starts_with_that_owner_and_name():
	var actor = add(Actor.new(self))
	var handle = runner.replace(actor, &"brain", count_frames)
	check_eq([handle.owner, handle.name], [actor, &"brain"])
	check_eq(runner.find(actor, &"brain"), handle)
	await frames(2)
	check_eq(steps, 2)


func test_the_old_one_is_cleaned_up_before_the_new_first_line():
	var old = note_ending(runner.replace(self, &"brain", guard.bind("cleanup")))
	runner.replace(self, &"brain", note.bind("new"))
	check_eq(trace, ["cleanup", "ended", "new"])
	check_stopped(old, CoroutineHandle.REASON_REPLACED)


func test_overlapping_stuns_leave_one_loop():
	runner.replace(self, &"brain", _patrol)
	for index in 3:
		await frames(10)
		runner.replace(self, &"brain", _stunned.bind(index))
	await frames(30)
	check_eq(trace, ["stun 0", "recover 0", "stun 1", "recover 1", "stun 2", "recover 2"])
	check_eq(_patrols, 2)
	check_eq(runner.get_count(), 1)
	steps = 0
	await frames(10)
	check_eq(steps, 10)


func test_sixty_replacements_leave_one_continuation():
	for index in 60:
		runner.replace(self, &"waiter", func(): note([index, await pinged]))
		await frames(1)
	check_eq(pinged.get_connections().size(), 1)
	pinged.emit("go")
	check_eq(trace, [[59, "go"]])


func test_other_names_and_owners_are_left_alone():
	runner.replace(self, &"legs", wait_forever)
	runner.replace(add(Node.new()), &"brain", wait_forever)
	runner.replace(self, &"brain", wait_forever)
	check_eq(runner.get_count(), 3)


func test_a_default_name_can_be_replaced():
	var old = runner.start(wait_forever)
	old.pause()
	var fresh = runner.replace(self, &"wait_forever", count_frames)
	check_stopped(old, CoroutineHandle.REASON_REPLACED)
	check_eq(fresh.state, CoroutineHandle.STATE_RUNNING)


func test_replacing_from_inside_starts_when_the_old_one_has_ended():
	var body = func():
		runner.on_exit(note.bind("cleanup"))
		await runner.wait_next_frame()
		runner.replace(self, &"brain", func(): note(["new", now()]))
		note("rest of the step")
		await runner.wait_next_frame()
		note("after the await")
	var old = runner.replace(self, &"brain", body)
	await frames(3)
	check_eq(trace, ["rest of the step", "cleanup", ["new", 1]])
	check_stopped(old, CoroutineHandle.REASON_REPLACED)


func test_of_two_replacements_from_inside_the_last_is_left():
	var body = func():
		await runner.wait_next_frame()
		note(runner.replace(self, &"brain", wait_forever))
		note(runner.replace(self, &"brain", count_frames))
	runner.replace(self, &"brain", body)
	await frames(3)
	check_stopped(trace[0], CoroutineHandle.REASON_REPLACED)
	check_eq(runner.get_coroutines(), [trace[1]])
	check_eq(steps, 2)


func test_a_replacement_stopped_before_its_turn_never_runs():
	var body = func():
		await runner.wait_next_frame()
		runner.replace(self, &"brain", note.bind("new")).stop()
	runner.replace(self, &"brain", body)
	await frames(2)
	check_eq(trace, [])
	check_eq(runner.get_count(), 0)


func test_replacing_from_a_handler_of_its_own_emission():
	pinged.connect(func(_value): runner.replace(self, &"brain", note.bind("new")))
	var body = func():
		runner.on_exit(note.bind("cleanup"))
		pinged.emit(null)
		note("rest of the step")
		await never
	runner.replace(self, &"brain", body)
	check_eq(trace, ["rest of the step", "cleanup", "new"])


func test_a_child_can_replace_its_parent():
	var child = func():
		runner.on_exit(note.bind("child cleanup"))
		await runner.wait_next_frame()
		runner.replace(self, &"brain", note.bind("new"))
		await never
	var parent = func():
		runner.start_child(child)
		await guard("parent cleanup")
	runner.replace(self, &"brain", parent)
	await frames(2)
	check_eq(trace, ["child cleanup", "parent cleanup", "new"])


func test_a_cleanup_that_replaces_leaves_one_coroutine():
	var body = func():
		runner.on_exit(func(): runner.replace(self, &"brain", count_frames))
		await never
	runner.replace(self, &"brain", body)
	runner.replace(self, &"brain", count_frames)
	await frames(3)
	check_eq(runner.get_count(), 1)
	check_eq(steps, 3)


func _patrol():
	_patrols += 1
	await count_frames()


func _stunned(index):
	note("stun %d" % index)
	runner.on_exit(note.bind("recover %d" % index))
	await runner.wait_seconds(0.5)
	runner.replace(self, &"brain", _patrol)
