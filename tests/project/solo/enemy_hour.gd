extends "res://support/coroutine_case.gd"
## Fifty enemies replace their state twice a second, and the game stays flat in objects and memory.
## Each frame lasts half a second. Option: `--replaces=N`; an hour is 360000.

const Options = preload("res://harness/options.gd")
const Usage = preload("res://support/usage.gd")

const ENEMIES = 50
const SECONDS_PER_STATE = 0.5
## Longer than any timer or tween below.
const SETTLING_FRAMES = 10
const WARM_UP_TURNS = 100


class Enemy:
	extends Node2D

	signal alerted

	var entered = 0
	var left = 0

	var _runner
	var _states = [&"_walk", &"_aim", &"_patrol", &"_guard", &"_flinch"]

	func _init(host):
		_runner = host

	func think(turn):
		_runner.replace(self, &"brain", Callable(self, _states[turn % _states.size()]))

	func _enter():
		entered += 1
		_runner.on_exit(func(): left += 1)

	func _walk():
		_enter()
		var tween = create_tween()
		tween.tween_property(self, ^"position", Vector2(entered % 9, 9), 2.0)
		await _runner.wait_tween(tween)

	func _aim():
		_enter()
		var timer = get_tree().create_timer(2.0)
		var fire = func(): rotation = timer.time_left
		await timer.timeout
		fire.call()

	func _patrol():
		_enter()
		var route = PackedVector2Array()
		route.resize(64)
		for point in route:
			await _go_to(point)

	func _go_to(point):
		var tween = create_tween()
		tween.tween_method(func(share): position = point * share, 0.0, 1.0, 2.0)
		await tween.finished

	func _guard():
		_enter()
		var timer = get_tree().create_timer(2.0)
		var look = func(): await _runner.wait_until(func(): return not visible)
		await _runner.wait_any([look, alerted, timer.timeout, _go_to.bind(Vector2.ONE)])

	func _flinch():
		_enter()
		var blink = func():
			var shade = Gradient.new()
			while true:
				modulate = shade.sample(await _runner.wait_next_frame())
		var handle = _runner.start_child(blink)
		handle.ended.connect(func(_result): visible = handle.is_done())
		await _runner.wait_seconds(2.0)


var _enemies = []


func test_replacing_states_stays_flat_in_objects_and_memory():
	if skip_when_emulated():
		return
	var turns = ceili(Options.number("replaces", 40_000) / float(ENEMIES))
	frame_limit = turns + 1000
	Engine.time_scale = SECONDS_PER_STATE / FRAME
	for index in ENEMIES:
		_enemies.append(add(Enemy.new(runner)))
	# A function that has awaited twice holds one object more than after its first await.
	await frames(1)
	var early = await _play_and_measure(WARM_UP_TURNS)
	var late = await _play_and_measure(turns)
	print("enemy_hour: %d replaces, from %s to %s" % [turns * ENEMIES, early, late])
	Usage.check_flat(self, early, late)
	for enemy in _enemies:
		check_eq([enemy.entered, enemy.left], [WARM_UP_TURNS + turns, WARM_UP_TURNS + turns])


## The enemies live on, so that whatever is kept for an owner counts.
func _play_and_measure(turns):
	for turn in turns:
		for index in ENEMIES:
			_enemies[index].think(turn + index)
		await frames(1)
	runner.stop_all()
	await frames(SETTLING_FRAMES)
	return Usage.measure()
