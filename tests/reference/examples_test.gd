extends "res://harness/case.gd"
## Runs each example of the class reference. A test is named for the class and member it is from.

const ClassFiles = preload("class_files.gd")


class Unit:
	extends Node
	signal moved
	var turns = 0

	func take_turn():
		turns += 1
		await moved


func test_every_example_has_a_test():
	for type in ClassFiles.class_names():
		var descriptions = ClassFiles.descriptions(type)
		for member in descriptions:
			var test = "test_%s_%s" % [type.trim_prefix("Coroutine").to_lower(), member]
			var examples = ClassFiles.examples_in(descriptions[member])
			check_eq(examples.size(), 1 if has_method(test) else 0, test)


func test_runner_class():
	var it = _example("class")
	await frames(60)
	check_near(it.position.x, 100.0, 2.0)
	it.stun(0.5)
	var stunned_at = it.position
	await frames(29)
	check_eq(it.position, stunned_at)
	await frames(5)
	check(it.position.x > stunned_at.x)


func test_runner_start():
	var it = _example("start")
	it.get_node("Sprite2D").position = Vector2(50, 50)
	check_eq(await it.send_home().join(), true)
	check_eq([now(), it.get_node("Sprite2D").position], [60, Vector2.ZERO])


func test_runner_create():
	await _example("create").start_in_slow_motion(runner.wait_seconds.bind(0.5)).join()
	check_eq(now(), 60)


func test_runner_stop_awaits():
	var it = _example("stop_awaits")
	var unit = Unit.new()
	it.add_child(unit)
	unit.take_turn()
	check_eq(runner.get_awaits(unit).size(), 1)
	it.return_to_pool()
	check_eq([runner.get_awaits(unit), unit.moved.get_connections()], [[], []])
	it.free()


func test_runner_on_exit():
	var it = _example("on_exit")
	var handle = runner.start(it.freeze.bind(5.0))
	check_eq(it.modulate, Color.BLUE)
	handle.stop()
	check_eq(it.modulate, Color.WHITE)


func test_runner_on_scope_exit():
	var it = _example("on_scope_exit")
	await _check_changes(it.flash.bind(it), func(): return it.modulate, [Color.RED, Color.WHITE], 6)


func test_runner_fast_forward():
	var cutscene = runner.start(runner.wait_seconds.bind(4.0))
	_example("fast_forward").skip_cutscene(cutscene)
	await cutscene.join()
	check_near(now(), 60, 3)
	# The engine smooths its deltas for a while, which must not reach into the next test.
	await frames(20)


func test_runner_shake():
	var it = _example("shake")
	it.explode()
	await frames(5)
	check(runner.get_shake_offset(it.get_node("Camera2D")) != Vector2.ZERO)
	await frames(30)
	check_eq(runner.get_shake_offset(it.get_node("Camera2D")), Vector2.ZERO)


func test_runner_wait_next_frame():
	var it = _example("wait_next_frame")
	await _run(it.fade_out)
	check_eq(it.modulate.a, 0.0)
	check_near(now(), 60, 1)


func test_runner_wait_frames():
	var it = _example("wait_frames")
	await _check_changes(it.flash, func(): return it.modulate, [Color.RED, Color.WHITE], 3)


func test_runner_wait_physics_frames():
	var it = _example("wait_physics_frames")
	await _check_changes(it.strike, it.get_node("Hitbox").is_monitoring, [true, false], 4)


func test_runner_wait_end_of_frame():
	var it = _example("wait_end_of_frame")
	var target = add(Node2D.new())
	runner.start(it.follow.bind(target))
	target.position = Vector2(3, 4)
	await get_tree().process_frame
	check_eq(it.position, Vector2(3, 4))


func test_runner_wait_seconds():
	var it = _example("wait_seconds")
	await _check_changes(it.hide_briefly, it.is_visible, [false, true], 30)


func test_runner_wait_real_seconds():
	_example("wait_real_seconds").hit_stop()
	var handle = _example("wait_real_seconds").hit_stop()
	check_eq(Engine.time_scale, 0.001)
	await eventually(handle.is_done)
	check_eq(Engine.time_scale, 1.0)


