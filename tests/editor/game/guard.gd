extends Node2D

@onready var runner: CoroutineRunner = $"../CoroutineRunner"


func _ready():
	runner.start(patrol)


func patrol():
	runner.start_child(look_around)
	while true:
		await runner.move_to(self, Vector2(200, 0), 3.0)
		await runner.move_to(self, Vector2.ZERO, 3.0)


func look_around():
	while true:
		await runner.wait_seconds(2.0)
		rotation += PI
