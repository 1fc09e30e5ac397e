extends Node
## Base of every test file. Each `test_*` method runs on a fresh node, with a fresh `runner`.
##
## A test starts, and `frames()` resumes it, late in a frame: after every other `_process`, but
## before deferred calls, timers, tweens and queued frees. So after `await frames(n)`, a wait
## of n frames has just ended. That frame is `now() == n`.

signal ticked

var runner: CoroutineRunner
## What `note()` has collected.
var trace = []
## The test fails if it has not returned by this frame.
var frame_limit = 1000
## Leaves the case in the tree while the game quits. For solo scenes.
var keep_until_exit = false

var finished = false
var checks = 0
var failures = []
var skipped = ""

var _first_frame = 0
var _errors


## Called by the harness.
func begin(method, errors):
	_errors = errors
	_first_frame = Engine.get_process_frames()
	runner = add(CoroutineRunner.new())
	if not (get(&"NEEDS_THREADS") and skip_without_threads()):
		await call(method)
	finished = true


## Frames since the test began.
func now():
	return Engine.get_process_frames() - _first_frame


func frames(count):
	var target = now() + count
	await ticked
	while now() < target:
		await ticked


## Lets frames pass until `condition` holds, for work on the wall clock or on other threads.
## Under `--fixed-fps` frames take no time, hence the sleep.
func eventually(condition, timeout_msec = 20_000):
	var deadline = Time.get_ticks_msec() + timeout_msec
	while not condition.call() and Time.get_ticks_msec() < deadline:
		frame_limit += 1
		OS.delay_msec(1)
		await ticked
	return check(condition.call(), "not so within %d ms" % timeout_msec)


## Adds a node that is freed with the case.
func add(node):
	add_child(node)
	return node


func note(entry):
	trace.append(entry)


func check(condition, why = "check failed"):
	checks += 1
	if not condition:
		failures.append(_caller() + why)
	return true if condition else false


## Values of different types differ, except for String and StringName.
func check_eq(actual, expected, what = ""):
	if _same(actual, expected):
		return check(true)
	return check(false, _mismatch(actual, expected, what))


## For numbers and vectors.
func check_near(actual, expected, tolerance = 0.0001, what = ""):
	var distance = INF
	if _is_number(actual) and _is_number(expected):
		distance = absf(actual - expected)
	elif typeof(actual) == typeof(expected):
		distance = actual.distance_to(expected)
	return check(distance <= tolerance, _mismatch(actual, expected, what))


func check_contains(text, part):
	return check(part in str(text), 'expected "%s" in "%s"' % [part, text])


func check_completed(handle, result = null):
	check_eq(handle.state, CoroutineHandle.STATE_COMPLETED, "state")
	check_eq(handle.result, result, "result")


func check_stopped(handle, reason = CoroutineHandle.REASON_REQUESTED):
	check_eq(handle.state, CoroutineHandle.STATE_STOPPED, "state")
	check_eq(handle.stop_reason, reason, "stop_reason")


func check_failed(handle, error_part):
	check_eq(handle.state, CoroutineHandle.STATE_FAILED, "state")
	check_contains(handle.error, error_part)


## This test must log exactly one error or warning with this text. Repeat the call for more.
func expect_error(text):
	print("@test expect %s" % text)


func allow_errors(text):
	print("@test allow %s" % text)


## The messages of this test's errors and warnings so far that contain `text`.
func logged(text):
	return _errors.containing(text)


## The file and line that the editor links each of those to.
func logged_at(text):
	return _errors.places_of(text)


## The test should return after this.
func skip(why):
	skipped = why


## Use as `if skip_in_release(): return`.
func skip_in_release():
	if not OS.is_debug_build():
		skip("needs a debug build")
	return not OS.is_debug_build()


## Use as `if skip_without_threads(): return`, in a test that starts a thread, waits on a Semaphore
## or expects work to overlap with frames. A web game may have no threads. A file whose tests all
## need them can declare `const NEEDS_THREADS = true` instead.
func skip_without_threads():
	if OS.has_feature("nothreads"):
		skip("needs threads")
	return OS.has_feature("nothreads")


## Use as `if skip_when_emulated(): return`, in a test that would take many minutes under qemu.
func skip_when_emulated():
	var is_emulated = OS.has_environment("GODOT_COROUTINES_EMULATED")
	if is_emulated:
		skip("too slow for an emulator")
	return is_emulated


func _same(a, b):
	if a is Array and b is Array:
		return a.size() == b.size() and range(a.size()).all(func(i): return _same(a[i], b[i]))
	if _is_text(a) and _is_text(b):
		return a == b
	if typeof(a) == typeof(b):
		return a == b
	# A null Object and null are different Variant types.
	return a == null and b == null


func _is_text(value):
	return value is String or value is StringName


func _is_number(value):
	return value is int or value is float


func _mismatch(actual, expected, what):
	var text = "expected %s, got %s" % [str(expected).left(300), str(actual).left(300)]
	if typeof(actual) != typeof(expected):
		text += " (%s)" % type_string(typeof(actual))
	return text if what.is_empty() else "%s: %s" % [what, text]


## Empty in release builds, which keep no call stack.
func _caller():
	for frame in get_stack():
		if not frame.source.begins_with("res://harness/"):
			return "%s:%d: " % [frame.source.get_file(), frame.line]
	return ""
