extends RefCounted
## Hit-stops and slow motion, for any script of the game to call.

## At a time scale of exactly 0, bodies that touch each other get a position of NaN.
const FROZEN := 0.001


## Freezes game time for a moment, to give a blow its weight.
static func freeze(seconds: float) -> void:
	slow_down(FROZEN, seconds)


static func slow_down(time_scale: float, seconds: float) -> void:
	# The game has one time scale, so all callers share one owner and one name. The previous call
	# then puts the time scale back before this one reads it.
	var runner := CoroutineRunner.get_global()
	runner.replace(runner, &"time_scale", _keep_time_scale.bind(time_scale, seconds))


static func _keep_time_scale(time_scale: float, seconds: float) -> void:
	var runner := CoroutineRunner.get_global()
	# A pause must not hold this coroutine, and leave time frozen.
	runner.get_current().process_mode = Node.PROCESS_MODE_ALWAYS
	runner.on_exit(Engine.set_time_scale.bind(Engine.time_scale))
	Engine.time_scale = time_scale
	await runner.wait_real_seconds(seconds)
