extends Sprite2D
## An enemy whose states are plain functions. Only one runs at a time: the one named "brain".

const SIGHT := 170.0
const REACH := 48.0
const WALK_SPEED := 70.0
const CHASE_SPEED := 140.0

@export var target: Node2D
## The corners of the patrol, relative to where the slime starts.
@export var route: PackedVector2Array

@onready var runner: CoroutineRunner = $CoroutineRunner
@onready var status: Label = $Status
@onready var stars: Sprite2D = $Stars
@onready var home: Vector2 = position


func _ready() -> void:
	runner.replace(self, &"brain", patrol)


## Interrupts whatever the slime is doing, an earlier stun included.
func stun(seconds: float) -> void:
	runner.replace(self, &"brain", stunned.bind(seconds))


func patrol() -> void:
	status.text = "Patrolling"
	# A child ends with its parent, so the walk needs no flag to stop it.
	runner.start_child(_walk_route)
	await runner.wait_until(_sees_target)
	runner.replace(self, &"brain", chase)


func chase() -> void:
	while _sees_target():
		status.text = "Chasing"
		var delta: float = await runner.wait_next_frame()
		position = position.move_toward(target.position, CHASE_SPEED * delta)
		if position.distance_to(target.position) < REACH:
			status.text = "Chomp!"
			await runner.wait_seconds(1.0)
	runner.replace(self, &"brain", patrol)


func stunned(seconds: float) -> void:
	status.text = "Stunned"
	stars.show()
	# Runs however the stun ends: by itself, replaced, or because the slime is freed.
	runner.on_exit(stars.hide)
	await runner.wait_seconds(seconds)
	runner.replace(self, &"brain", patrol)


func _walk_route() -> void:
	while not route.is_empty():
		for corner: Vector2 in route:
			var point := home + corner
			await runner.move_to(self, point, position.distance_to(point) / WALK_SPEED)
			await runner.wait_seconds(0.4)


func _sees_target() -> bool:
	return position.distance_to(target.position) < SIGHT
