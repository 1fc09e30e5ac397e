extends "res://support/coroutine_case.gd"
## `enqueue` and `start_if_idle`.

var _showing = 0


func test_four_lines_show_in_order_though_two_are_stopped():
	var lines = ["a", "b", "c", "d"].map(_say)
	check_eq(lines.map(func(line): return line.state), [1, 0, 0, 0])
	await frames(2)
	lines[1].stop()
	await frames(10)
	lines[2].stop()
	await lines[3].join()
	check_eq(trace, ["+a", "-a", "+c", "-c", "+d", "-d"])
	check_eq(now(), 22)
	check_stopped(lines[1])
	check_completed(lines[3], "d")


func test_a_queued_one_needs_no_handle_and_cannot_be_started_early():
	_say("a")
	_say("b").start().ended.connect(note)
	check_eq(runner.get_count(), 2)
	check_eq(runner.get_coroutines()[1].get_info().waiting_on, "its turn in a queue")
	await frames(21)
	check_eq(trace, ["+a", "-a", "+b", "-b", "b"])


func test_it_waits_for_a_namesake_that_was_not_enqueued_and_for_no_other():
	runner.replace(self, &"say", _line.bind("a"))
	_say("b")
	runner.enqueue(self, &"other", note.bind("other name"))
	runner.enqueue(add(Node.new()), &"say", note.bind("other owner"))
	await frames(11)
	check_eq(trace, ["+a", "other name", "other owner", "-a", "+b"])


func test_replace_and_the_stops_clear_the_queue():
	var actor = add(Node.new())
	var clearers = [
		func(): runner.replace(actor, &"say", now),
		func(): check_eq(runner.stop_named(actor, &"say"), 3),
		func(): runner.stop_all(),
		func(): runner.stop(_line),
		func(): actor.free(),
	]
	for clear in clearers:
		trace.clear()
		var lines = ["a", "b", "c"].map(
			func(it): return runner.enqueue(actor, &"say", _line.bind(it))
		)
		clear.call()
		await frames(2)
		check_eq(trace, ["+a", "-a"])
		check(lines.all(func(line): return line.state == CoroutineHandle.STATE_STOPPED))


func test_a_restart_keeps_its_place():
	var lines = ["a", "b", "c"].map(_say)
	lines[1].restart()
	lines[0].restart()
	await lines[2].join()
	check_eq(trace, ["+a", "-a", "+a", "-a", "+b", "-b", "+c", "-c"])


func test_one_that_returns_a_coroutine_holds_the_queue_until_that_ends():
	var first = runner.enqueue(self, &"say", func(): return runner.start(_line.bind("a")))
	var second = _say("b")
	first.restart()
	await second.join()
	check_eq(trace, ["+a", "-a", "+a", "-a", "+b", "-b"])


func test_a_callable_whose_object_is_freed_in_the_queue_fails_and_the_next_goes_on():
	expect_failure("say")
	var actor = add(Actor.new(self))
	_say("a")
	var orphan = runner.enqueue(self, &"say", actor.count_frames)
	var last = _say("b")
	actor.free()
	await last.join()
	check_failed(orphan, "freed")


func test_bad_arguments_fail_and_leave_the_queue_alone():
	expect_error("CoroutineRunner.enqueue: the owner is null")
	expect_error("CoroutineRunner.enqueue: the Callable is invalid")
	expect_error("CoroutineRunner.start_if_idle: the owner is null")
	_say("a")
	check_failed(runner.enqueue(null, &"say", now), "owner")
	check_failed(runner.enqueue(self, &"say", Callable()), "Callable")
	check_failed(runner.start_if_idle(null, &"say", now), "owner")
	check_eq(await _say("b").join(), "b")


func test_start_if_idle_gives_the_live_one():
	var first = runner.start_if_idle(self, &"say", _line.bind("a"))
	check_eq(runner.start_if_idle(self, &"say", _line.bind("b")), first)
	await first.join()
	check(runner.start_if_idle(self, &"say", _line.bind("c")) != first)
	check_eq(trace, ["+a", "-a", "+c"])


func test_a_long_queue_of_plain_functions_drains_in_one_frame():
	var first = _say("a")
	for index in 5000:
		runner.enqueue(self, &"say", func(): steps += 1)
	first.stop()
	await frames(1)
	check_eq(steps, 5000)


func _say(text):
	return runner.enqueue(self, &"say", _line.bind(text))


func _line(text):
	_showing += 1
	check_eq(_showing, 1, "lines at once")
	note("+" + text)
	runner.on_exit(_hide.bind(text))
	await runner.wait_frames(10)
	return text


func _hide(text):
	_showing -= 1
	note("-" + text)
