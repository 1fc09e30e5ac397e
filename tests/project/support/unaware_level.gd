extends Node2D
## A level that knows nothing of the runner, and depends on frames being short and being drawn.

signal finished

const Sounds = preload("res://support/sounds.gd")

const BULLETS = 5
const SWITCHES = 20
## A frame of more than 1/15 s would carry the walker over a switch.
const WALKER_SPEED = 239.0
const SWITCH_WIDTH = 16.0

var outcome = {"bullets_freed": 0, "switches": 0, "undrawn_frames": 0, "sounds": []}
var players = []

var _walker = Node2D.new()
var _camera = Camera2D.new()
var _pressed = {}
var _game_seconds = 0.0


func _ready():
	_camera.position_smoothing_enabled = true
	_camera.position_smoothing_speed = 25.0
	_walker.add_child(_camera)
	add_child(_walker)
	_play()


func _process(delta):
	_game_seconds += delta
	if _walker.position.x < SWITCHES * SWITCH_WIDTH:
		_pressed[int(_walker.position.x / SWITCH_WIDTH)] = true
		outcome.switches = _pressed.size()
		_walker.position.x += WALKER_SPEED * delta


func _play():
	_sound("cry", 0.1)
	await _sound("line", 0.4).finished
	for index in BULLETS:
		_shoot()
		await get_tree().create_timer(0.1).timeout
	await _hit_stop()
	await get_tree().create_timer(0.4).timeout
	await _photograph()
	while _walker.position.x < SWITCHES * SWITCH_WIDTH:
		await get_tree().process_frame
	await get_tree().create_timer(0.5).timeout
	var view = _camera.get_screen_center_position()
	outcome.camera_has_arrived = view.distance_to(_walker.position) < 1.0
	finished.emit()


func _sound(sound_name, seconds):
	var player = Sounds.player(seconds)
	players.append(player)
	add_child(player)
	player.finished.connect(func(): outcome.sounds.append(sound_name))
	player.play()
	return player


## The bullet is on the screen for a quarter of a second.
func _shoot():
	var bullet = VisibleOnScreenNotifier2D.new()
	var height = get_viewport_rect().size.y
	bullet.position.y = -height
	bullet.screen_exited.connect(func(): outcome.bullets_freed += 1)
	bullet.screen_exited.connect(bullet.queue_free)
	_walker.add_child(bullet)
	bullet.create_tween().tween_property(bullet, ^"position:y", height, 0.5)


func _hit_stop():
	var began = _game_seconds
	Engine.time_scale = 0.6
	await get_tree().create_timer(0.3, true, false, true).timeout
	Engine.time_scale = 1.0
	outcome.hit_stop_was_short = _game_seconds - began < 0.6 * 0.3 + 2.0 / 15.0


func _photograph():
	for index in 10:
		await get_tree().process_frame
		var frame = Engine.get_process_frames()
		await RenderingServer.frame_post_draw
		outcome.undrawn_frames += Engine.get_process_frames() - frame
