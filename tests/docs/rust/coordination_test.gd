extends "res://support/coroutine_case.gd"


func test_in_rust():
	var numbers = CoroutineChannel.new()
	add(SampleCountdown.new()).count_down(2, numbers)
	for expected in [2, 1, null]:
		check_result(await numbers.receive(), expected != null, expected)
