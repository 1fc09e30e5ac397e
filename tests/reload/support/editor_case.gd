@tool
extends "res://harness/case.gd"
## What the editor's cases share.

signal never

const SCENE = "res://support/spinner.tscn"

var steps = 0


## Returns the scene's root, whose coroutines are running.
func open_scene():
	EditorInterface.open_scene_from_path(SCENE)
	await frames(3)
	return EditorInterface.get_edited_scene_root()


func close_scene():
	EditorInterface.close_scene()
	await frames(3)


func reload_extension():
	var path = GDExtensionManager.get_loaded_extensions()[0]
	check_eq(GDExtensionManager.reload_extension(path), GDExtensionManager.LOAD_STATUS_OK)


func count_frames(host):
	while true:
		await host.wait_next_frame()
		steps += 1


## Both languages start, step and end on it.
func check_works(host):
	var camera = add(Camera2D.new())
	var shake = host.shake(camera, 0.2, 5.0)
	var counter = host.start(count_frames.bind(host))
	var before = steps
	await frames(3)
	check_eq(steps - before, 3, "steps")
	check(host.get_shake_offset(camera) != Vector2.ZERO, "the camera stands still")
	counter.stop()
	await shake.join()
	check_eq(shake.state, CoroutineHandle.STATE_COMPLETED)
