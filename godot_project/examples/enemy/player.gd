extends Sprite2D
## Walks with the arrow keys, and stuns the slimes nearby.

const Slime := preload("slime.gd")
const SPEED := 240.0
const STUN_RANGE := 220.0
const STUN_SECONDS := 2.0


func _process(delta: float) -> void:
	var direction := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	position = (position + direction * SPEED * delta).clamp(Vector2.ZERO, get_viewport_rect().size)
	if direction.x != 0.0:
		flip_h = direction.x < 0.0


func _draw() -> void:
	draw_circle(Vector2.ZERO, STUN_RANGE, Color(1.0, 1.0, 1.0, 0.4), false, 2.0, true)


func _on_stun_pressed() -> void:
	for slime: Slime in get_tree().get_nodes_in_group(&"slimes"):
		if position.distance_to(slime.position) < STUN_RANGE:
			slime.stun(STUN_SECONDS)
