extends "res://support/awaits/case.gd"
## Seeded programs of plain awaits, which pause, disable, remove, free and stop one another, also
## from inside their functions. A ledger knows by the six rules when each one may and must go on.

signal first(value)
signal second(value)

enum Wait { SIGNAL, FRAME, TIMER, CALL }

const SEEDS = 12
const FRAMES = 120
const MODES = [
	PROCESS_MODE_INHERIT,
	PROCESS_MODE_INHERIT,
	PROCESS_MODE_DISABLED,
	PROCESS_MODE_ALWAYS,
	PROCESS_MODE_WHEN_PAUSED,
]

var _random = RandomNumberGenerator.new()
var _disturbs = false
var _actors = []
## Rule 6 leaves the functions of this object alone.
var _thing
var _jobs = []
var _ended = []
var _freed_locals = []
var _began = 0
var _count = 0
var _seen = {}


## One call of a function, as the ledger sees it.
class Job:
	var id
	var actor
	var source
	var timer
	var time_left = 0.0
	var callee
	var caller
	var value
	var is_running = true
	var is_held = false
	var is_due = false
	var has_ended = false
	var has_local = true
	## The function's emission has come in a hold, so the function must wait for the next frame.
	var is_kept = false
	var released_in = -1
	var deadline = INF


class Local:
	var _job
	var _freed

	func _init(job, freed):
		_job = job
		_freed = freed

	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			_job.has_local = false
			_freed.append(_job.id)


class Thing:
	func run(job, world):
		var _local = world.local_of(job)
		for _step in 4:
			world.before_wait(job)
			world.after_wait(job, await job.source)
		world.finish(job)


class Player:
	extends Node
	var world
	var could_process = true

	func run(job, _world):
		var _local = world.local_of(job)
		for _step in 4:
			world.before_wait(job)
			world.after_wait(job, await job.source)
		world.finish(job)

	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			world.note_free(self)


func test_random_programs_keep_the_rules():
	frame_limit = 2 * SEEDS * FRAMES
	_disturbs = true
	for number in SEEDS:
		await _play(number)
	for event in ["held", "kept", "caller spared", "timer stood", "stopped", "freed"]:
		check(_seen.get(event, 0) >= 5, "too few of: " + event)


func test_undisturbed_programs_run_as_without_the_switch():
	frame_limit = 2 * SEEDS * FRAMES
	for number in 4:
		var traces = []
		for is_on in [false, true]:
			switch.pauses_awaits = is_on
			await _play(number)
			traces.append(trace.duplicate())
		check(traces[0].size() > 100 and traces[0] == traces[1], "seed %d" % number)


func local_of(job):
	return Local.new(job, _freed_locals)


## Acts from inside the job's function, and then chooses what the function is to await.
func before_wait(job):
	if _random.randf() < 0.15:
		_act()
	job.is_due = false
	job.is_kept = false
	job.value = null
	job.deadline = INF
	job.source = null
	match _random.randi_range(0, Wait.CALL if job.caller == null or job.id % 2 else Wait.TIMER):
		Wait.SIGNAL:
			job.source = [first, second][_random.randi() % 2]
		Wait.FRAME:
			job.source = get_tree().process_frame
			job.is_due = true
			job.deadline = now() + 1
		Wait.TIMER:
			job.timer = get_tree().create_timer(_random.randi_range(1, 8) * FRAME)
			job.source = job.timer.timeout
			job.source.connect(_make_due.bind(job, null, 1), CONNECT_ONE_SHOT)
		Wait.CALL:
			job.source = _begin_job(job)[0]
	job.is_running = false


func after_wait(job, value):
	trace.append([job.id, now() - _began, value])
	_expect(job.is_due and not job.is_held and not job.has_ended, job, "went on wrongly")
	_expect(value == job.value, job, "got another value")
	_expect(not job.is_kept or now() > job.released_in, job, "went on in the frame of its hold")
	job.is_running = true
	job.timer = null


func finish(job):
	job.source = null
	_jobs.erase(job)
	if job.caller:
		job.caller.callee = null
		_make_due(job.caller, null, 0)
	job.caller = null


func note_free(actor):
	_actors.erase(actor)
	_see("freed", _end_jobs_of([actor]).size())


func _play(number):
	_random.seed = number
	_began = now()
	_count = 0
	trace.clear()
	_thing = Thing.new()
	for _frame in FRAMES:
		while _actors.size() < 6:
			_add_actor()
		for _index in 3:
			_act()
		await frames(1)
		for job in _jobs:
			_expect(job.is_held or job.deadline > now(), job, "did not go on")
		_expect_no_locals_of_the_ended()
	_stop(_thing)
	for actor in _actors.duplicate():
		if is_instance_valid(actor):
			_stop(actor)
			actor.free()
	get_tree().paused = false
	await frames(10)
	check_eq(_jobs, [])


