extends "res://support/coroutine_case.gd"
## The Performance monitors.

const COUNT = &"Coroutines/Count"
const STEPS = &"Coroutines/Steps per Frame"
const TIME = &"Coroutines/Time per Frame (ms)"
## The measuring ends this long after the latest reading.
const LAPSE_MSEC = 3000


func test_the_count_covers_every_runner():
	var before = Performance.get_custom_monitor(COUNT)
	var handle = runner.start(wait_forever)
	add(CoroutineRunner.new()).start(wait_forever)
	check_eq(Performance.get_custom_monitor(COUNT), before + 2)
	handle.stop()
	check_eq(Performance.get_custom_monitor(COUNT), before + 1)


func test_steps_are_the_mean_since_the_previous_reading():
	var second = add(CoroutineRunner.new())
	for index in 3:
		runner.start(count_frames)
	second.start(_every_other_frame)
	runner.start(_plain_frames)
	check_eq(await _mean(STEPS), 4.5)
	check_eq(Performance.get_custom_monitor(STEPS), 4.5, "in the same frame")
	second.free()
	check_eq(await _mean(STEPS), 4.0)


func test_time_includes_what_the_steps_take():
	runner.start(_dawdle)
	check(await _mean(TIME) >= 2.0)


func test_nothing_is_measured_once_nobody_reads():
	runner.start(count_frames)
	check_eq(await _mean(STEPS), 1.0)
	OS.delay_msec(LAPSE_MSEC + 100)
	await frames(5)
	check_eq(Performance.get_custom_monitor(STEPS), 0.0)
	check_eq(await _mean(STEPS), 1.0)


func test_another_thread_reads_null():
	if skip_without_threads():
		return
	var thread = Thread.new()
	thread.start(Performance.get_custom_monitor.bind(COUNT))
	check_eq(thread.wait_to_finish(), null)


func _mean(monitor):
	# The first reading starts the measuring, and the second discards the frames of the set-up.
	var longest_msec = 0
	for frame_count in [3, 4]:
		var began = Time.get_ticks_msec()
		Performance.get_custom_monitor(monitor)
		await frames(frame_count)
		longest_msec = maxi(longest_msec, Time.get_ticks_msec() - began)
	# If the machine has stalled for so long that the measuring has lapsed, there is no mean.
	if longest_msec >= LAPSE_MSEC - 1:
		return await _mean(monitor)
	return Performance.get_custom_monitor(monitor)


func _every_other_frame():
	while true:
		await runner.wait_frames(2)


func _plain_frames():
	while true:
		await get_tree().process_frame


func _dawdle():
	while true:
		await runner.wait_next_frame()
		OS.delay_msec(3)
