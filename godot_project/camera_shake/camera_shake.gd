extends Node2D
## Shakes a camera while it follows the hero.

@onready var runner: CoroutineRunner = $CoroutineRunner
@onready var camera: Camera2D = %Camera2D
@onready var duration: Slider = %Duration
@onready var magnitude: Slider = %Magnitude
@onready var frequency: Slider = %Frequency


func _on_shake_pressed() -> void:
	# A new shake replaces the last one, and the camera's offset always ends as it began.
	runner.shake(camera, duration.value, magnitude.value, frequency.value)