func _add_actor():
	var actor = Player.new()
	actor.world = self
	var parents = [scene] + _actors.filter(func(it): return it.is_inside_tree())
	_pick(parents).add_child(actor)
	actor.could_process = actor.can_process()
	_actors.append(actor)


func _act():
	var actor = _pick(_actors)
	match _random.randi_range(0, 13 if _disturbs else 5):
		0, 1, 2:
			if _jobs.size() < 40:
				_begin_job(null)
		3, 4, 5:
			_emit([first, second][_random.randi() % 2])
		6, 7:
			get_tree().paused = not get_tree().paused
			_follow_modes(true)
		8, 9, 10:
			actor.process_mode = _pick(MODES)
			_follow_modes(true)
		11:
			if actor.get_parent():
				actor.get_parent().remove_child(actor)
			else:
				scene.add_child(actor)
			_follow_modes(false)
		12:
			if _random.randf() < 0.4:
				_stop(actor)
		13:
			if (
				_random.randf() < 0.3
				and _actors[0] != actor
				and not actor.is_ancestor_of(_actors[0])
			):
				actor.queue_free()


## Gives the state of the new call in an Array, since a script may not return one as it is.
func _begin_job(caller):
	var job = Job.new()
	_count += 1
	job.id = _count
	job.actor = _pick(_actors + [_thing])
	job.caller = caller
	if caller:
		caller.callee = job
	_jobs.append(job)
	return [job].map(job.actor.run.bind(self))


func _emit(source):
	var value = _random.randi()
	var awaits_it = func(it):
		return not it.is_running and not it.is_due and is_same(it.source, source)
	var reached = _jobs.filter(awaits_it)
	for job in reached:
		job.is_due = true
		job.value = value
		job.deadline = now() + 1
		job.released_in = -1
	source.emit(value)
	for job in reached.filter(func(it): return it.value == value and not it.is_running):
		if not job.has_ended and job in _jobs:
			_expect(job.is_held or job.released_in == now(), job, "missed its emission")
			_note_kept(job)


func _make_due(job, value, delay):
	job.is_due = true
	job.value = value
	job.deadline = now() + delay
	if job.is_held:
		_note_kept(job)


func _note_kept(job):
	job.is_kept = true
	_see("kept", 1)


## Applies rules 1 to 4 after a change. Entering the tree holds nothing.
func _follow_modes(holds):
	for actor in _actors.filter(func(it): return it.is_inside_tree()):
		var could = actor.could_process
		actor.could_process = actor.can_process()
		for job in _jobs.filter(func(it): return it.actor == actor):
			if actor.could_process and job.is_held:
				_release(job)
			elif holds and could and not actor.could_process and not job.is_running:
				_hold(job)


func _hold(job):
	var callee = job.callee
	while callee and not callee.is_running:
		callee = callee.callee
	job.is_held = callee == null
	_see("held" if job.is_held else "caller spared", 1)
	if job.timer:
		job.time_left = job.timer.time_left


func _release(job):
	job.is_held = false
	job.released_in = now()
	if job.is_due:
		job.deadline = now() + 1
	elif job.timer:
		# A timer that is about to end is shown with two frames more while it stands.
		_expect(job.timer.time_left > job.time_left - 2.5 * FRAME, job, "lost time in its hold")
		_see("timer stood", 1)


func _stop(object):
	var is_below = func(it): return it == object or object is Node and object.is_ancestor_of(it)
	var callees = {}
	for job in _jobs:
		callees[job.id] = job.callee.id if job.callee else -1
	var ended = _end_jobs_of(_actors.filter(is_below) + [object])
	_freed_locals.clear()
	check_eq(runner.stop_awaits(object), ended.size())
	_see("stopped", ended.size())
	for job in ended:
		var place = _freed_locals.find(job.id)
		_expect(_freed_locals.find(callees[job.id]) < place, job, "was not freed after its callee")


## Ends the waiting jobs of these objects and their callers in the ledger, and gives them.
func _end_jobs_of(objects):
	var ended = []
	for job in _jobs.filter(func(it): return it.actor in objects):
		while job and not job.is_running and not job.has_ended:
			job.has_ended = true
			ended.append(job)
			job = job.caller
	for job in ended:
		_jobs.erase(job)
		if job.callee:
			job.callee.caller = null
		job.source = null
		job.timer = null
	for job in ended:
		job.callee = null
		job.caller = null
	_ended += ended
	return ended


func _expect_no_locals_of_the_ended():
	for job in _ended:
		_expect(not job.has_local, job, "kept its locals")
	_ended.clear()


func _expect(condition, job, what):
	check(condition, "" if condition else "seed %d, job %d %s" % [_random.seed, job.id, what])


func _see(event, count):
	_seen[event] = _seen.get(event, 0) + count


func _pick(list):
	return list[_random.randi() % list.size()]
