extends RefCounted
## Makes scripts while the game runs.


static func compile(source):
	var script = GDScript.new()
	script.source_code = source
	script.reload()
	return script
