extends Node2D
## A scripted node of a level that never suspends.

var health := 0


func _ready() -> void:
	health = 3
