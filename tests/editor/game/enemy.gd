extends Node2D


func _ready():
	CoroutineRunner.get_global().replace(self, &"brain", roam)


func roam():
	while true:
		await CoroutineRunner.get_global().wait_seconds(randf_range(0.5, 2.0))
		rotation += 1.0
