extends Node2D

signal gate_opened

@onready var runner: CoroutineRunner = $CoroutineRunner


func _ready():
	runner.start(enter_castle)
	runner.start(day_and_night)
	runner.start(open_shop)


func enter_castle():
	await gate_opened
	print("Welcome!")


func day_and_night():
	while true:
		var delta: float = await runner.wait_next_frame()
		rotation += delta


func open_shop():
	await runner.wait_next_frame()
	await runner.wait_seconds(NAN)
