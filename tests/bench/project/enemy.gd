extends Node2D
## Typical state functions, all with plain awaits: idle, chase, wind up, strike and recover.

signal struck

const Actor = preload("res://actor.gd")
const TARGET = Vector2(500, 300)

## Keeps the enemies out of step with each other.
var number := 0
var fighting := true

var _striking := false


func _physics_process(_delta: float) -> void:
	if _striking:
		_striking = false
		struck.emit()


func brain() -> void:
	while fighting:
		await _idle()
		await _chase()
		await _attack()
	queue_free()


func _idle() -> void:
	await get_tree().create_timer(0.205 + (number % 23) / 60.0).timeout
	Actor.steps += 1


func _chase() -> void:
	for _frame in 10 + number % 11:
		position = position.move_toward(TARGET, 2.0)
		rotation = position.angle_to_point(TARGET)
		await get_tree().physics_frame
		Actor.steps += 1


func _attack() -> void:
	var tween := create_tween()
	tween.tween_property(self, ^"scale", Vector2(1.2, 1.2), 0.205)
	await tween.finished
	_striking = true
	await struck
	await get_tree().create_timer(0.305).timeout
	Actor.steps += 3
