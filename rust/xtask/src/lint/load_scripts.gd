extends SceneTree
## Compiles the scripts that are named on the command line. Godot logs what is wrong with them.


func _initialize() -> void:
	var loaded := 0
	for path: String in OS.get_cmdline_user_args():
		if load(path) is GDScript:
			loaded += 1
	print("%d scripts loaded" % loaded)
	quit()
