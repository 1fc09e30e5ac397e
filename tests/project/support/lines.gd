extends RefCounted
## Names the lines of a test by the comments at their ends, so that no test holds a line number.
## Release builds report no lines, and their exported scripts have no source.


static func marks(stack):
	return stack.map(func(frame): return _lines(frame.source)[frame.line - 1].get_slice("  # ", 1))


## The file and line that ends in this comment.
static func place(object, mark):
	var path = object.get_script().resource_path
	var index = Array(_lines(path)).find_custom(func(line): return line.ends_with("  # " + mark))
	return "%s:%d" % [path, index + 1]


static func _lines(path):
	return load(path).source_code.split("\n")


## Gives a runner's dump without the unstarted functions, among which are the harness's own.
static func of_dump(runner):
	var dump = runner.dump()
	var heading = dump.find(" unstarted function")
	return dump if heading < 0 else dump.left(dump.rfind("\n", heading) + 1)
