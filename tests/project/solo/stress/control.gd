extends RefCounted
## The stress run's guards, process modes, timeouts and presses.

const ACTION = &"ui_select"

var _ledger
var _random
## The labels of the guards that have not cleaned up.
var _open = {}
var _made = 0


func _init(ledger, random):
	_ledger = ledger
	_random = random


## A guard for a body to keep in a local. `then` runs in its cleanup.
func guard(runner, id, then):
	_made += 1
	_open[_made] = id
	return runner.on_scope_exit(_release.bind(_made, id, then))


func wait(runner, item):
	match _random.randi_range(0, 2):
		0:
			return runner.wait_interval(_random.randf_range(0.002, 0.03), true)
		1:
			return runner.wait_action(ACTION, 0.1)
	return runner.wait_timeout(item.call(), _random.randf_range(0.0, 0.05), _random.randf() < 0.2)


func set_mode(handle):
	handle.process_mode = _random.randi_range(0, 4) if _random.randf() < 0.5 else 0
	var info = handle.get_info()
	_ledger.require(info.held == (info.held_by != ""), handle.id, "is held without a cause")


func toggle_action():
	if Input.is_action_pressed(ACTION):
		Input.action_release(ACTION)
	else:
		Input.action_press(ACTION)


func stop_owned_by(runner, worker):
	var owned = runner.get_owned_by(worker)
	runner.stop_owned_by(worker)
	_ledger.doom(_ledger.live().filter(func(record): return record.handle in owned))


func check_released(id):
	_ledger.require(id not in _open.values(), id, "has a guard left after its end")


func _release(label, id, then):
	_ledger.require(_open.erase(label), id, "had a guard clean up twice")
	then.call()
