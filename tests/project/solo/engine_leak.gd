extends "res://support/coroutine_case.gd"
## Measures the engine's own leak: before 4.7, a function that is never resumed keeps its locals
## for ever, unless its suspended state still exists when its object is freed. Stopped coroutines
## leak nothing.

const FUNCTIONS = 1000
const LOCAL_BYTES = 1024


class Hoarder:
	extends Node

	func hoard(source, ids):
		var treasure = RefCounted.new()
		treasure.set_meta(&"bytes", "x".repeat(LOCAL_BYTES).to_ascii_buffer())
		ids.append(treasure.get_instance_id())
		await source


func test_plain_await_leaks_the_locals_of_abandoned_functions():
	var ids = []
	var memory = OS.get_static_memory_usage()
	var hoarder = add(Hoarder.new())
	var emitter = Node.new()
	for index in FUNCTIONS:
		hoarder.hoard(emitter.renamed, ids)
	emitter.free()
	hoarder.free()
	var leaked = _report("plain await, emitter freed", ids, memory)
	check_eq(leaked, FUNCTIONS if _engine_leaks() else 0)


func test_stopped_coroutines_with_an_owner_each_leak_nothing():
	var ids = []
	var memory = OS.get_static_memory_usage()
	for index in FUNCTIONS:
		var hoarder = add(Hoarder.new())
		runner.start(hoarder.hoard.bind(never, ids)).stop()
		hoarder.free()
	await frames(1)
	check_eq(_report("stopped, one owner each", ids, memory), 0)


func test_stopped_coroutines_of_one_owner_leak_nothing():
	var ids = []
	var memory = OS.get_static_memory_usage()
	var hoarder = add(Hoarder.new())
	for index in FUNCTIONS:
		runner.start(hoarder.hoard.bind(never, ids)).stop()
	hoarder.free()
	await frames(1)
	var leaked = _report("stopped, one shared owner", ids, memory)
	check_eq(leaked, 0)


func test_an_owner_that_lives_on_leaks_nothing_of_its_stopped_coroutines():
	var ids = []
	var memory = OS.get_static_memory_usage()
	var hoarder = add(Hoarder.new())
	for index in FUNCTIONS:
		runner.start(hoarder.hoard.bind(never, ids)).stop()
	await frames(1)
	hoarder.free()
	await frames(1)
	var leaked = _report("stopped, one shared owner that is freed later", ids, memory)
	check_eq(leaked, 0)


func _engine_leaks():
	return Engine.get_version_info().hex < 0x040700


## Prints and returns how many locals are still alive, then releases them, so that the leak
## report at exit stays a sign of something unexpected.
func _report(label, ids, memory_before):
	var leaked = ids.filter(is_instance_id_valid)
	var line = "%s: %d of %d locals leaked" % [label, leaked.size(), ids.size()]
	# Release builds do not count memory.
	if OS.is_debug_build():
		line += ", memory grew by %d bytes" % (OS.get_static_memory_usage() - memory_before)
	print(line)
	for id in leaked:
		_release(instance_from_id(id))
	return leaked.size()


func _release(object):
	object.unreference()
