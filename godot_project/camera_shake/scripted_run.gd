extends Node
## With `-- --scripted`: presses the Shake button, prints what the camera does, and quits.

const FRAMES_PER_LINE := 6

@export var runner: CoroutineRunner
@export var camera: Camera2D
@export var button: Button


func _ready() -> void:
	if "--scripted" in OS.get_cmdline_user_args():
		runner.start(_run)


func _run() -> void:
	await runner.wait_seconds(0.5)
	var shook: bool = await report_shake()
	get_tree().quit(0 if shook else 1)


## Returns whether the picture shook and then came back to rest.
func report_shake() -> bool:
	var origin := camera.global_position
	button.pressed.emit()
	var shake: CoroutineHandle = runner.get_owned_by(camera).front()
	print("Shaking a camera that follows the hero:")

	var frames := 0
	var peak := 0.0
	var noise := Vector2.ZERO
	while not shake.is_done():
		await runner.wait_end_of_frame()
		noise = runner.get_shake_offset(camera)
		peak = maxf(peak, noise.length())
		if frames % FRAMES_PER_LINE == 0:
			var values := [shake.elapsed, camera.global_position, noise]
			print("  %.2f s   position %6.1v   shake %5.1v" % values)
		frames += 1

	print("The shake ended after %.2f s, and reached %.1f px." % [shake.elapsed, peak])
	print("The camera followed for %.0f px." % camera.global_position.distance_to(origin))
	print("The picture is now %.1f px from its place." % noise.length())
	return shake.state == CoroutineHandle.STATE_COMPLETED and peak > 0.0 and noise == Vector2.ZERO
