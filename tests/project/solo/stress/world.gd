extends Node
## The runners, owners and signal sources of the stress run. Freed ones are replaced on demand.

const Worker = preload("res://solo/stress/worker.gd")
const Sources = preload("res://solo/stress/sources.gd")

const RUNNERS = 3
const WORKERS = 24
const SOURCES = 8


class Source:
	extends Node

	signal fired(value)

	## How many emissions are on the call stack. The engine cannot free it under one.
	var busy = 0


## Never freed, like the lasting runner.
var lasting_worker = Worker.new()
var playing

var _random
var _lasting_runner
var _runners = {}
var _workers = {}
var _sources = {}
var _changing_scene = false
## The parent of whatever `clear` frees.
var _stage = Node.new()


## `lasting_runner` is never freed, so that whatever it gathers shows as growth.
func _init(lasting_runner, random):
	_lasting_runner = lasting_runner
	_random = random
	lasting_worker.is_threaded = true
	add_child(lasting_worker)
	add_child(_stage)
	playing = Sources.new(random)
	add_child(playing)


func runners():
	return [_lasting_runner] + _runners.values()


func pick_runner():
	var slot = _random.randi_range(0, RUNNERS)
	if slot == RUNNERS:
		return _lasting_runner
	if not _runners.has(slot):
		_runners[slot] = CoroutineRunner.new()
		_runners[slot].drives_sources = slot != 1
		if slot == 0:
			_runners[slot].process_callback = CoroutineRunner.CALLBACK_PHYSICS
		_stage.add_child(_runners[slot])
	return _runners[slot]


## Takes a runner out of use and returns it to be freed, or null.
func retire_runner():
	var slot = _random.randi_range(0, RUNNERS - 1)
	var runner = _runners.get(slot)
	_runners.erase(slot)
	return runner


func pick_worker():
	var slot = _random.randi_range(0, WORKERS)
	if slot == WORKERS:
		return lasting_worker
	if not is_usable(_workers.get(slot)):
		var worker = Worker.new()
		_workers[slot] = worker
		worker.is_threaded = slot % 3 == 0
		if slot % 4 == 0:
			worker.process_mode = Node.PROCESS_MODE_ALWAYS
		var scene = get_tree().current_scene
		(scene if scene != null and slot % 2 == 0 else _stage).add_child(worker)
	return _workers[slot]


func is_usable(worker):
	return (
		is_instance_valid(worker)
		and not worker.dying
		and not worker.is_queued_for_deletion()
		and worker.is_inside_tree()
	)


func pick_source():
	var slot = _random.randi_range(0, SOURCES - 1)
	if not is_instance_valid(_sources.get(slot)):
		_sources[slot] = Source.new()
		_stage.add_child(_sources[slot])
	return _sources[slot]


## Cleanups run in the middle of a scene change, when the engine cannot begin another.
func change_scene():
	if not _changing_scene:
		_changing_scene = true
		get_tree().change_scene_to_file("res://support/empty.tscn")
		await get_tree().scene_changed
		_changing_scene = false


func clear():
	_runners.clear()
	get_tree().unload_current_scene()
	_stage.free()
	_stage = Node.new()
	add_child(_stage)
