extends Resource
## Takes the global runner on whichever thread loads it.

var runner := CoroutineRunner.get_global()


func cast():
	return runner.start(_cast)


func _cast():
	await runner.wait_frames(2)
	return "cast"
