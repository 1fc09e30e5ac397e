extends RefCounted
## Finds tests. Each is `{name, method, make}`, where `make` builds a fresh case node, or
## `{name, problem}` for a file that cannot run, so that it fails instead of going missing.

const SUFFIX = "_test.gd"


static func in_folder(folder, prefix = ""):
	var tests = []
	# Unlike DirAccess, this gives the original names in an exported game too.
	var entries = ResourceLoader.list_directory(folder)
	entries.sort()
	for entry in entries:
		var path = folder.path_join(entry)
		if entry == "rust/" and not ClassDB.class_exists("SampleEnemy"):
			continue
		if entry.ends_with("/"):
			tests += in_folder(path, prefix + entry)
		elif entry.ends_with(SUFFIX):
			var script = load(path)
			tests += _in_script(prefix + entry.trim_suffix(SUFFIX), script, _build.bind(script))
	return tests


## The scene's root is a case like any other.
static func in_solo_scene(scene_name):
	var group = "solo/" + scene_name
	var scene = load("res://solo/%s.tscn" % scene_name)
	if scene == null:
		return [{"name": group, "problem": "the scene does not load"}]
	var root = scene.instantiate()
	var script = root.get_script()
	root.free()
	return _in_script(group, script, _build.bind(scene))


static func _in_script(group, script, make):
	if script == null or not script.can_instantiate():
		return [{"name": group, "problem": "the script does not compile"}]
	var tests = []
	for method in script.get_script_method_list():
		if method.name.begins_with("test_"):
			var test_name = "%s/%s" % [group, method.name.trim_prefix("test_")]
			tests.append({"name": test_name, "method": method.name, "make": make})
	if tests.is_empty():
		return [{"name": group, "problem": "the script has no test_ method"}]
	return tests


static func _build(source):
	return source.instantiate() if source is PackedScene else source.new()
