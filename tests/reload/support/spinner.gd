@tool
extends Node2D
## A tool script as a user would write it.

var steps = 0

@onready var runner: CoroutineRunner = $CoroutineRunner


func _ready():
	runner.start(spin)
	runner.shake($Camera2D, 1000.0, 0.0)


func spin():
	while true:
		await runner.wait_next_frame()
		steps += 1
