extends "res://example_case.gd"

const STEPS = [
	"1_start_a_coroutine",
	"2_wait_for_it_with_join",
	"3_stop_it",
	"4_race_two_things",
	"5_add_a_pause_menu",
	"6_skip_the_story",
]
## What a block without `extends` has been given.
const PREAMBLE = "extends Node2D\n\nvar runner := CoroutineRunner.get_global()\n\n"
## What lies between two functions.
const GAP = "\n\n\n"


func test_1_start_a_coroutine():
	var label = example()
	await seconds(0.42)
	check_eq(label.text, "A strange")
	await seconds(1.0)
	check_eq(label.text, "A stranger rides into town.")
	var playing = label.runner.find(label, &"play")
	label.free()
	check_stopped(playing, CoroutineHandle.REASON_OWNER_FREED)


func test_2_wait_for_it_with_join():
	var label = _game_after(2)
	await _shows(label, "When you see DRAW!, press Space.")
	await _shows(label, "Wait for it...")
	check_completed(label.story)
	await _shows(label, "DRAW!")
	await _press(KEY_SPACE)
	await _shows(label, "You win!")
	await _shows(label, "Wait for it...")


func test_3_stop_it():
	var label = _game_after(3)
	await _shows(label, "DRAW!")
	check_eq(label.modulate, Color.RED)
	await seconds(0.25)
	check_eq(label.modulate, Color.YELLOW)
	await _press(KEY_SPACE)
	await _shows(label, "You win!")
	check_eq(label.modulate, Color.WHITE)
	await _shows(label, "DRAW!")
	label.runner.stop(label.play)
	check_eq([label.modulate, label.runner.get_owned_by(label)], [Color.WHITE, []])


func test_4_race_two_things():
	var label = _game_after(4)
	await _shows(label, "DRAW! The stranger takes aim...")
	await _shows(label, "Too slow!")
	await _shows(label, "DRAW!")
	await _press(KEY_SPACE)
	await seconds(1.0)
	check_eq(label.text, "You win!")


func test_5_add_a_pause_menu():
	var label = _game_after(5)
	for text in ["A stranger", "DRAW!"]:
		await _shows(label, text)
		await _press(KEY_ESCAPE)
		await seconds(2.0)
		check_eq([label.text, get_tree().paused], ["Paused. Press Escape to go on.", true])
		await _press(KEY_ESCAPE)
		check_eq([label.text, get_tree().paused], [text, false])
	await _press(KEY_SPACE)
	await _shows(label, "You win!")


func test_6_skip_the_story():
	await _check_skip(_game_after(6))


func test_the_whole_script():
	var pieces = Array(source().replace("\nvar story", "\n\n\nvar story").strip_edges().split(GAP))
	var built = _pieces_after(6)
	pieces.sort()
	built.sort()
	check_eq(pieces, built)
	await _check_skip(example())


func _check_skip(label):
	await _press(KEY_RIGHT)
	check(label.story.is_skipping())
	await _shows(label, "Wait for it...")
	check_completed(label.story)
	check(now() < 100, "five seconds of story took %d frames" % now())
	await _shows(label, "Too slow!")


## Does as the page says: a function replaces the one of its name, and the rest goes at the end.
func _pieces_after(count):
	var pieces = {}
	for step in STEPS.slice(0, count):
		for piece in source(step).trim_prefix(PREAMBLE).strip_edges().split(GAP):
			pieces[piece.get_slice("(", 0)] = piece
	return pieces.values()


func _game_after(count):
	check_eq(source(), source(STEPS[count - 1]), "this test's step")
	frame_limit = 2000
	return node_of(GAP.join(_pieces_after(count)))


func _shows(label, text):
	var last = now() + 600
	while label.text != text and now() < last:
		await frames(1)
	check_eq(label.text, text)


func _press(keycode):
	for pressed in [true, false]:
		var event = InputEventKey.new()
		event.keycode = keycode
		event.pressed = pressed
		Input.parse_input_event(event)
		Input.flush_buffered_events()
		await frames(1)
