extends Control
## Plots the camera's shake over the last seconds.

const FRAMES := 150
## A shake of this many pixels reaches the edge.
const RANGE := 30.0

@export var runner: CoroutineRunner
@export var camera: Camera2D

var _offsets := PackedFloat32Array()


func _ready() -> void:
	_offsets.resize(FRAMES)


func _process(_delta: float) -> void:
	_offsets.remove_at(0)
	_offsets.append(runner.get_shake_offset(camera).y)
	queue_redraw()


func _draw() -> void:
	var points := PackedVector2Array()
	for index: int in FRAMES:
		var height := clampf(_offsets[index] / RANGE, -1.0, 1.0)
		points.append(Vector2(index / (FRAMES - 1.0), 0.5 + 0.5 * height) * size)
	draw_rect(Rect2(Vector2.ZERO, size), Color(0.0, 0.0, 0.0, 0.25))
	draw_polyline(points, Color(1.0, 0.8, 0.35), 1.5, true)
