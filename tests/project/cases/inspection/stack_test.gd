extends "res://support/coroutine_case.gd"
## `get_stack()`, and the stacks in messages.

const Lines = preload("res://support/lines.gd")


func test_three_calls_deep_in_a_plain_await():
	var handle = runner.start(_outer)
	_check_stack(handle, ["_inner: first", "_middle: call", "_outer: call"])


func test_it_follows_the_coroutine():
	var handle = runner.start(_outer)
	pinged.emit(1)
	_check_stack(handle, ["_inner: second", "_middle: call", "_outer: call"])
	await frames(1)
	_check_stack(handle, ["_outer: after"])
	handle.pause()
	_check_stack(handle, ["_outer: after"])
	handle.stop()
	_check_stack(handle, [])


func test_it_is_empty_before_the_start_and_after_the_end():
	var handle = runner.create(value_after.bind(1, 0))
	_check_stack(handle, [])
	handle.start()
	await frames(1)
	_check_stack(handle, [])
	_check_stack(CoroutineHandle.new(), [])


func test_its_entries_are_like_the_engines():
	if skip_in_release():
		return
	var frame = runner.start(_outer).get_stack()[0]
	for key in get_stack()[0]:
		check_eq(typeof(frame.get(key)), typeof(get_stack()[0][key]), key)
	check_eq(frame.source, get_script().resource_path)


func test_lambdas_and_static_functions():
	var body = func(): await _static_wait(never)  # lambda: call
	var stack = runner.start(body).get_stack()
	check_eq(Lines.marks(stack), _in_debug(["_static_wait: wait", "lambda: call"]))


func test_from_inside_it_has_the_callers_that_wait():
	var look = func():
		await runner.wait_next_frame()
		note(Lines.marks(runner.get_current().get_stack()))
	runner.start(_call.bind(look))
	await frames(1)
	check_eq(trace, [_in_debug(["_call: call"])])


func test_a_deep_recursion_is_whole():
	check_eq(runner.start(_recurse.bind(500)).get_stack().size(), 501 * int(OS.is_debug_build()))


func test_a_script_error_is_logged_with_its_callers_and_keeps_them():
	if skip_in_release():
		return
	expect_script_error()
	expect_failure("_call")
	var handle = runner.start(_call.bind(_call.bind(crash_after.bind(1))))
	await frames(1)
	_check_stack(handle, ["_call: call", "_call: call"])
	check_eq(logged("failed")[0].count("waiting at _call (%s)" % _place("_call: call")), 2)
	check(not "waiting at" in handle.error, "the error stays one line")


func test_a_bad_argument_is_logged_with_its_callers():
	expect_error("the length is NaN")
	var bad = func():
		await runner.wait_next_frame()
		await runner.wait_seconds(NAN)  # lambda: bad
	var handle = runner.start(_call.bind(bad))
	await frames(1)
	_check_stack(handle, ["lambda: bad", "_call: call"])
	check_eq(_place("_call: call") in logged("NaN")[0], OS.is_debug_build())


func _outer():
	await _middle()  # _outer: call
	await never  # _outer: after


func _middle():
	await _inner()  # _middle: call


func _inner():
	await pinged  # _inner: first
	await runner.wait_next_frame()  # _inner: second


func _call(function):
	await function.call()  # _call: call


func _recurse(depth):
	if depth == 0:
		await never
	await _recurse(depth - 1)


static func _static_wait(source):
	await source  # _static_wait: wait


func _place(mark):
	return Lines.place(self, mark)


func _in_debug(marks):
	return marks if OS.is_debug_build() else []


func _check_stack(handle, marks):
	var stack = handle.get_stack()
	check_eq(Lines.marks(stack), _in_debug(marks))
	for index in stack.size():
		var function = marks[index].get_slice(":", 0)
		check_contains(stack[index].function, function)
