extends Label
## Shows the value of a slider.

@export var slider: Range
@export var format: String = "%.1f"


func _ready() -> void:
	slider.value_changed.connect(_display)
	_display(slider.value)


func _display(value: float) -> void:
	text = format % value
