extends Node2D
## A sparring match. None of its coroutines has to know about the pause menu.

const HitStop := preload("hit_stop.gd")

## A blow freezes the game for this many real seconds.
@export var freeze_seconds: float = 0.15

var hits := 0

@onready var runner: CoroutineRunner = $CoroutineRunner
@onready var camera: Camera2D = $Camera2D
@onready var sword: Sprite2D = %Sword
@onready var spark: Sprite2D = %Spark
@onready var hit_count: Label = %HitCount


func _ready() -> void:
	for spectator: Node2D in %Spectators.get_children():
		runner.start(hop.bind(spectator, randf_range(0.25, 0.4)))


func hop(slime: Node2D, seconds: float) -> void:
	var ground := slime.position
	while true:
		await runner.move_to(slime, ground + Vector2(0, -40), seconds)
		await runner.move_to(slime, ground, seconds)


func strike() -> void:
	await _swing_to(0.0, 0.08)
	hits += 1
	hit_count.text = "Hits: %d" % hits
	spark.show()
	runner.on_exit(spark.hide)
	HitStop.freeze(freeze_seconds)
	# A shake goes on while game time stands still.
	runner.shake(camera, 0.3, 12.0)
	await _swing_to(-70.0, 0.15)


func _swing_to(degrees: float, seconds: float) -> void:
	var swing := create_tween()
	swing.tween_property(sword, ^"rotation_degrees", degrees, seconds)
	await runner.wait_tween(swing)


func _on_strike_pressed() -> void:
	runner.replace(self, &"strike", strike)
