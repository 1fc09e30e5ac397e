extends Node
## Freezes game time for a moment, to give a blow its weight.

@export var runner: CoroutineRunner


func freeze(seconds: float) -> void:
	# The last freeze cleans up before this one begins, so overlapping blows are safe.
	runner.replace(self, &"freeze", _freeze.bind(seconds))


func _freeze(seconds: float) -> void:
	# A pause must not hold it, and leave time frozen.
	runner.get_current().process_mode = PROCESS_MODE_ALWAYS
	runner.on_exit(Engine.set_time_scale.bind(Engine.time_scale))
	Engine.time_scale = 0.0
	await runner.wait_real_seconds(seconds)
