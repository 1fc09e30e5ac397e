extends "res://support/coroutine_case.gd"
## Seeded random operations, also from bodies, predicates, cleanups, handlers and destructors.
## Options: `--operations=N`, `--seed=N`. Work on other threads ends when it does, so two runs of
## one seed can drift apart.

const Options = preload("res://harness/options.gd")
const Usage = preload("res://support/usage.gd")
const Ledger = preload("res://solo/stress/ledger.gd")
const Operations = preload("res://solo/stress/operations.gd")
const Sharing = preload("res://solo/stress/sharing.gd")
const World = preload("res://solo/stress/world.gd")

const OPERATIONS_PER_FRAME = 25
const FRAMES_PER_AUDIT = 50
## More coroutines than the run ever has.
const PEAK = 3 * Operations.MAX_COROUTINES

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
	allow_errors("Deadlock")
	allow_errors("a hold that it made itself")
	allow_errors("A skip has to wait")
	# A racer that is stopped from inside starts its items late, when their objects may be freed.
	allow_errors("wait_any: the Callable is invalid")

	_ledger = add(Ledger.new(self))
	_world = add(World.new(runner, random))
	_operations = add(Operations.new(_world, _ledger, random))

	await _reach_peak()
	await _run_until(roundi(total / 10.0))
	var early = await _drain_and_measure("first tenth")
	await _run_until(total)
	var late = await _drain_and_measure("end")
	Usage.check_flat(self, early, late)
	print("stress: %d coroutines, %d steps" % [_ledger.started, _ledger.steps])
	check(_ledger.steps > _ledger.started, "the coroutines hardly ran")


func test_sharing_loses_nothing():
	await _share(false)


func test_sharing_with_a_worker_loses_nothing():
	if skip_without_threads():
		return
	await _share(true)


func _share(with_worker):
	if with_worker and skip_without_threads():
		return
	var random = RandomNumberGenerator.new()
	random.seed = Options.number("seed", 1)
	frame_limit = Options.number("operations", 10_000) + 1000
	await add(Sharing.new(self, random)).run(Options.number("operations", 10_000), with_worker)


## Pools and tables keep the size of their fullest moment. With that behind, any growth is a leak.
func _reach_peak():
	var body = func():
		await runner.wait_all(
			[runner.wait_frames(2), runner.wait_signal(pinged, 0.05), sleep.bind(0.05)]
		)
	for index in PEAK:
		runner.start(body)
		sleep(0.05)
	await _world.change_scene()
	await frames(10)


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
		record.handle.process_mode = PROCESS_MODE_INHERIT
	var due = _ledger.due_joiners()
	await frames(3)
	_ledger.check_moved_on(due)


func _drain_and_measure(label):
	await _audit_joiners()
	for each in _world.runners():
		each.stop_all()
	_world.clear()
	# Lets the timers run out, and the lasting worker's last jobs.
	OS.delay_msec(100)
	await frames(10)
	_ledger.check_empty()
	_world.playing.check_put_back(self)
	check_eq(runner.get_count(), 0, "coroutines left")
	var usage = Usage.measure()
	print("stress: %s, after %d operations: %s" % [label, _operations.count, usage])
	return usage
