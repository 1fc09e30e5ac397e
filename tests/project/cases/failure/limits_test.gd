extends "res://support/coroutine_case.gd"
## Runaway starts and skips end with one error.

var _refused


func test_256_starts_may_nest():
	check_completed(runner.start(_nest.bind(256)))
	check_eq(steps, 256)


func test_the_257th_nested_start_is_refused():
	expect_error("CoroutineRunner.start:")
	check_completed(runner.start(_nest.bind(1000)))
	check_eq(steps, 256)
	check_failed(_refused, "CoroutineRunner.start:")
	check_completed(runner.start(_nest.bind(256)))
	check_eq(steps, 512)


func test_a_coroutine_that_replaces_itself_without_waiting_spares_the_stack():
	# Each starts after the last has ended, so they may or may not count as nested.
	allow_errors("CoroutineRunner.start:")
	runner.replace(self, &"brain", _replace_self)
	await frames(2)
	check(steps in [256, 5000], "%d replacements" % steps)
	check_eq(runner.get_count(), 0)


func test_an_endless_skip_is_cut_off_and_runs_on_normally():
	expect_error("CoroutineHandle.skip:")
	var handle = runner.start(count_frames)
	handle.skip()
	check_near(steps, 100_000, 1)
	check_eq(handle.state, CoroutineHandle.STATE_RUNNING)
	var skipped_steps = steps
	await frames(5)
	check_eq(steps - skipped_steps, 5)


func _nest(levels):
	steps += 1
	if levels > 1:
		var inner = runner.start(_nest.bind(levels - 1))
		if inner.state == CoroutineHandle.STATE_FAILED:
			_refused = inner


func _replace_self():
	steps += 1
	if steps < 5000:
		runner.replace(self, &"brain", _replace_self)
