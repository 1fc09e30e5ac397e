extends Node
## The GDScript side of the C# tests. The sample game takes it for a test case.

var runner: CoroutineRunner
var trace = []
var kept: CoroutineHandle

var _first_frame = Engine.get_process_frames()


func now():
	return Engine.get_process_frames() - _first_frame


func note(entry):
	trace.append(entry)


func pause_for(handle, frames):
	handle.pause()
	await runner.wait_frames(frames)
	handle.resume()


func start_answer(frames):
	return runner.start(
		func():
			await runner.wait_frames(frames)
			return 42
	)


func start_joining(handle):
	return runner.start(func(): return await handle.join())


func start_opening(chest):
	return runner.start(func(): return await chest.Open().join())


func start_method(object, method, arguments):
	return runner.start(Callable(object, method).bindv(arguments))


func crash():
	return trace[9]


func restart(handle):
	return handle.restart()


func wait_plainly(source):
	await source
	note("went on")


func call_plainly(source):
	wait_plainly(source)


func keep_first():
	kept = runner.get_coroutines()[0]


func restart_kept():
	kept = kept.restart()


func start_relay(lock, channel, promise):
	return runner.start(
		func():
			var _guard = await lock.acquire()
			var next = await channel.receive()
			promise.resolve(next.value * 2)
	)
