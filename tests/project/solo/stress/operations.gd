extends Node
## The random operations of the stress run, and the callbacks from which they nest.

const Witness = preload("res://support/witness.gd")
const Steering = preload("res://solo/stress/control.gd")
const Ledger = preload("res://solo/stress/ledger.gd")
const Races = preload("res://solo/stress/races.gd")
const Successor = preload("res://solo/stress/successor.gd")

const MAX_COROUTINES = 200
## In a dense spell they are so few that the operations keep hitting the same races.
const MAX_WHEN_DENSE = 14
const MAX_DEPTH = 8
const MAX_STEPS = 12
const NAMES = [&"brain", &"legs", &"voice"]
const WEIGHTS = {
	&"_start": 250,
	&"_replace": 120,
	&"_stop": 60,
	&"_restart": 30,
	&"_pause": 50,
	&"_resume": 100,
	&"_skip": 30,
	&"_emit": 150,
	&"_join": 40,
	&"_retune": 40,
	&"_set_mode": 30,
	&"_toggle_action": 20,
	&"_stop_owned_by": 10,
	&"_free_worker": 20,
	&"_set_script": 10,
	&"_free_source": 3,
	&"_toggle_tree_pause": 5,
	&"_free_runner": 1,
	&"_stop_all": 1,
	&"_change_scene": 1,
}

var enabled = false
var count = 0

var _world
var _ledger
var _random
var _control
var _races
var _is_dense = false
var _depth = 0
var _methods = WEIGHTS.keys()
var _weights = PackedFloat32Array(WEIGHTS.values())


func _init(world, ledger, random):
	_world = world
	_ledger = ledger
	_random = random
	_control = Steering.new(ledger, random)
	_races = Races.new(world, ledger, random)


## In a dense spell, half of all waits are races.
func set_dense(is_dense):
	_is_dense = is_dense
	for index in _ledger.size() - MAX_WHEN_DENSE if is_dense else 0:
		_stop()


func perform():
	if enabled and _depth < MAX_DEPTH:
		count += 1
		_ledger.note_who_has_suspended()
		_depth += 1
		call(_methods[_random.rand_weighted(_weights)])
		_depth -= 1


## A body's first line. Returns the coroutine's id.
func begin(worker, runner_id, origin):
	var runner = instance_from_id(runner_id)
	var handle = runner.get_current()
	_ledger.open(handle, worker, runner, origin)
	runner.on_exit(_on_cleanup.bind(handle.id))
	# The listener holds the handle that holds it.
	handle.ended.connect(func(_result): _on_ended(handle.id))
	return handle.id


## An object for a body to keep in a local.
func local(worker, id):
	_ledger.find(id).locals += 1
	return Witness.new(_on_local_freed.bind(worker.get_instance_id(), id))


## A guard for a body to keep in a local.
func guard(worker, id):
	var runner = instance_from_id(_ledger.find(id).runner_id)
	return _control.guard(runner, id, _perform_beside.bind(worker.get_instance_id()))


## Returns whether the body should wait again.
func step(worker, id):
	if not _ledger.on_step(id):
		return false
	var record = _ledger.find(id)
	worker.busy += 1
	if _chance(0.1) and _has_room():
		instance_from_id(record.runner_id).start_child(_child(record))
	_maybe_perform(0.3)
	worker.busy -= 1
	return record.steps < MAX_STEPS and _chance(0.9)


func next_wait(worker, id):
	var record = _ledger.find(id)
	worker.busy += 1
	var wait = _random_wait(worker, record, instance_from_id(record.runner_id))
	worker.busy -= 1
	# An `await` of a plain value does not suspend, so nothing could stop the body there.
	if record.doomed and typeof(wait) != TYPE_SIGNAL:
		wait = get_tree().process_frame
	record.suspended = typeof(wait) == TYPE_SIGNAL
	return wait


func _random_wait(worker, record, runner):
	if _is_dense and _has_room() and _chance(0.5):
		return _random_race(record, runner)
	if _chance(0.15):
		return _world.playing.random_wait(runner)
	var wait
	var kind = _random.randi_range(0, 14)
	record.due = kind in [0, 2, 3, 9]
	match kind:
		0:
			wait = runner.wait_next_frame()
		1:
			wait = runner.wait_seconds(_random.randf_range(0.0, 0.1))
		2:
			wait = runner.wait_physics_frames(2)
		3:
			wait = runner.wait_end_of_frame()
		4:
			wait = runner.wait_until(_poll.bind(record.handle.id), 0.1)
		5:
			wait = runner.wait_signal(_world.pick_source().fired, 0.2)
		6:
			wait = _world.pick_source().fired
			record.source_id = wait.get_object_id()
		7:
			wait = _random_combinator(record, runner)
		8:
			var other = _pick()
			if other != record:
				record.joining = other.handle
				wait = other.handle.join()
		9:
			wait = get_tree().process_frame
		10:
			wait = _random_race(record, runner)
		11:
			if worker.is_threaded and not worker.dying:
				wait = runner.wait_thread(worker.work(_chance(0.5)))
			else:
				wait = get_tree().create_timer(0.02).timeout
		_:
			wait = _control.wait(runner, _random_item.bind(record, runner))
	return wait


func _random_item(record, runner):
	return _child(record) if _has_room() and _chance(0.5) else runner.wait_frames(2)


func _random_combinator(record, runner):
	var items = [_world.pick_source().fired, runner.wait_frames(3)]
	if _has_room():
		items.append(_child(record))
	return runner.wait_any(items) if _chance(0.5) else runner.wait_all(items)


