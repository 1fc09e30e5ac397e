extends "res://support/coroutine_case.gd"
## The order of steps within a frame.


func test_higher_priority_first_then_start_order():
	for entry in [["a", 0], ["b", 5], ["c", -5], ["d", 5], ["e", 0]]:
		start_with(_note_each_frame.bind(entry[0]), {"priority": entry[1]})
	await frames(2)
	check_eq("".join(trace), "bdaecbdaec")


func test_start_order_holds_across_kinds_of_wait():
	var waits = [
		runner.wait_seconds.bind(0.1),
		runner.wait_until.bind(func(): return now() == 6),
		runner.wait_frames.bind(6),
		runner.wait_seconds.bind(0.09),
		runner.wait_interval.bind(0.1),
		runner.wait_signal.bind(never, 0.1),
	]
	for index in waits.size():
		runner.start(_note_after.bind(waits[index], index))
	await frames(6)
	check_eq(trace, range(6))


func test_priority_holds_across_kinds_of_wait():
	start_with(_note_after.bind(runner.wait_frames.bind(6), "low"), {"priority": -1})
	runner.start(_note_after.bind(runner.wait_until.bind(func(): return now() == 6), "middle"))
	start_with(_note_after.bind(runner.wait_seconds.bind(0.1), "high"), {"priority": 1})
	await frames(6)
	check_eq(trace, ["high", "middle", "low"])


func test_start_order_is_not_the_order_of_waiting():
	var late_waiter = func():
		await runner.wait_frames(2)
		await _note_after(runner.wait_next_frame, "first")
	runner.start(late_waiter)
	runner.start(_note_after.bind(runner.wait_frames.bind(3), "second"))
	await frames(3)
	check_eq(trace, ["first", "second"])


func test_start_order_is_not_the_order_of_creation():
	var created_first = runner.create(_note_each_frame.bind("b"))
	runner.start(_note_each_frame.bind("a"))
	created_first.start()
	await frames(1)
	check_eq(trace, ["a", "b"])


func test_start_order_survives_stops_and_pauses():
	var a = runner.start(_note_each_frame.bind("a"))
	var b = runner.start(_note_each_frame.bind("b"))
	runner.start(_note_each_frame.bind("c"))
	a.stop()
	runner.start(_note_each_frame.bind("d"))
	b.pause()
	await frames(1)
	b.resume()
	await frames(1)
	check_eq("".join(trace), "cdbcd")


func test_start_order_holds_across_owners_and_speeds():
	var owners = [add(Node.new()), add(Node.new()), null]
	for index in 9:
		var settings = {"owner": owners[index % 3], "speed_scale": 1.0 + index % 2}
		start_with(_note_each_frame.bind(index), settings)
	await frames(1)
	check_eq(trace, range(9))


func test_a_new_priority_applies_to_the_current_wait():
	runner.start(_note_each_frame.bind("a"))
	var b = runner.start(_note_each_frame.bind("b"))
	await frames(1)
	b.priority = 1
	await frames(1)
	check_eq("".join(trace), "abba")


func test_a_coroutine_started_by_a_step_waits_for_the_next_frame():
	var body = func():
		await runner.wait_next_frame()
		start_with(count_frames, {"priority": -1})
	runner.start(body)
	await frames(1)
	check_eq(steps, 0)
	await frames(1)
	check_eq(steps, 1)


func test_the_same_inputs_give_the_same_order():
	var first = await _shuffled_run()
	check_eq(first.size(), 200)
	check_eq(await _shuffled_run(), first)


func _shuffled_run():
	trace = []
	var random = RandomNumberGenerator.new()
	random.seed = 1
	for index in 200:
		var wait = runner.wait_seconds.bind(random.randf_range(0.0, 0.1))
		var settings = {"priority": random.randi_range(-2, 2), "owner": add(Node.new())}
		start_with(_note_after.bind(wait, index), settings)
	await frames(7)
	return trace


func _note_each_frame(label):
	while true:
		await _note_after(runner.wait_next_frame, label)


func _note_after(wait, label):
	await wait.call()
	note(label)
