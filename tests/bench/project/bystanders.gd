extends RefCounted
## Whether a call costs the same among many other coroutines, or many other waits.

const Actor = preload("res://actor.gd")
const Stage = preload("res://stage.gd")

const ROUNDS = 5
const CALLS = 500

var _stage: Stage


func _init(stage: Stage) -> void:
	_stage = stage


func run() -> void:
	if _stage.wants("lookup"):
		for _round in ROUNDS * 3:
			for count: int in _stage.counts([100, 10_000]):
				await _lookup(count)
	if _stage.wants("many_waits"):
		for _round in ROUNDS:
			for count: int in _stage.counts([1000, 100_000]):
				await _many_waits(count)


## Each call finds one coroutine. The others have the same owner, but another method and tag.
func _lookup(count: int) -> void:
	await _stage.reset(1)
	var runner := _stage.runner
	var actor: Actor = _stage.owners[0]
	for _index in count:
		runner.start(actor.our_seconds.bind(1, 1000.0)).tags = [&"other"]
	for side: String in _stage.sides(["stop", "tagged"]):
		var cost := _stop(actor.one_poke) if side == "stop" else _tagged(actor.one_poke)
		_stage.report("lookup", side, count, cost / CALLS, runner.get_count())


## A call may be shorter than a tick of the clock, which evens out over many.
func _stop(body: Callable) -> float:
	var runner := _stage.runner
	var cost := 0.0
	var found := 0
	for _call in CALLS:
		runner.start(body)
		var began := _stage.now()
		found += runner.stop(body)
		cost += _stage.now() - began
	_require_one_each(found)
	return cost


func _tagged(body: Callable) -> float:
	var runner := _stage.runner
	var wanted := runner.start(body)
	wanted.tags = [&"wanted"]
	var found := 0
	var began := _stage.now()
	for _call in CALLS:
		found += runner.get_tagged(&"wanted").size()
	var cost := _stage.now() - began
	wanted.stop()
	_require_one_each(found)
	return cost


func _require_one_each(found: int) -> void:
	if found != CALLS:
		push_error("%d calls found %d coroutines" % [CALLS, found])


## From making the first wait to having the result.
func _many_waits(count: int) -> void:
	await _stage.reset(1)
	await _stage.begin()
	var actor: Actor = _stage.owners[0]
	var began := _stage.now()
	_stage.runner.start(actor.all_seconds.bind(count, 0.095))
	var starting := _stage.now() - began
	_stage.report("many_waits", "ours", count, (starting + await _stage.cost_until(count)) / count)