func test_runner_wait_interval():
	var it = _example("wait_interval")
	await _check_changes(it.regenerate, func(): return it.health, [0, 100], 150)


func test_runner_wait_until():
	var it = _example("wait_until")
	await _run(it.open_door)
	check_eq([now(), it.visible], [300, true])
	it.keys = 3
	await _run(it.open_door)
	check_eq([now(), it.visible], [300, false])


func test_runner_wait_while():
	var it = _example("wait_while")
	var dialog = add(Control.new())
	runner.start(it.appear_after.bind(dialog))
	await frames(3)
	check(not it.visible)
	dialog.hide()
	await frames(1)
	check(it.visible)


func test_runner_wait_signal():
	var it = _example("wait_signal")
	it.answered.emit.call_deferred("yes")
	check_eq(await _run(it.ask), "yes")
	check_eq(await _run(it.ask), "silence")


func test_runner_wait_action():
	var it = _example("wait_action")
	check_eq([await _run(it.parry), now()], ["hit", 15])
	Input.action_press.call_deferred(&"ui_accept")
	check_eq(await _run(it.parry), "parried")
	Input.action_release(&"ui_accept")


func test_runner_wait_skip():
	var handle = runner.start(_example("wait_skip").prompt)
	await frames(5)
	check(not handle.is_done())
	handle.skip()
	check_completed(handle)


func test_runner_wait_timeout():
	var unit = add(Unit.new())
	var turn = _example("wait_timeout").take_turn.bind(unit)
	check_eq([await _run(turn), now()], ["too slow", 120])
	unit.moved.emit.call_deferred()
	check_eq(await _run(turn), "done")


func test_runner_wait_tween():
	var it = _example("wait_tween")
	check_eq([await _run(it.grow), it.scale], [true, Vector2(2, 2)])


func test_runner_wait_animation():
	var it = _example("wait_animation")
	var library = AnimationLibrary.new()
	library.add_animation(&"vanish", Animation.new())
	it.get_node("AnimationPlayer").add_animation_library(&"", library)
	await _run(it.vanish)
	check(not it.visible)
	check_near(now(), 60, 2)


func test_runner_wait_audio():
	var sounds = load("res://support/sounds.gd")
	var voice = add(sounds.player(0.05))
	var saying = runner.start(_example("wait_audio").say.bind(voice))
	await eventually(saying.is_done)
	check_completed(saying, true)
	await sounds.dispose(self, voice)


func test_runner_move_to():
	var it = _example("move_to")
	runner.start(it.hop)
	await frames(15)
	check_eq(it.get_node("Sprite2D").position, Vector2(0, -40))
	await frames(15)
	check_eq(it.get_node("Sprite2D").position, Vector2.ZERO)


func test_runner_wait_all():
	var it = _example("wait_all")
	it.position = Vector2(9, 9)
	var units = [add(Node2D.new()), add(Node2D.new()), add(Node2D.new())]
	units[2].queue_free()
	check_eq(await _run(it.gather.bind(units)), 2)
	check_eq([now(), units[0].position, units[1].position], [60, it.position, it.position])


func test_runner_wait_any():
	var it = _example("wait_any")
	check_eq([await _run(it.show_hint), now(), it.visible], [false, 180, false])
	it.dismissed.emit.call_deferred()
	check_eq(await _run(it.show_hint), true)


func test_runner_wait_resource():
	var it = _example("wait_resource")
	await eventually(runner.start(it.add_level.bind("res://reference/level.tscn")).is_done)
	check(it.has_node("Level"))


func test_runner_wait_thread():
	var handle = runner.start(_example("wait_thread").hash_of.bind("text"))
	await eventually(handle.is_done)
	check_eq(handle.result, "text".sha256_text())


func test_runner_checkpoint():
	var it = _example("checkpoint")
	var before = it.get_child_count()
	runner.max_steps_per_frame = 100
	await _run(it.plant_trees.bind(500))
	check_eq(it.get_child_count(), before + 500)
	check(now() >= 4)


