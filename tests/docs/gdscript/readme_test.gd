extends "res://example_case.gd"

## What the first two examples leave out.
const MOVES = """
func wind_up() -> void:
	await get_tree().create_timer(0.5).timeout
	print("wound up")

func leap() -> void:
	await get_tree().create_timer(0.5).timeout
	print("landed")

func bite() -> void:
	print("bit")
"""


func test_before_and_after():
	node_of(source() + MOVES).attack()
	await seconds(1.5)
	var slime = node_of(source() + MOVES)
	slime.attack()
	await seconds(0.75)
	slime.stun()
	await seconds(1.0)
	check_eq(printed(), ["wound up", "landed", "bit", "wound up", "landed"])


func test_before_and_after_2():
	node_of(source() + MOVES)
	await seconds(1.5)
	var slime = node_of(source() + MOVES)
	await seconds(0.75)
	slime.stun()
	await seconds(1.0)
	check_eq(printed(), ["wound up", "landed", "bit", "wound up"])


func test_in_gdscript():
	var enemy = example()
	await seconds(1.5)
	check_near(enemy.position, Vector2(100, 0), 4.0)
	var stunned_at = enemy.position
	enemy.hit()
	await seconds(1.0)
	enemy.hit()
	await seconds(1.4)
	check_eq([enemy.position, enemy.modulate], [stunned_at, Color.BLUE])
	await seconds(0.5)
	check_eq(enemy.modulate, Color.WHITE)
	check(enemy.position.x > stunned_at.x, "it patrols again")
	var brains = enemy.runner.get_owned_by(enemy)
	check_eq(brains.size(), 1)
	enemy.free()
	check_stopped(brains[0], CoroutineHandle.REASON_OWNER_FREED)
