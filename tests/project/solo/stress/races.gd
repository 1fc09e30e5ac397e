extends RefCounted
## The stress run's races between coroutines, beside a signal and waits that are polled or timed.

const Ledger = preload("res://solo/stress/ledger.gd")

var _world
var _ledger
var _random


func _init(world, ledger, random):
	_world = world
	_ledger = ledger
	_random = random


## `predicate` is for a condition among the items.
func random_race(operations, record, runner, predicate):
	var race = Ledger.Race.new()
	var workers = range(_random.randi_range(1, 3)).map(func(_index): return _world.pick_worker())
	var source = _world.pick_source()
	var items = [source.fired]
	# One item's first step must not take away the object of another.
	for each in workers + [source]:
		each.busy += 1
	for worker in workers:
		var origin = Ledger.Origin.new(record, race)
		_insert(items, worker.body(operations, record.runner_id, _random.randf() < 0.3, origin))
	match _random.randi_range(0, 5):
		0:
			_insert(items, runner.wait_next_frame())
		1:
			_insert(items, runner.wait_seconds(_random.randf_range(0.0, 0.1)))
		2, 3:
			_insert(items, runner.wait_until(predicate))
	var wait = runner.wait_any(items)
	for each in workers + [source]:
		each.busy -= 1
	record.awaited_race = race
	record.source_id = source.get_instance_id()
	_ledger.on_race_set_up(race)
	return wait


func _insert(items, item):
	items.insert(_random.randi_range(0, items.size()), item)
