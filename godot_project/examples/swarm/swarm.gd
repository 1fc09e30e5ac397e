extends Node2D
## Each firefly is moved by a Rust coroutine of its own. GDScript runs only when one arrives.

const COUNT := 10_000
const RADIUS := 220.0
const ARMS := 3
## In radians per second.
const SPIN := 0.2

@export var texture: Texture2D
@export var colors: Gradient

var arrivals := 0

var _angle := 0.0

@onready var runner: CoroutineRunner = $CoroutineRunner
@onready var fireflies: Node2D = $Fireflies
@onready var stats: Label = %Stats


func _ready() -> void:
	for index: int in COUNT:
		var firefly := Sprite2D.new()
		firefly.texture = texture
		firefly.modulate = colors.sample(float(index) / COUNT)
		fireflies.add_child(firefly)
		_follow_spiral(index)


func _process(delta: float) -> void:
	_angle += SPIN * delta
	stats.text = "%d coroutines, %d arrivals" % [runner.get_count(), arrivals]


func _fly(index: int, target: Vector2, seconds: float) -> void:
	var firefly := fireflies.get_child(index)
	# The whole body of this coroutine is `move_to`, so no script runs in its steps.
	var flight: CoroutineHandle = runner.start(runner.move_to.bind(firefly, target, seconds))
	# Not the node itself: flights also end while the scene is freed, when it may be gone.
	flight.ended.connect(_on_flight_ended.bind(index))


func _follow_spiral(index: int) -> void:
	var seconds := randf_range(1.5, 3.0)
	var outward := float(index) / COUNT
	var angle := _angle + SPIN * seconds + TAU * (index % ARMS) / ARMS - outward * 4.5
	var spread := Vector2(randfn(0.0, 11.0), randfn(0.0, 11.0))
	_fly(index, Vector2.from_angle(angle) * outward * RADIUS + spread, seconds)


func _on_flight_ended(arrived: Variant, index: int) -> void:
	# A flight that was stopped ends too, with null.
	if arrived:
		arrivals += 1
		_follow_spiral(index)


func _on_scatter_pressed() -> void:
	runner.stop_all()
	for index: int in COUNT:
		_fly(index, Vector2.from_angle(randf() * TAU) * RADIUS * randf_range(0.9, 1.1), 0.6)