func _random_race(record, runner):
	if _has_room() and (_is_dense or _chance(0.5)):
		return _races.random_race(self, record, runner, _poll.bind(record.handle.id))
	record.due = true
	return runner.wait_frames(1)


func _poll(id):
	_ledger.on_poll(id)
	_maybe_perform(0.1)
	return _chance(0.3)


func _on_cleanup(id):
	_ledger.on_cleanup(id)
	_maybe_perform(0.2)


func _on_local_freed(worker_id, id):
	_ledger.on_local_freed(id)
	_perform_beside(worker_id)


func _perform_beside(worker_id):
	# The function that held it may still be on the call stack.
	if enabled and _world.is_usable(instance_from_id(worker_id)):
		var worker = instance_from_id(worker_id)
		worker.busy += 1
		_maybe_perform(0.1)
		worker.busy -= 1


func _on_ended(id):
	_control.check_released(id)
	_ledger.on_ended(id)
	_maybe_perform(0.2)


func _start():
	if _has_room_for_a_racer():
		var runner = _world.pick_runner()
		runner.start(_body(runner.get_instance_id()))


func _replace():
	if not _has_room_for_a_racer():
		return
	var runner = _world.pick_runner()
	var worker = _world.pick_worker()
	var slot = NAMES[_random.randi_range(0, NAMES.size() - 1)]
	var old = runner.find(worker, slot)
	if old != null:
		_ledger.doom(_ledger.matching("handle", old))
	runner.replace(worker, slot, worker.body(self, runner.get_instance_id(), _chance(0.3)))


func _stop():
	var record = _pick()
	if record != null:
		record.doomed = true
		record.handle.stop()


func _restart():
	var record = _pick()
	# Without its owner or its runner, a restart is a bad argument.
	if record == null or not _world.is_usable(instance_from_id(record.worker_id)):
		return
	if not record.cleaned_up and instance_from_id(record.runner_id) in _world.runners():
		record.doomed = true
		record.handle.restart()


func _pause():
	var record = _pick()
	if record != null:
		_ledger.pause(record)
		record.handle.pause()


func _resume():
	var record = _pick()
	if record != null:
		record.paused = false
		record.handle.resume()


func _skip():
	var record = _pick()
	if record != null:
		record.handle.skip()


func _emit():
	var source = _world.pick_source()
	source.busy += 1
	_ledger.on_emission(source, source.fired.emit.bind(count))
	source.busy -= 1


func _join():
	var record = _pick()
	# Inside a step, joining the current coroutine would be joining oneself.
	if record != null and _world.runners()[0].get_current() == null:
		_ledger.join_plainly(record.handle)


func _retune():
	var record = _pick()
	if record != null:
		record.handle.priority = _random.randi_range(-2, 2)
		record.handle.speed_scale = _random.randf_range(0.5, 3.0)
		record.handle.drives_sources = _chance(0.7)
		record.handle.process_callback = _random.randi_range(0, 1)


func _set_mode():
	var record = _pick()
	if record != null:
		_control.set_mode(record.handle)


func _toggle_action():
	_control.toggle_action()


func _stop_owned_by():
	_control.stop_owned_by(_world.pick_runner(), _world.pick_worker())


func _free_worker():
	var worker = _world.pick_worker()
	if worker == _world.lasting_worker:
		return
	if worker.busy > 0 or worker.is_threaded or _chance(0.3):
		worker.queue_free()
	else:
		var victims = _ledger.matching("worker_id", worker.get_instance_id())
		worker.free()
		_ledger.doom(victims)


## The node stays for a few frames, so that its coroutines meet the new script.
func _set_script():
	var worker = _world.pick_worker()
	if _depth > 1 or worker.is_threaded:
		return
	_ledger.doom(_ledger.matching("worker_id", worker.get_instance_id()))
	# The engine frees locals halfway through the change, when the node has no usable script.
	enabled = false
	worker.set_script(Successor)
	enabled = true
	get_tree().create_timer(0.05).timeout.connect(worker.queue_free)


func _free_source():
	var source = _world.pick_source()
	if source.busy > 0:
		source.queue_free()
	else:
		source.free()


func _free_runner():
	var runner = _world.retire_runner()
	if runner == null:
		return
	# A nested operation may be inside this runner's own `_process`.
	if _depth > 1:
		runner.queue_free()
	else:
		var victims = _ledger.matching("runner_id", runner.get_instance_id())
		runner.free()
		_ledger.doom(victims)


func _stop_all():
	var runner = _world.pick_runner()
	var victims = _ledger.matching("runner_id", runner.get_instance_id())
	runner.stop_all()
	# Only now, since one victim's cleanup may wake another whose turn has not come.
	_ledger.doom(victims)


## Mostly unpauses, so that the run spends its time running.
func _toggle_tree_pause():
	get_tree().paused = _chance(0.3)


func _change_scene():
	_world.change_scene()


func _maybe_perform(probability):
	if _chance(probability):
		_depth += 1
		perform()
		_depth -= 1


func _body(runner_id, origin = null):
	return _world.pick_worker().body(self, runner_id, _chance(0.3), origin)


func _child(parent):
	return _body(parent.runner_id, Ledger.Origin.new(parent))


func _pick():
	var records = _ledger.live()
	return null if records.is_empty() else records[_random.randi_range(0, records.size() - 1)]


func _has_room():
	return enabled and _ledger.size() < (MAX_WHEN_DENSE if _is_dense else MAX_COROUTINES)


## A dense spell keeps most of its room for items.
func _has_room_for_a_racer():
	return _has_room() and not (_is_dense and _ledger.size() * 2 >= MAX_WHEN_DENSE)


func _chance(probability):
	return _random.randf() < probability
