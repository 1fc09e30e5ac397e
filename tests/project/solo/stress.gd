extends "res://support/coroutine_case.gd"
## Seeded random operations, also from bodies, predicates, cleanups, handlers and destructors.
## Work on other threads ends when it does, so two runs of one seed can drift apart.
## For a longer run, play a copy of this project that has the addon in it:
## `godot --headless --fixed-fps 60 -- --solo=stress --operations=N --seed=N`.

const Options = preload("res://harness/options.gd")
const Usage = preload("res://support/usage.gd")
const Keeping = preload("res://solo/stress/keeping.gd")
const Ledger = preload("res://solo/stress/ledger.gd")
const Operations = preload("res://solo/stress/operations.gd")
const Sharing = preload("res://solo/stress/sharing.gd")
const World = preload("res://solo/stress/world.gd")

const OPERATIONS_PER_FRAME = 25
const FRAMES_PER_AUDIT = 20
## Every other spell is one of dense races.
const AUDITS_PER_SPELL = 4
## More coroutines than the run ever has.
const PEAK = 3 * Operations.MAX_COROUTINES

var _ledger
var _world
var _operations
var _audits = 0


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
	allow_errors("began a wait outside a coroutine")
	_ledger = add(Ledger.new(self))
	_world = add(World.new(runner, random))
	_operations = add(Operations.new(_world, _ledger, random))

	await _reach_peak()
	await _run_until(roundi(total / 10.0))
	var early = await _drain_and_measure("first tenth")
	await _run_until(total)
	var late = await _drain_and_measure("end")
	Usage.check_flat(self, early, late)
	var counts = [_ledger.started, _ledger.steps, _ledger.losers, _ledger.audited]
	print("stress: %d coroutines, %d steps, %d losers, %d audited waiters" % counts)
	check(_ledger.losers > 0 and _ledger.audited > 0, "no race or no audit was judged")
	check(_ledger.steps > _ledger.started, "the coroutines hardly ran")


func test_kept_waits_give_their_own_values():
	var total = Options.number("operations", 30_000)
	var random = RandomNumberGenerator.new()
	random.seed = Options.number("seed", 1)
	frame_limit = total + 1000
	allow_errors("never awaited")
	var keeping = add(Keeping.new(self, random))
	await _reach_peak()
	await keeping.run(roundi(total / 10.0))
	var early = Usage.measure()
	await keeping.run(roundi(total * 0.9))
	Usage.check_flat(self, early, Usage.measure())
	check(keeping.checked > total / 10.0, "only %d values were checked" % keeping.checked)


func test_sharing_loses_nothing():
	await _share(false)


func test_sharing_with_a_worker_loses_nothing():
	if skip_without_threads():
		return
	await _share(true)


func _share(with_worker):
	allow_errors("began a wait outside a coroutine")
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
	await frames(10)
	# The engine gives the signal of a wait its table at the first `await`.
	for index in 4 * PEAK:
		sleep(0.05)
	if _world != null:
		await _world.change_scene()
	await frames(10)


func _run_until(count):
	while _operations.count < count and failures.is_empty():
		_operations.enabled = true
		for index in OPERATIONS_PER_FRAME:
			_operations.perform()
		await frames(1)
		if now() % FRAMES_PER_AUDIT == 0:
			await _audit()
			_audits += 1
			if _audits % AUDITS_PER_SPELL == 0:
				await _release_all()
				_operations.set_dense(_audits % (2 * AUDITS_PER_SPELL) != 0)


## Whoever can go on has to, while the others stay paused and held.
func _audit():
	_operations.enabled = false
	var due = _ledger.due_waiters()
	await frames(3)
	_ledger.check_moved_on(due)


## After an audit, so that what the paused and the held have missed is audited too.
func _release_all():
	get_tree().paused = false
	for record in _ledger.live():
		record.paused = false
		record.handle.resume()
		record.handle.process_mode = PROCESS_MODE_INHERIT
	await _audit()


func _drain_and_measure(label):
	await _audit()
	await _release_all()
	for each in _world.runners():
		each.stop_all()
	_world.clear()
	# The pool begins its jobs in order, so none of the lasting worker's is left behind this one.
	WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(func(): pass))
	await eventually(_world.lasting_worker.is_idle)
	# The timers run out.
	await frames(10)
	_ledger.check_empty()
	_world.playing.check_put_back(self)
	check_eq(runner.get_count(), 0, "coroutines left")
	var usage = Usage.measure()
	print("stress: %s, after %d operations: %s" % [label, _operations.count, usage])
	return usage
