extends RefCounted
## Each feature against what a game would write by hand, with an owner for each coroutine.

const FeatureActor = preload("res://feature_actor.gd")
const Stage = preload("res://stage.gd")

const WORKS = [
	"wait_tween",
	"awaited_tween",
	"awaited_timer",
	"all_of_three",
	"child_join",
	"lock_run",
	"scope_guard",
	"replace",
	"any_of_two",
	"with_timeout",
	"signal_timeout",
	"wait_until",
	"move_to",
]
## Each count of coroutines has its rounds, and the times that a coroutine does the work in one.
const SETTINGS = {50: [15, 40], 2000: [5, 6]}
const RACE_ROUNDS = 5

var _stage: Stage


func _init(stage: Stage) -> void:
	_stage = stage


func run() -> void:
	for count: int in _stage.counts(SETTINGS.keys()):
		for work: String in WORKS.filter(_stage.wants):
			await _stage.reset(count)
			for _round in SETTINGS[count][0]:
				for side: String in _stage.sides(["ours", "plain"]):
					await _stage.begin()
					await _measure(work, side, SETTINGS[count][1])
	if _stage.wants("channel_race"):
		await _stage.reset(1)
		for _round in RACE_ROUNDS:
			for count: int in _stage.counts([2000, 20_000]):
				await _race(count)


func _measure(work: String, side: String, times: int) -> void:
	var actors: Array[FeatureActor] = []
	for parent in _stage.owners:
		var actor := FeatureActor.new(_stage.runner)
		parent.add_child(actor)
		actors.append(actor)
		if side == "ours":
			_stage.runner.start(Callable(actor, work + "_ours").bind(times + 1))
		else:
			actor.call(work + "_plain", times + 1)
	# The first time is not timed, since it pays for the start.
	var count := actors.size()
	FeatureActor.done = 0
	await _poke_until(actors, count)
	var cost: float = await _poke_until(actors, count * (times + 1))
	_stage.report(work, side, count, cost / (count * times), FeatureActor.done)
	for actor in actors:
		actor.free()
	# The timers of lost races run out.
	await _stage.frames(8)


func _poke_until(actors: Array[FeatureActor], total: int) -> float:
	var began := _stage.now()
	var frames := 0
	while FeatureActor.done < total and frames < 10_000:
		for actor in actors:
			actor.poked.emit()
		await _stage.ticked
		frames += 1
	return _stage.now() - began - frames * _stage.empty_frame


## One `wait_any` of sends and receives, all of which have ended in their calls.
func _race(count: int) -> void:
	var channel := CoroutineChannel.new()
	channel.capacity = count
	var body := func() -> int:
		var items := []
		for index in count >> 1:
			items.append(channel.send(index))
			items.append(channel.receive())
		await _stage.runner.wait_any(items)
		return items.size()
	await _stage.begin()
	var began := _stage.now()
	var items: int = _stage.runner.start(body).result
	_stage.report("channel_race", "ours", count, (_stage.now() - began) / count, items)
