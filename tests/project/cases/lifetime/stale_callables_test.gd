extends "res://support/coroutine_case.gd"
## A body, cleanup or predicate is not touched once its object is freed or has another script.

const Scripts = preload("res://support/scripts.gd")

const ENEMY = """extends Node
var armor = 1
var health = 100
func hurt(amount = 100):
	health -= amount
	return false
func callables():
	var lambda = func(amount = 100):
		health = 100 - amount
		return false
	return [lambda, lambda.bind(50), hurt, hurt.bind(50)]
func stun(runner):
	runner.on_exit(func(): health = 0)
	await runner.wait_seconds(100.0)
"""
## Its members and its method are where the enemy's were.
const LOOKALIKE = """extends Node
var speed = 1
var health = 100
func hurt(amount = 100):
	health -= amount
	return false
"""
const BARE = "extends Node\n"
const KINDS = 4

var _enemy_script = Scripts.compile(ENEMY)
## Nodes that stale Callables would hurt, by taking the memory or the place of their object.
var _bystanders = []


func test_a_cleanup_is_left_out_and_the_others_run():
	for spoil in _ways_to_spoil():
		for end in [func(handle): handle.stop(), func(_handle): pinged.emit(1)]:
			trace.clear()
			var enemy = _enemy()
			var handle = note_ending(runner.start(_guard_with.bind(enemy.callables())))
			spoil.call(enemy)
			end.call(handle)
			check_eq(trace, ["last added", "first added", "ended"])
	_check_unhurt()


func test_a_cleanup_is_left_out_if_an_earlier_one_spoiled_it():
	for spoil in _ways_to_spoil():
		var enemy = _enemy()
		var handle = runner.start(_guard_with.bind(enemy.callables() + [spoil.bind(enemy)]))
		handle.stop()
		check_stopped(handle)
	_check_unhurt()


func test_an_owner_with_another_script_is_spared_its_own_cleanup():
	for source in [LOOKALIKE, BARE]:
		expect_source_freed("stun")
		var enemy = _enemy()
		var handle = runner.start(enemy.stun.bind(runner))
		_change_script(enemy, source)
		await frames(2)
		check_stopped(handle, CoroutineHandle.REASON_SOURCE_FREED)
	_check_unhurt()


func test_a_cleanup_still_runs_while_its_object_is_sound():
	var enemies = range(KINDS).map(func(_kind): return _enemy())
	for kind in KINDS:
		runner.start(_guard_with.bind([enemies[kind].callables()[kind]])).stop()
	check_eq(enemies.map(func(enemy): return enemy.health), [0, 50, 0, 50])


func test_a_predicate_fails_its_coroutine():
	allow_errors('Coroutine "watcher" failed')
	for spoil in _ways_to_spoil():
		var enemy = _enemy()
		var handles = []
		for predicate in enemy.callables():
			var body = func(): note(await runner.wait_until(predicate))
			handles.append(start_with(body, {"name": &"watcher"}))
		spoil.call(enemy)
		await frames(2)
		for handle in handles:
			check_eq(handle.state, CoroutineHandle.STATE_FAILED)
	check_eq(trace, [])
	_check_unhurt()


func test_a_restart_gives_a_failed_handle():
	for spoil in _ways_to_spoil():
		var enemy = _enemy()
		var handles = enemy.callables().map(func(body): return start_with(body, {"owner": self}))
		spoil.call(enemy)
		for handle in handles:
			expect_error("Coroutine")
			check_eq(handle.restart().state, CoroutineHandle.STATE_FAILED)
	_check_unhurt()


func test_a_created_coroutine_fails_at_its_start():
	for spoil in _ways_to_spoil():
		var enemy = _enemy()
		var handles = enemy.callables().map(runner.create)
		for handle in handles:
			handle.owner = self
		spoil.call(enemy)
		for handle in handles:
			expect_error("Coroutine")
			check_eq(handle.start().state, CoroutineHandle.STATE_FAILED)
	_check_unhurt()


func test_a_replacement_that_had_to_wait_does_not_begin():
	allow_errors("Coroutine")
	for spoil in _ways_to_spoil():
		var enemy = _enemy()
		var successors = []
		var body = func():
			successors.append(runner.replace(self, &"brain", enemy.callables()[0]))
			spoil.call(enemy)
		runner.replace(self, &"brain", body)
		await frames(1)
		check_eq(successors[0].state, CoroutineHandle.STATE_FAILED)
	_check_unhurt()


func test_inspection_and_stop_by_callable_pass_over_it():
	for spoil in _ways_to_spoil():
		var enemy = _enemy()
		var handles = enemy.callables().map(func(body): return start_with(body, {"owner": self}))
		var waiting = runner.start(_guard_with.bind(enemy.callables()))
		spoil.call(enemy)
		runner.stop(func(): pass)
		for handle in handles:
			check(not handle.get_info().is_empty())
			check_contains(str(handle), "Coroutine")
		check_eq(waiting.state, CoroutineHandle.STATE_RUNNING)
	runner.stop_all()
	_check_unhurt()


func _ways_to_spoil():
	return [
		_free_and_refill,
		_change_script.bind(LOOKALIKE),
		_change_script.bind(BARE),
		func(enemy): enemy.set_script(null),
	]


func _free_and_refill(enemy):
	enemy.free()
	for index in 10:
		_bystanders.append(_enemy())


func _change_script(enemy, source):
	enemy.set_script(Scripts.compile(source))
	if source == LOOKALIKE:
		_bystanders.append(enemy)


func _enemy():
	return add(_enemy_script.new())


func _guard_with(cleanups):
	runner.on_exit(note.bind("first added"))
	for cleanup in cleanups:
		runner.on_exit(cleanup)
	runner.on_exit(note.bind("last added"))
	await pinged


func _check_unhurt():
	check(not _bystanders.is_empty())
	check_eq(_bystanders.filter(func(node): return node.health != 100), [], "hurt")