func test_handle_class():
	var it = _example("class", "CoroutineHandle")
	it.start_blinking()
	check(not it.visible)
	await frames(6)
	check(it.visible)
	await frames(6)
	it.stop_blinking()
	check_eq([it.visible, runner.get_count()], [true, 0])


func test_handle_skip():
	var it = _example("skip", "CoroutineHandle")
	it.cutscene = runner.start(runner.wait_seconds.bind(100.0))
	var event = InputEventAction.new()
	event.action = &"ui_cancel"
	event.pressed = true
	get_viewport().push_input(event)
	await frames(1)
	check_completed(it.cutscene)


func test_handle_is_skipping():
	var it = _example("is_skipping", "CoroutineHandle")
	check(not runner.start(it.show_line).is_done())
	var skipped_line = runner.create(it.show_line)
	skipped_line.skip()
	check_completed(skipped_line.start())


func test_handle_process_mode():
	var it = _example("process_mode", "CoroutineHandle")
	runner.start(it.show_modal)
	check(get_tree().paused)
	it.closed.emit()
	check(not get_tree().paused)


func test_handle_join():
	var units = [add(Unit.new()), add(Unit.new())]
	var handle = runner.start(_example("join", "CoroutineHandle").play_round.bind(units))
	check_eq([units[0].turns, units[1].turns], [1, 0])
	units[0].free()
	await frames(1)
	units[1].moved.emit()
	await frames(1)
	check_completed(handle)


func test_result_class():
	var button = add(CheckButton.new())
	var watch = _example("class", "CoroutineResult").watch.bind(button)
	button.set_deferred(&"button_pressed", true)
	check_eq(await _run(watch), "on")
	check_eq(await _run(watch), "too slow")
	button.queue_free()
	check_eq(await _run(watch), "freed")


func test_monitor_class():
	runner.start(runner.wait_seconds.bind(100.0))
	var monitor = _example("class", "CoroutineMonitor").add_monitor()
	await frames(2)
	check_eq(monitor.find_child("Summary", true, false).text, "1 coroutine and 2 unstarted")


func test_lock_class():
	var it = _example("class", "CoroutineLock")
	runner.start(it.pass_door.bind(add(Node2D.new())))
	await _run(it.pass_door.bind(it))
	check_eq([now(), it.position.x], [60, 100.0])


func test_promise_class():
	var it = _example("class", "CoroutinePromise")
	it.level_name.resolve.call_deferred("Caves")
	check_eq(await _run(it.title), "Caves")


func test_channel_class():
	var it = _example("class", "CoroutineChannel")
	[3, 4].map(it.hits.try_send)
	it.hits.close.call_deferred()
	check_eq(await _run(it.total_damage), 7)


## A Node2D with the example as its script, and with the children that examples refer to.
func _example(member, type = "CoroutineRunner"):
	var code = ClassFiles.examples_in(ClassFiles.descriptions(type)[member])[0]
	var script = GDScript.new()
	var declaration = "" if "var runner" in code else "var runner: CoroutineRunner\n"
	script.source_code = "extends Node2D\n" + declaration + code + "\n"
	check_eq(script.reload(), OK, "compiling")
	var node = script.new()
	node.runner = runner
	var hitbox = Area2D.new()
	hitbox.name = "Hitbox"
	node.add_child(hitbox)
	for child_type in ["AnimationPlayer", "Camera2D", "CoroutineRunner", "Sprite2D"]:
		node.add_child(ClassDB.instantiate(child_type), true)
	return add(node)


func _run(body):
	var handle = runner.start(body)
	await handle.join()
	check_eq(handle.state, CoroutineHandle.STATE_COMPLETED, "state")
	return handle.result


## `read` gives the first of `values` after the first step, and the second at the end.
func _check_changes(body, read, values, frame_count):
	var handle = runner.start(body)
	var first = read.call()
	await handle.join()
	check_eq([first, read.call()], values)
	check_eq(now(), frame_count, "frames")
