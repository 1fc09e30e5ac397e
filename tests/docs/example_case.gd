extends "res://harness/case.gd"
## Tests the GDScript blocks of one page. `cargo xtask test` writes each to
## `res://examples/<page>/<heading>.gd`, and `test_<heading>` in `<page>_test.gd` runs it.

var _example_path = ""
var _ran_example = false
var _output = Output.new()


class Output:
	extends Logger

	var lines = []

	func _log_message(message, _error):
		if not message.begins_with("@test"):
			lines.append(message.strip_edges())


func begin(method, errors):
	var page = get_script().resource_path.get_file().trim_suffix("_test.gd")
	_example_path = "res://examples/%s/%s.gd" % [page, method.trim_prefix("test_")]
	OS.add_logger(_output)
	await super(method, errors)
	if not _ran_example:
		failures.append("never calls example()")


func _exit_tree():
	OS.remove_logger(_output)
	# Some examples set a budget, and all of them share this runner.
	CoroutineRunner.get_global().frame_budget_usec = 0


## A new node in the tree, with this test's block as its script.
func example():
	_ran_example = true
	return add(load(_example_path).new())


## The text of this test's block, or of another one on its page, for a test that has to add to it.
func source(block = ""):
	_ran_example = _ran_example or block.is_empty()
	var path = _example_path.get_base_dir().path_join(block + ".gd") if block else _example_path
	return FileAccess.get_file_as_string(path)


## A new node in the tree, with this text as its script.
func node_of(text):
	var script = GDScript.new()
	script.source_code = text
	check_eq(script.reload(), OK, "compiling")
	return add(script.new())


func start(function):
	return CoroutineRunner.get_global().start(function)


func seconds(length):
	await frames(roundi(length * 60.0))


## The lines printed since the test began.
func printed():
	return _output.lines
