extends RefCounted
## `drive` of tweens that other coroutines await, in a small crowd and in a large one.

const Stage = preload("res://stage.gd")

const ROUNDS = 9

var _stage: Stage


func _init(stage: Stage) -> void:
	_stage = stage


func run() -> void:
	if _stage.wants("drive_awaited"):
		await _stage.reset(1)
		for _round in ROUNDS:
			for count: int in _stage.counts([1000, 10_000]):
				await _drive(count)


func _drive(count: int) -> void:
	var runner := _stage.runner
	var tweens: Array[Tween] = []
	for _index in count:
		var tween := _stage.create_tween()
		tween.tween_interval(1000.0)
		tweens.append(tween)
		# A speed makes each coroutine take hold of its tween.
		runner.start(func() -> void: await tween.finished).speed_scale = 2.0
	var driver := func() -> void:
		for tween in tweens:
			runner.drive(tween)
		await runner.wait_seconds(1000.0)
	await _stage.begin()
	var began := _stage.now()
	runner.start(driver)
	var cost := _stage.now() - began
	runner.stop_all()
	var killed := tweens.filter(func(tween: Tween) -> bool: return not tween.is_valid())
	_stage.report("drive_awaited", "ours", count, cost / count, killed.size())
	await _stage.frames(2)
