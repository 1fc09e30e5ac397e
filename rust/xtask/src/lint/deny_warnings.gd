extends SceneTree
## Saves project settings under which every warning, and every untyped declaration, is an error.
## Outside the editor and the debugger, Godot prints no warnings at all.

const PREFIX := "debug/gdscript/warnings/"
const LEVEL_WARN := 1
const LEVEL_ERROR := 2


func _initialize() -> void:
	for property: Dictionary in ProjectSettings.get_property_list():
		var setting: String = property["name"]
		if setting.begins_with(PREFIX) and is_same(ProjectSettings.get(setting), LEVEL_WARN):
			ProjectSettings.set_setting(setting, LEVEL_ERROR)
	ProjectSettings.set_setting(PREFIX + "enable", true)
	ProjectSettings.set_setting(PREFIX + "untyped_declaration", LEVEL_ERROR)
	# Addons are exempt by default: through one setting in Godot 4.5, and another since.
	if ProjectSettings.has_setting(PREFIX + "directory_rules"):
		ProjectSettings.set_setting(PREFIX + "directory_rules", {})
	else:
		ProjectSettings.set_setting(PREFIX + "exclude_addons", false)
	quit(ProjectSettings.save())
