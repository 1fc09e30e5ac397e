extends Node
## The GDScript bodies. They are typed, as a game that cares for speed would write them.

signal poked
signal prodded

static var steps := 0

var runner: CoroutineRunner


func next_frames(times: int) -> void:
	for _time in times:
		await runner.wait_next_frame()
		steps += 1


func process_frames(times: int) -> void:
	for _time in times:
		await get_tree().process_frame
		steps += 1


func pokes(times: int) -> void:
	for _time in times:
		await poked
		steps += 1


func pokes_and_prods(times: int) -> void:
	for _time in times >> 1:
		await poked
		steps += 1
		await prodded
		steps += 1


func nested_pokes(times: int) -> void:
	for _time in times:
		await one_poke()


func our_seconds(times: int, seconds: float) -> void:
	for _time in times:
		await runner.wait_seconds(seconds)
		steps += 1


func engine_seconds(times: int, seconds: float) -> void:
	for _time in times:
		await get_tree().create_timer(seconds).timeout
		steps += 1


func one_poke() -> void:
	await poked
	steps += 1


func one_frame() -> void:
	await runner.wait_next_frame()
	steps += 1


func all_seconds(count: int, seconds: float) -> void:
	var waits := []
	for _index in count:
		waits.append(runner.wait_seconds(seconds))
	var result: CoroutineResult = await runner.wait_all(waits)
	var values: Array = result.value
	steps += values.size()
