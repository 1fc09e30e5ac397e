extends "res://support/coroutine_case.gd"
## Saving a script during play. Only debug builds can reload a script that has instances.

const Scripts = preload("res://support/scripts.gd")

const SOURCE = """extends Node
var case

func think(label = "think"):
	case.note("%s VERSION" % label)
	case.runner.on_exit(case.note.bind("end of %s" % label))
	await case.runner.wait_seconds(100.0)

func lead():
	case.runner.start_child(think.bind("child"))
	await case.runner.wait_any([think.bind("item"), case.never])
	case.note("went on")

func make_lambda():
	return func(): await think("lambda")
"""


func test_a_crowd_gets_one_warning_for_each_script_and_each_reload():
	if skip_in_release():
		return
	var scripts = [_script(), _script()]
	for attempt in 2:
		for index in 303:
			runner.start(_enemy(scripts[int(index >= 300)]).think)
		expect_error("That has stopped 299 other coroutines too")
		expect_error("That has stopped 2 other coroutines too")
		scripts.map(_save)
		await frames(2)
		check_eq(runner.get_count(), 0)


func test_the_warning_names_the_cure():
	if skip_in_release():
		return
	expect_error("turn on the runner's restart_on_reload")
	check(not runner.restart_on_reload)
	var script = _script()
	var handle = runner.start(_enemy(script).think)
	_save(script)
	await frames(2)
	check_stopped(handle, CoroutineHandle.REASON_SOURCE_FREED)


func test_it_is_started_again_with_the_new_code_and_its_settings():
	if skip_in_release():
		return
	runner.restart_on_reload = true
	var script = _script()
	var enemy = _enemy(script)
	var old = runner.replace(enemy, &"brain", enemy.think.bind("bound"))
	old.tags = [&"ai"]
	old.speed_scale = 2.0
	var bystander = runner.start(wait_forever)
	for _version in 2:
		_save(script)
		await frames(2)
	check_eq(trace, ["bound 1", "end of bound", "bound 1+", "end of bound", "bound 1++"])
	check_stopped(old, CoroutineHandle.REASON_REPLACED)
	var brain = runner.find(enemy, &"brain")
	check_eq([brain.tags, brain.speed_scale], [[&"ai"], 2.0])
	check_eq(runner.get_coroutines(), [bystander, brain])


func test_children_and_items_are_left_to_their_parent():
	if skip_in_release():
		return
	runner.restart_on_reload = true
	var script = _script()
	runner.start(_enemy(script).lead)
	await frames(1)
	_save(script)
	await frames(3)
	check_eq(trace.slice(4), ["child 1+", "item 1+"])
	check_eq(runner.get_count(), 3)


func test_a_parent_in_another_script_goes_on_without_its_child():
	if skip_in_release():
		return
	expect_error("leaves a child to its parent")
	runner.restart_on_reload = true
	var script = _script()
	var enemy = _enemy(script)
	var parent = runner.start(func(): await runner.start_child(enemy.think).join())
	_save(script)
	await frames(2)
	check_completed(parent)
	check_eq(trace, ["think 1", "end of think"])


func test_a_caller_in_another_script_and_a_lambda_start_again_too():
	if skip_in_release():
		return
	runner.restart_on_reload = true
	var script = _script()
	var enemy = _enemy(script)
	runner.start(func(): await enemy.think("callee"))
	runner.start(enemy.make_lambda())
	_save(script)
	await frames(2)
	check("callee 1+" in trace and "lambda 1+" in trace, str(trace))
	check_eq(runner.get_count(), 2)


func test_it_keeps_its_place_in_a_queue():
	if skip_in_release():
		return
	runner.restart_on_reload = true
	var script = _script()
	var enemy = _enemy(script)
	for label in ["first", "second"]:
		runner.enqueue(enemy, &"talk", enemy.think.bind(label))
	_save(script)
	await frames(3)
	check_eq(trace, ["first 1", "end of first", "first 1+"])
	check_eq(runner.get_count(), 2)


func test_a_function_that_is_gone_is_not_started_again():
	if skip_in_release():
		return
	expect_error("because its function is gone")
	runner.restart_on_reload = true
	var script = _script()
	var enemy = _enemy(script)
	var handles = [runner.start(enemy.think), runner.start(enemy.make_lambda())]
	script.source_code = "extends Node\nvar case\n"
	_save(script)
	await frames(2)
	for handle in handles:
		check_stopped(handle, CoroutineHandle.REASON_SOURCE_FREED)
	check_eq(runner.get_count(), 0)


func test_other_losses_and_other_runners_start_nothing():
	if skip_in_release():
		return
	expect_error("turn on the runner's restart_on_reload")
	expect_error("the signal's object was freed")
	runner.restart_on_reload = true
	var script = _script()
	var doomed = _enemy(script)
	var actor = add(Actor.new(self))
	var other = add(CoroutineRunner.new())
	runner.start(doomed.think)
	runner.start(func(): await actor.poked)
	other.start(_enemy(script).think)
	_save(script)
	doomed.free()
	actor.free()
	await frames(2)
	check_eq([runner.get_count(), other.get_count()], [0, 0])


func test_a_scene_stores_it():
	runner.restart_on_reload = true
	var scene = PackedScene.new()
	scene.pack(runner)
	check(add(scene.instantiate()).restart_on_reload)


func _script():
	allow_errors("due to a script reload")
	return Scripts.compile(SOURCE.replace("VERSION", "1"))


func _enemy(script):
	var enemy = add(script.new())
	enemy.case = self
	return enemy


func _save(script):
	script.source_code = script.source_code.replace('" % label)\n\tcase.r', '+" % label)\n\tcase.r')
	check_eq(script.reload(true), OK)
