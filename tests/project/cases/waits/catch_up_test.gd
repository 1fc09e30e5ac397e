extends "res://support/coroutine_case.gd"
## `wait_interval` with `catch_up`, and the limit on waits that end at once.


func test_200_letters_at_5_ms_take_60_frames():
	var handle = runner.start(_type.bind(200, 0.005))
	await frames(30)
	check_eq(steps, 100)
	check_eq(await handle.join(), 60)


func test_without_catch_up_each_takes_a_frame():
	check_eq(await runner.start(_type.bind(20, 0.005, false)).join(), 20)


func test_a_long_period_stays_on_its_grid():
	check_eq(await runner.start(_type.bind(4, 0.125)).join(), 30)


func test_speed_counts_and_a_pause_leaves_nothing_to_catch_up():
	var handle = start_with(_type.bind(200, 0.005), {"speed_scale": 2.0})
	await frames(15)
	handle.pause()
	await frames(20)
	handle.resume()
	check_eq(steps, 100)
	check_eq(await handle.join(), 50)


func test_deadlines_that_passed_during_another_wait_end_at_once():
	var body = func():
		await _type(1, 0.1)
		await runner.wait_seconds(0.35)
		return [await _type(3, 0.1), await _type(1, 0.1)]
	check_eq(await runner.start(body).join(), [27, 30])


func test_a_stop_from_inside_ends_a_burst():
	var body = func():
		await _type(1, 0.001)
		runner.get_current().stop()
		await _type(5, 0.001)
	var handle = runner.start(body)
	await frames(1)
	check_stopped(handle)
	check_eq(steps, 1)


func test_a_skip_ends_it_and_no_period_takes_a_frame():
	var handle = runner.start(_type.bind(200, 0.005))
	handle.skip()
	check_completed(handle, 0)
	check_eq(await runner.start(_type.bind(3, 0.0)).join(), 3)


func test_a_tiny_period_does_not_freeze_the_game():
	expect_error('Coroutine "_type" has waited 100000 times in one step')
	runner.start(_type.bind(100_000_000, 1e-9))
	await frames(1)
	check_eq(steps, 100_001)


func test_a_loop_on_a_true_condition_takes_a_frame_after_100000_rounds():
	expect_error('Coroutine "_spin" has waited 100000 times in one step')
	runner.start(_spin.bind(1_000_000))
	check_eq(steps, 100_000)
	await frames(1)
	check_eq(steps, 200_001)


func test_so_does_one_outside_coroutines():
	expect_error("A function outside any coroutine has waited 100000 times")
	_spin(100_005)
	check_eq(steps, 100_000)
	await frames(1)
	check_eq(steps, 100_005)


func _type(count, period, catch_up = true):
	for letter in count:
		await runner.wait_interval(period, catch_up)
		steps += 1
	return now()


func _spin(count):
	while steps < count:
		await runner.wait_until(is_inside_tree)
		steps += 1
