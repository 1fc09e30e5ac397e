extends "res://example_case.gd"

const EMPTY = "res://support/empty.tscn"


class Dialogue:
	extends Node

	signal line_shown
	signal line_closed
	signal clicked

	func advance():
		clicked.emit()

	func talk():
		for line in 3:
			line_shown.emit()
			await clicked
			line_closed.emit()


class Level:
	extends Node

	func die(fader):
		await get_tree().create_timer(0.1, false).timeout
		fader.change_to("res://missing.tscn")


func test_a_fade_across_a_scene_change():
	var fader = example()
	get_tree().scene_changed.connect(func(): note(fader.curtain.color), CONNECT_ONE_SHOT)
	get_tree().paused = true
	fader.change_to(EMPTY)
	await frames(5)
	var shade = fader.curtain.color.a
	var changing = fader.change_to(EMPTY)
	await frames(1)
	check(fader.curtain.visible and fader.curtain.color.a > shade)
	await eventually(changing.is_done)
	check_completed(changing)
	check_eq([trace, get_tree().current_scene.scene_file_path], [[Color.BLACK], EMPTY])
	check_eq([fader.curtain.visible, fader.curtain.color.a], [false, 0.0])

	var scene = get_tree().current_scene
	expect_error("res://missing.tscn")
	await eventually(fader.change_to("res://missing.tscn").is_done)
	check_eq([fader.curtain.visible, get_tree().current_scene], [false, scene])

	var death = fader.change_if_idle("res://missing.tscn")
	var exit = fader.change_to(EMPTY)
	check_stopped(death, CoroutineHandle.REASON_REPLACED)
	check_eq(fader.change_if_idle("res://missing.tscn"), exit)
	await eventually(exit.is_done)
	check_completed(exit)


func test_a_pooled_node():
	var bullet = example()
	remove_child(bullet)
	bullet.retired.connect(func(): note(now()))
	bullet.launch(self, Vector2.ZERO)
	await frames(30)
	bullet.retire()
	bullet.launch(self, Vector2(0, 50))
	await frames(70)
	check_eq([trace, bullet.position], [[30, 90], Vector2(600, 50)])
	check_eq(bullet.runner.get_owned_by(bullet), [])
	bullet.free()


func test_a_modal_that_pauses_the_game():
	var node = example()
	var endings = [
		[true, func(dialog): dialog.get_ok_button().pressed.emit()],
		[false, func(dialog): dialog.get_cancel_button().pressed.emit()],
		[false, func(dialog): dialog.free()],
		[null, func(_dialog): node.free()],
	]
	for ending in endings:
		var asking = start(node.confirm.bind("Quit?"))
		await frames(5)
		check(get_tree().paused and node.get_child(0).visible and asking.get_info().held)
		ending[1].call(node.get_child(0))
		await frames(3)
		check_eq([get_tree().paused, asking.is_done(), asking.result], [false, true, ending[0]])


func test_retry_with_backoff():
	var attempt = func():
		note(now())
		if trace.size() == 2:
			await CoroutineRunner.get_global().wait_seconds(9.0)
		return "connected" if trace.size() == 3 else null
	var node = example()
	check_eq(await start(node.retry.bind(attempt, 4)).join(), "connected")
	check_eq(trace, [0, 30, 210])
	check_eq([await start(node.retry.bind(attempt, 2)).join(), now()], [null, 240])


func test_a_hit_stop_and_slow_motion():
	var node = example()
	node.slow_down(0.5, 1000.0)
	check_eq(Engine.time_scale, 0.5)
	node.hit_stop()
	node.hit_stop()
	check_eq(Engine.time_scale, 0.001)
	get_tree().paused = true
	await eventually(func(): return Engine.time_scale == 1.0)
	node.hit_stop()
	node.free()
	check_eq(Engine.time_scale, 1.0)


func test_two_menus_that_share_the_pause():
	var menus = [example(), example()]
	for first in 2:
		for menu in menus + menus:
			menu.open()
		await frames(2)
		menus[first].closed.emit()
		check_eq([get_tree().paused, menus[first].visible], [true, false])
		menus[1 - first].closed.emit()
		check(not get_tree().paused)
	menus[0].open()
	menus[0].free()
	check(not get_tree().paused)


func test_a_cooldown_that_shows_its_time():
	var button = example()
	button.text = "Cast"
	button._pressed()
	await seconds(1.0)
	button._pressed()
	get_tree().paused = true
	await seconds(1.0)
	get_tree().paused = false
	check_eq([button.text, printed()], ["2.0", ["Fireball!"]])
	await seconds(2.1)
	check_eq(button.text, "Cast")
	button._pressed()
	check_eq(printed().size(), 2)


func test_a_typed_line_that_a_key_finishes():
	var label = example()
	await seconds(0.45)
	check_eq(label.text, "Hello")
	var enter = InputEventKey.new()
	enter.keycode = KEY_ENTER
	enter.pressed = true
	get_viewport().push_input(enter)
	check_eq(label.text, "Hello, traveller.")
	check_completed(label.typing)


func test_skipping_a_dialogue_addon():
	var dialogue = add(Dialogue.new())
	dialogue.name = "Talk"
	node_of(source().replace("@export var dialogue: Node", "@onready var dialogue = $'../Talk'"))
	var talk = start(dialogue.talk)
	await frames(10)
	check(not talk.is_done())
	runner.fast_forward(talk)
	await frames(20)
	check_completed(talk)


func test_a_camera_that_keeps_its_pace():
	var camera = example()
	Input.action_press(&"ui_right")
	var hurry = runner.fast_forward(runner.wait_seconds(100.0), 3.0)
	await frames(10)
	var from = camera.position.x
	await frames(30)
	check_near(runner.get_game_speed(), 3.0)
	check_near(camera.position.x - from, 200.0, 0.01)
	Input.action_release(&"ui_right")
	hurry.stop()
	await frames(20)


func test_leaving_a_level():
	var fader = node_of(source("a_fade_across_a_scene_change"))
	var level = Level.new()
	get_tree().root.add_child(level)
	get_tree().current_scene = level
	level.die(fader)
	get_tree().paused = true
	node_of(source().replace("res://title.tscn", EMPTY)).exit_to_title(fader)
	var exit = fader.runner.find(fader, &"change")
	await eventually(exit.is_done)
	check_completed(exit)
	check_eq([get_tree().paused, get_tree().current_scene.scene_file_path], [false, EMPTY])
