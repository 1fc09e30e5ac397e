extends Sprite2D
## Walks along a road for ever.

@export var runner: CoroutineRunner
@export var road: Line2D
## In pixels per second.
@export var speed: float = 130.0


func _ready() -> void:
	runner.start(walk)


func walk() -> void:
	while true:
		for point: Vector2 in road.points:
			flip_h = point.x < position.x
			await runner.move_to(self, point, position.distance_to(point) / speed)
