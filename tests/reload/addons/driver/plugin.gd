@tool
extends EditorPlugin
## Starts the harness once the editor has settled, if the command line names cases for it.

## The editor restores its layout and its scenes in the frames after the scan.
const SETTLING_FRAMES = 30


func _ready():
	if load("res://harness/options.gd").text("cases").is_empty():
		return
	var quiet_frames = 0
	while quiet_frames < SETTLING_FRAMES:
		await get_tree().process_frame
		var scanning = EditorInterface.get_resource_filesystem().is_scanning()
		quiet_frames = 0 if scanning else quiet_frames + 1
	add_child(load("res://harness/main.gd").new())
