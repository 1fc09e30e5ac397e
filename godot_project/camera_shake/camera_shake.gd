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


func _on_quake_pressed() -> void:
	runner.shake(camera, 5.0, 12.0, 6.0, &"quake")


func _on_gunshot_pressed() -> void:
	# On a layer of its own, it adds to the quake and leaves that running.
	runner.shake(camera, 0.1, 48.0, 40.0, &"gunshot")
