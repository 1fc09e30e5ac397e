extends "res://support/coroutine_case.gd"
## Seeded random operations, also from bodies, predicates, cleanups and handlers.
## Options: `--operations=N`, `--seed=N`.

const Options = preload("res://harness/options.gd")
const Ledger = preload("res://solo/stress/ledger.gd")
const Operations = preload("res://solo/stress/operations.gd")
const World = preload("res://solo/stress/world.gd")

const OPERATIONS_PER_FRAME = 25
const FRAMES_PER_AUDIT = 50

## Growth allowed after the first tenth. Tables keep the size of their fullest moment, which a
## longer run finds later; a leak of 20 bytes an operation passes these in a million operations.
const SLACK = {"objects": 50, "engine_bytes": 1 << 20, "resident_bytes": 16 << 20}

var _ledger
var _world
var _operations


func test_random_operations_keep_every_invariant():
	var total = Options.number("operations", 30_000)
	var random = RandomNumberGenerator.new()
	random.seed = Options.number("seed", 1)
	print("stress: %d operations, seed %d" % [total, random.seed])
	frame_limit = total + 1000
	allow_errors('" stopped')

	_ledger = add(Ledger.new(self))
	_world = add(World.new(runner, random))
	_operations = add(Operations.new(_world, _ledger, random))

	await _run_until(roundi(total / 10.0))
	var early = await _drain_and_measure("first tenth")
	await _run_until(total)
	var late = await _drain_and_measure("end")
	for key in SLACK:
		check(late[key] - early[key] <= SLACK[key], "%s: %d to %d" % [key, early[key], late[key]])
	print("stress: %d coroutines, %d steps" % [_ledger.started, _ledger.steps])
	check(_ledger.steps > _ledger.started, "the coroutines hardly ran")


func _run_until(count):
	while _operations.count < count and failures.is_empty():
		_operations.enabled = true
		for index in OPERATIONS_PER_FRAME:
			_operations.perform()
		await frames(1)
		if now() % FRAMES_PER_AUDIT == 0:
			await _audit_joiners()


## With nothing paused, whoever has joined an ended coroutine must move on.
func _audit_joiners():
	_operations.enabled = false
	get_tree().paused = false
	for record in _ledger.live():
		record.handle.resume()
	var due = _ledger.due_joiners()
	await frames(3)
	_ledger.check_moved_on(due)


func _drain_and_measure(label):
	await _audit_joiners()
	for each in _world.runners():
		each.stop_all()
	_world.clear()
	await frames(3)
	_ledger.check_empty()
	check_eq(runner.get_count(), 0, "coroutines left")
	var usage = {
		"objects": int(Performance.get_monitor(Performance.OBJECT_COUNT)),
		"engine_bytes": OS.get_static_memory_usage(),
		"resident_bytes": _resident_bytes(),
	}
	print("stress: %s, after %d operations: %s" % [label, _operations.count, usage])
	return usage


## The engine counts neither Rust's heap nor, in release builds, its own. 0 except on Linux.
func _resident_bytes():
	var status = FileAccess.open("/proc/self/status", FileAccess.READ)
	while status != null and not status.eof_reached():
		var line = status.get_line()
		if line.begins_with("VmRSS:"):
			return line.to_int() * 1024
	return 0
