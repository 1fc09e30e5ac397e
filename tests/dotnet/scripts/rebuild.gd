extends SceneTree
## Replaces the assembly while its coroutines wait. It is GDScript, so that it outlives that.

const NAME = "csharp/rebuild/stops_the_coroutines_and_unloads"
const ASSEMBLY = "res://.godot/mono/temp/bin/Debug/Tests.dll"
## Four finally blocks, a cleanup, a listener and a token.
const CLEANUPS = 7


func _initialize():
	print("@test begin %s" % NAME)
	await process_frame
	var node = load("res://Solo/Rebuilt.cs").new()
	root.add_child(node)
	if node.CanUnload():
		var problem = await _rebuild(node)
		# The second time, the new assembly has to work and to unload as well.
		problem = problem if problem else await _rebuild(node)
		print("@test fail %s: %s" % [NAME, problem] if problem else "@test pass %s" % NAME)
	else:
		print("@test skip %s: this engine does not reload a running game's assembly" % NAME)
	print("@test done 1")
	quit()


func _rebuild(node):
	node.set_meta(&"cleanups", 0)
	var runner = CoroutineRunner.get_global()
	var bystander = runner.start(runner.wait_seconds.bind(INF))
	var handles = node.Start()
	await process_frame
	# The engine compares times in whole seconds.
	OS.delay_msec(1100)
	var bytes = FileAccess.get_file_as_bytes(ASSEMBLY)
	FileAccess.open(ASSEMBLY + ".new", FileAccess.WRITE).store_buffer(bytes)
	DirAccess.rename_absolute(ASSEMBLY + ".new", ASSEMBLY)
	for frame in 8:
		await process_frame

	print("@test expect as after a rebuild")
	var seen = [
		node.HasStarted(),
		handles.all(func(it): return it.state == CoroutineHandle.STATE_STOPPED),
		node.get_meta(&"cleanups"),
		handles[0].restart().state,
		runner.get_coroutines() == [bystander],
	]
	bystander.stop()
	var wanted = [false, true, CLEANUPS, CoroutineHandle.STATE_FAILED, true]
	return "" if seen == wanted else "expected %s, got %s" % [wanted, seen]
