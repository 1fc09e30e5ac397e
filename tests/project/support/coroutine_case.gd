extends "res://harness/case.gd"
## A case with the coroutine bodies and set-up that most test files share.

signal pinged(value)
signal never

const Actor = preload("res://support/actor.gd")
const Hook = preload("res://support/hook.gd")

const FRAME = 1.0 / 60.0

## Advanced by `count_frames`.
var steps = 0


## Starts `body` with the given handle properties.
func start_with(body, settings):
	var handle = runner.create(body)
	for key in settings:
		handle.set(key, settings[key])
	return handle.start()


## Starts a coroutine that awaits `wait.call()`. Its result is `[value, frame]`.
func watch(wait, settings = {}):
	return start_with(_await_and_stamp.bind(wait), settings)


## Calls `action` from a node's `_ready`, or from its next `_process` or `_physics_process`.
## The node processes before the runner if `priority` is negative.
func call_from(callback, action, priority = 0):
	add(Hook.new(callback, action, priority))


## Notes "ended" on each emission of the handle's `ended`.
func note_ending(handle):
	handle.ended.connect(func(_result): note("ended"))
	return handle


func expect_failure(coroutine_name):
	expect_error('Coroutine "%s" failed' % coroutine_name)


## The engine's own report of an aborted function.
func expect_script_error():
	expect_error("SCRIPT ERROR")


func expect_source_freed(coroutine_name):
	if OS.is_debug_build():
		expect_error('Coroutine "%s" stopped' % coroutine_name)


func check_result(result, ok, value):
	if check(result is CoroutineResult, "expected a CoroutineResult, got %s" % [result]):
		check_eq(result.ok, ok, "ok")
		check_eq(result.value, value, "value")


## Returns the frame in which it woke.
func sleep(seconds):
	await runner.wait_seconds(seconds)
	return now()


func value_after(frame_count, value):
	await runner.wait_frames(frame_count)
	return value


func count_frames():
	while true:
		await runner.wait_next_frame()
		steps += 1


func next_ping():
	return await pinged


func wait_forever():
	await never


## Waits for ever, and notes `label` as its cleanup.
func guard(label):
	runner.on_exit(note.bind(label))
	await never


## Aborts with a script error, in debug builds.
func crash_after(frame_count):
	await runner.wait_frames(frame_count)
	var nothing = null
	nothing.explode()


func _await_and_stamp(wait):
	var value = await wait.call()
	return [value, now()]
