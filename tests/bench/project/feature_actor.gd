extends Node2D
## The bodies of the features: each with the runner, and as a game would write it by hand.

signal poked
signal never
signal counted
signal unlocked

## This takes six frames.
const SECONDS = 0.095

static var done := 0

var _runner: CoroutineRunner
var _lock := CoroutineLock.new()
var _is_busy := false
var _left := 0
var _token := 0
var _frame := 0


func _init(runner: CoroutineRunner) -> void:
	_runner = runner


func wait_tween_ours(times: int) -> void:
	for _time in times:
		await _runner.wait_tween(_tween())
		done += 1


func wait_tween_plain(times: int) -> void:
	for _time in times:
		await _tween().finished
		done += 1


func awaited_tween_ours(times: int) -> void:
	for _time in times:
		await _tween().finished
		done += 1


func awaited_tween_plain(times: int) -> void:
	awaited_tween_ours(times)


func awaited_timer_ours(times: int) -> void:
	for _time in times:
		await get_tree().create_timer(SECONDS).timeout
		done += 1


func awaited_timer_plain(times: int) -> void:
	awaited_timer_ours(times)


func all_of_three_ours(times: int) -> void:
	for _time in times:
		await _runner.wait_all([_one_poke, _one_poke, _one_poke])
		done += 1


func all_of_three_plain(times: int) -> void:
	for _time in times:
		_left = 3
		for function: Callable in [_one_poke, _one_poke, _one_poke]:
			_count(function)
		await counted
		done += 1


func child_join_ours(times: int) -> void:
	for _time in times:
		await _runner.start_child(_one_poke).join()
		done += 1


func child_join_plain(times: int) -> void:
	for _time in times:
		await _one_poke()
		done += 1


func lock_run_ours(times: int) -> void:
	for _time in times:
		await _lock.run(_one_poke)
		done += 1


func lock_run_plain(times: int) -> void:
	for _time in times:
		while _is_busy:
			await unlocked
		_is_busy = true
		await _one_poke()
		_is_busy = false
		unlocked.emit()
		done += 1


func scope_guard_ours(times: int) -> void:
	for _time in times:
		await _guarded()
		done += 1


func scope_guard_plain(times: int) -> void:
	for _time in times:
		await _tidy()
		done += 1


func replace_ours(times: int) -> void:
	for _time in times:
		_runner.replace(self, &"flash", _flash)
		await poked
		done += 1


func replace_plain(times: int) -> void:
	for _time in times:
		_flash_with_token()
		await poked
		done += 1


func any_of_two_ours(times: int) -> void:
	for _time in times:
		await _runner.wait_any([poked, _runner.wait_seconds(SECONDS)])
		done += 1


func any_of_two_plain(times: int) -> void:
	for _time in times:
		var race := Race.new(poked, get_tree().create_timer(SECONDS).timeout)
		await race.ended
		done += 1


func with_timeout_ours(times: int) -> void:
	for _time in times:
		await _runner.wait_timeout(poked, SECONDS)
		done += 1


func with_timeout_plain(times: int) -> void:
	any_of_two_plain(times)


func signal_timeout_ours(times: int) -> void:
	for _time in times:
		await _runner.wait_signal(poked, SECONDS)
		done += 1


func signal_timeout_plain(times: int) -> void:
	any_of_two_plain(times)


func wait_until_ours(times: int) -> void:
	for _time in times:
		_frame = Engine.get_process_frames() + 6
		await _runner.wait_until(_is_due)
		done += 1


func wait_until_plain(times: int) -> void:
	for _time in times:
		_frame = Engine.get_process_frames() + 6
		while not _is_due():
			await get_tree().process_frame
		done += 1


func move_to_ours(times: int) -> void:
	for time in times:
		await _runner.move_to(self, Vector2(time, 0.0), SECONDS)
		done += 1


func move_to_plain(times: int) -> void:
	for time in times:
		await create_tween().tween_property(self, ^"position", Vector2(time, 0.0), SECONDS).finished
		done += 1


func _tween() -> Tween:
	var tween := create_tween()
	tween.tween_property(self, ^"rotation", 1.0, SECONDS)
	return tween


func _one_poke() -> void:
	await poked


func _count(function: Callable) -> void:
	await function.call()
	_left -= 1
	if _left == 0:
		counted.emit()


func _guarded() -> void:
	_is_busy = true
	var _guard := _runner.on_scope_exit(_rest)
	await poked


func _tidy() -> void:
	_is_busy = true
	await poked
	_rest()


func _rest() -> void:
	_is_busy = false


func _flash() -> void:
	await _runner.wait_seconds(SECONDS)
	_rest()


func _flash_with_token() -> void:
	_token += 1
	var token := _token
	var timeout := get_tree().create_timer(SECONDS).timeout
	await timeout
	if token == _token:
		_rest()


func _is_due() -> bool:
	return Engine.get_process_frames() >= _frame


class Race:
	extends RefCounted

	signal ended(index: int)

	func _init(first: Signal, second: Signal) -> void:
		first.connect(_end.bind(0), CONNECT_ONE_SHOT)
		second.connect(_end.bind(1), CONNECT_ONE_SHOT)

	func _end(index: int) -> void:
		ended.emit(index)
