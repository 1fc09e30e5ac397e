extends "res://support/coroutine_case.gd"
## Nothing stalls, or does nothing, in silence. Each warning comes once for each function, so each
## test has functions of its own.

const SELF_MADE = "cannot go on because of a hold that it made itself"


class Mob:
	extends Node

	func die():
		process_mode = PROCESS_MODE_DISABLED
		await get_tree().create_timer(0.1).timeout

	func think():
		await Engine.get_main_loop().process_frame

	func spawn():
		await Engine.get_main_loop().process_frame

	func retire():
		get_parent().remove_child(self)
		await Engine.get_main_loop().process_frame


func test_a_modal_that_pauses_its_own_owner_warns_once_when_its_signal_has_come():
	_expect(SELF_MADE)
	for attempt in 2:
		var handle = runner.start(func(): await _modal())
		await frames(5)
		_check_count(SELF_MADE, attempt)
		pinged.emit(0)
		await frames(5)
		_check_count(SELF_MADE, 1)
		get_tree().paused = false
		await frames(1)
		check_completed(handle)
	_check_says(
		["_modal, res://cases/failure/warnings_test.gd:", "is paused", "PROCESS_MODE_ALWAYS"]
	)


func test_a_node_that_disables_itself():
	_expect(SELF_MADE)
	var mob = add(Mob.new())
	mob.name = "Mob"
	check(not runner.start(mob.die).is_done())
	await frames(15)
	_check_says(['Coroutine "die"', 'the owner "Mob" is disabled'])


func test_a_pause_around_a_timed_wait_warns_when_the_time_would_be_over():
	_expect(SELF_MADE)
	var body = func():
		get_tree().paused = true
		await runner.wait_seconds(0.5)
	runner.start(body)
	await frames(25)
	_check_count(SELF_MADE, 0)
	await frames(10)
	_check_count(SELF_MADE, 1)


func test_an_item_that_is_started_under_such_a_pause_warns_too():
	_expect(SELF_MADE)
	var body = func():
		get_tree().paused = true
		await runner.wait_all([next_ping])
	runner.start(body)
	pinged.emit(0)
	await frames(5)
	_check_count('Coroutine "next_ping"', 1)


func test_an_owner_that_has_never_been_in_the_tree():
	_expect("an owner that has never been in the tree")
	var mob = Mob.new()
	var handle = runner.start(mob.think)
	await frames(5)
	_check_says(['Coroutine "think"', "Add the owner to the tree"])
	handle.process_mode = PROCESS_MODE_PAUSABLE
	await frames(2)
	check_completed(handle)
	mob.free()


func test_holds_that_are_no_mistake_are_silent():
	var late = Mob.new()
	var pooled = add(Mob.new())
	var handles = [runner.start(late.spawn), runner.start(pooled.retire), runner.start(next_ping)]
	await frames(1)
	add(late)
	var body = func():
		get_tree().paused = true
		await pinged
	handles.append(runner.start(body))
	pinged.emit(0)
	get_tree().paused = false
	await frames(5)
	runner.start(count_frames)
	get_tree().paused = true
	await frames(5)
	check_eq(handles.map(func(it): return it.is_done()), [true, false, true, true])
	pooled.free()


func test_a_wait_that_a_coroutine_never_awaits():
	_expect("never awaited")
	for attempt in 2:
		check_completed(runner.start(_forget))
	_check_says(['Coroutine "_forget"', "Put `await` before it"])


func test_a_wait_that_a_plain_function_never_awaits():
	_expect("never awaited")
	for attempt in 2:
		runner.wait_frames(2)
	await frames(5)
	_check_says(['Function "test_a_wait_that_a_plain_function_never_awaits"'])


func test_waits_that_are_used_or_do_something_are_silent():
	var body = func():
		runner.move_to(add(Node2D.new()), Vector2.ONE, 0.02)
		runner.wait_thread(OS.get_processor_count)
		runner.wait_until(is_inside_tree)
		runner.wait_frames(1).connect(note.bind("connected").unbind(1))
		await runner.wait_all([runner.wait_frames(1)])
	runner.start(body)
	body.call()
	var doomed = add(Actor.new(self))
	doomed.sleep(0.05)
	var kept = runner.wait_frames(3)
	await frames(1)
	doomed.free()
	await kept
	await frames(5)
	check_eq(trace, ["connected", "connected"])


func test_a_tween_or_a_timer_as_an_item():
	_expect("passed a Tween as an item")
	_expect("passed a SceneTreeTimer as an item")
	var tween = create_tween()
	tween.tween_interval(0.5)
	for attempt in 2:
		check_result(await runner.wait_all([tween]), true, [tween])
		check_eq((await runner.wait_any([never, get_tree().create_timer(0.1)])).index, 1)
	_check_count("pass runner.wait_tween(tween) instead", 1)
	_check_count("pass its `timeout` signal instead", 1)


func test_a_wrong_type_names_both():
	var takes_text = func(text: String): return text
	var takes_node = func(node: Node): return node
	var starts = {
		"it takes String, not Vector2": runner.start.bind(takes_text.bind(Vector2.ZERO)),
		"another Object than this Curve": runner.start.bind(takes_node.bind(Curve.new())),
	}
	for text in starts:
		expect_error(text)
		check_failed(starts[text].call(), text)
	expect_error("the target must be a finite Vector2, not of type Vector3")
	check_failed(watch(runner.move_to.bind(add(Node2D.new()), Vector3.ONE, 1.0)), "Vector3")
	expect_error("the tween must be of type Tween, not Curve")
	check_failed(watch(Callable(runner, &"wait_tween").bind(Curve.new())), "Curve")


func _modal():
	get_tree().paused = true
	await pinged
	get_tree().paused = false


func _forget():
	runner.wait_seconds(0.5)


func _expect(text):
	if OS.is_debug_build():
		expect_error(text)


func _check_count(text, count):
	check_eq(logged(text).size(), count if OS.is_debug_build() else 0, text)


func _check_says(parts):
	for part in parts:
		_check_count(part, 1)
