extends RefCounted
## Whether the cost per coroutine stays put as their number grows.

const Stage = preload("res://stage.gd")

const ROUNDS = 3
const SMALL = 10_000
const LARGE = {"rust": 1_000_000, "script": 100_000}
const STEPPING = 9

var _stage: Stage
var _language: String
var _count: int
var _handles: Array[CoroutineHandle] = []


func _init(stage: Stage) -> void:
	_stage = stage


func run() -> void:
	for language: String in LARGE:
		if not _stage.wants("growth_" + language):
			continue
		_language = language
		for _round in ROUNDS:
			for count: int in _stage.counts([SMALL, LARGE[language]]):
				_count = count
				await _stage.reset(1)
				await _start_step_stop()
				await _wait_all()
				await _free_owner()


## Every figure is per coroutine, and `finished` tells for how many the work was really done.
func _report(side: String, cost: float, finished: int) -> void:
	_stage.report("growth_" + _language, side, _count, cost / _count, finished)


## Includes the frame of the first steps.
func _start() -> float:
	await _stage.begin()
	var began := _stage.now()
	if _language == "rust":
		_stage.crowd.start_kept(_count)
		await _stage.ticked
		return _stage.now() - began - _stage.empty_frame
	var body := Callable(_stage.owners[0], &"next_frames").bind(1_000_000)
	for _index in _count:
		_handles.append(_stage.runner.start(body))
	return _stage.now() - began


func _stop_each() -> void:
	if _language == "rust":
		_stage.crowd.stop_each()
	for handle in _handles:
		handle.stop()
	_handles.clear()


func _start_step_stop() -> void:
	_report("start", await _start(), _stage.runner.get_count())
	await _stage.frames(2)
	var before := _stage.steps()
	var frame: float = await _stage.typical_frame(STEPPING)
	@warning_ignore("integer_division")
	_report("step", frame, (_stage.steps() - before) / STEPPING)
	var began := _stage.now()
	_stop_each()
	await _stage.ticked
	_report("stop", _stage.now() - began - _stage.empty_frame, _count - _stage.runner.get_count())


func _wait_all() -> void:
	await _stage.begin()
	var items := []
	if _language == "script":
		items.resize(_count)
		items.fill(Callable(_stage.owners[0], &"one_frame"))
	var began := _stage.now()
	var runner := _stage.runner
	var all: CoroutineHandle
	if _language == "rust":
		all = _stage.crowd.wait_all(_count)
	else:
		all = runner.start(func(): await runner.wait_all(items))
	while not all.is_done():
		await _stage.ticked
	_report("wait_all", _stage.now() - began, _stage.steps())


func _free_owner() -> void:
	await _start()
	await _stage.frames(1)
	var began := _stage.now()
	_stage.owners[0].free()
	await _stage.ticked
	_report("free", _stage.now() - began - _stage.empty_frame, _count - _stage.runner.get_count())
	_stop_each()
