extends RefCounted
## Writes a random cutscene as data: a block is a list of steps, and a step a Dictionary.
##
## Time is counted in slots of half a second, and no two things that happen share a slot. So every
## way to play a cutscene has to give the very same events.

const SLOTS = 22
const WAITS = ["seconds", "frames", "move", "tween", "subtween", "timer", "timer_node", "sprite"]
const MAX_DEPTH = 2

var _random = RandomNumberGenerator.new()
var _free = range(1, SLOTS)
var _count = 0


func _init(program_seed):
	_random.seed = program_seed


func program():
	return _block(0, SLOTS, 0)


## Takes up to `count` free slots that lie between two others, in order.
func _take(from, to, count):
	var taken = []
	var open = _free.filter(func(slot): return slot > from and slot < to)
	while taken.size() < count and not open.is_empty():
		taken.append(open.pop_at(_random.randi() % open.size()))
		_free.erase(taken[-1])
	taken.sort()
	return taken


func _pick(choices):
	return choices[_random.randi() % choices.size()]


func _step(kind, slots, more = {}):
	_count += 1
	return more.merged({"id": _count, "kind": kind, "slots": slots, "variant": _random.randi() % 3})


func _block(from, to, depth):
	var steps = []
	var ends = _take(from, to, _random.randi_range(2, 3) if depth == 0 else _random.randi() % 2)
	for end in ends + [to]:
		var beside = _beside(from, to, depth)
		if beside:
			steps.append(beside)
		steps.append(_wait(from, end, depth))
		from = end
	return steps


## Something that is not awaited.
func _beside(from, to, depth):
	var roll = _random.randi() % 5
	if roll == 0 and depth < MAX_DEPTH:
		var end = _take(from, to, 1) if _random.randi() % 2 else []
		return _step("child", 0, {"block": _block(from, end[0] if end else SLOTS + 2, depth + 1)})
	var slots = _take(from, to, 1) if roll in [1, 2] else []
	if slots:
		return _step("driven", slots[0] - from, {"source": _pick(["tween", "clip", "timer_node"])})
	return null


func _wait(from, to, depth):
	var roll = _random.randi() % 10
	if roll < 2 and depth < MAX_DEPTH:
		var blocks = [_block(from, to, depth + 1), _block(from, SLOTS + 2, depth + 1)]
		if _random.randi() % 2:
			blocks.reverse()
		return _step("race", to - from, {"blocks": blocks})
	if roll < 6:
		return _clip(from, to)
	return _step(_pick(WAITS), to - from)


## Its keys note where the actor is, or act on the clip itself or on a child that waits.
func _clip(from, to):
	var keys = _take(from, to, _random.randi() % 4).map(func(slot): return slot - from)
	var acts = keys.map(func(_slot): return "look")
	var victim = null
	if keys.size() == 3:
		acts = ["pause", "resume", "look"]
		victim = _step(_pick(WAITS), keys.pop_back() - (keys[1] - keys[0]))
	elif keys.size() == 2:
		acts[1] = _pick(["stop_child", "free_child"])
		victim = _step(_pick(WAITS), SLOTS)
	var ending = _pick(["", "", "stop", "free"])
	var more = {"keys": keys, "acts": acts, "victim": victim, "ending": ending}
	return _step("clip", to - from, more)
