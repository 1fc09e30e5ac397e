extends Node2D
## Shakes a camera while it follows the hero.

@onready var runner: CoroutineRunner = $CoroutineRunner
@onready var camera: Camera2D = %Camera2D
@onready var duration: Slider = %Duration
@onready var magnitude: Slider = %Magnitude
@onready var frequency: Slider = %Frequency


func _on_shake_pressed() -> void:
	# A new shake replaces the last one. It moves the picture, and never the camera.
	runner.shake(camera, duration.value, magnitude.value, frequency.value)


func _on_quake_pressed() -> void:
	runner.shake(camera, 5.0, 12.0, 6.0, &"quake")


func _on_gunshot_pressed() -> void:
	# On a layer of its own, the shot adds to the quake and leaves the quake running.
	runner.shake(camera, 0.1, 48.0, 40.0, &"gunshot")


func _on_shake_scale_value_changed(percent: float) -> void:
	# An options menu would do this, for players who want less shaking or none.
	runner.shake_scale = percent / 100.0
