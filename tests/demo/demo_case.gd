extends "res://harness/case.gd"
## Base of the demo's tests, which play its scenes through real input events.

const MAIN = "res://camera_shake/camera_shake.tscn"

var scene:
	get:
		return get_tree().current_scene


func example_path(example):
	return "res://examples/%s/%s.tscn" % [example, example]


func open(path):
	get_tree().change_scene_to_file(path)
	await frames(2)


## The node of the current scene with this unique name.
func part(unique_name):
	return scene.get_node("%" + unique_name)


func hold(keycode, pressed):
	var event = InputEventKey.new()
	event.keycode = keycode
	event.pressed = pressed
	_send(event)


func tap(keycode):
	hold(keycode, true)
	hold(keycode, false)


## `share` is the place within the control, from its top left to its bottom right.
func click(unique_name, share = Vector2(0.5, 0.5)):
	var control = part(unique_name)
	var to_window = (
		get_viewport().get_final_transform() * control.get_global_transform_with_canvas()
	)
	var motion = InputEventMouseMotion.new()
	motion.position = to_window * (control.size * share)
	_send(motion)
	for pressed in [true, false]:
		var event = InputEventMouseButton.new()
		event.button_index = MOUSE_BUTTON_LEFT
		event.position = motion.position
		event.pressed = pressed
		_send(event)


## Lets at most `limit` frames pass until `condition` holds, and checks that it does.
func within(limit, condition, what):
	var last = now() + limit
	while not condition.call() and now() < last:
		await frames(1)
	check(condition.call(), "not within %d frames: %s" % [limit, what])


func _send(event):
	Input.parse_input_event(event)
	Input.flush_buffered_events()
