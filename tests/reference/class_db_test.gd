extends "res://harness/case.gd"
## The class reference says what the library registers: nothing missing, and nothing stale.

const ClassFiles = preload("class_files.gd")

## Declared as Object, so that a freed argument gets our error and not the engine's.
const REAL_CLASSES = {"camera": "Node", "player": "Node", "node": "Node"}


func test_every_class_that_scripts_can_name_has_a_file():
	var ours = Array(ClassDB.get_class_list()).filter(func(it): return it.begins_with("Coroutine"))
	var exposed = ours.filter(_is_exposed)
	_check_same(ClassFiles.class_names(), exposed)
	for type in exposed:
		var attributes = ClassFiles.read(type).attributes
		check_eq([attributes.name, attributes.inherits], [type, ClassDB.get_parent_class(type)])


func test_methods():
	for type in ClassFiles.class_names():
		var accessors = []
		for property in ClassDB.class_get_property_list(type, true):
			accessors.append(ClassDB.class_get_property_getter(type, property.name))
			accessors.append(ClassDB.class_get_property_setter(type, property.name))
		var registered = []
		for method in ClassDB.class_get_method_list(type, true):
			var qualifiers = "static" if method.flags & METHOD_FLAG_STATIC else ""
			# Those with an underscore serve the addon's C# files, and the editor's help leaves them out.
			if not method.name in accessors and not method.name.begins_with("_"):
				registered.append([qualifiers, _type(method.return), _signature(method)])
		var documented = []
		for method in _elements(type, "method"):
			var returns = _documented_type(ClassFiles.find(method, "return")[0])
			var qualifiers = method.attributes.get("qualifiers", "")
			documented.append([qualifiers, returns, _documented_signature(method)])
		_check_same(documented, registered)


func test_properties():
	for type in ClassFiles.class_names():
		var registered = []
		for property in ClassDB.class_get_property_list(type, true):
			var setter = ClassDB.class_get_property_setter(type, property.name)
			var getter = ClassDB.class_get_property_getter(type, property.name)
			var default = ClassDB.class_get_property_default_value(type, property.name)
			var shown = "" if default == null else str(default)
			registered.append([property.name, _type(property), str(setter), str(getter), shown])
		var documented = []
		for member in _elements(type, "member"):
			var it = member.attributes
			var default = it.get("default", "")
			documented.append([it.name, _documented_type(member), it.setter, it.getter, default])
		_check_same(documented, registered)


func test_signals():
	for type in ClassFiles.class_names():
		var registered = ClassDB.class_get_signal_list(type, true).map(_signature)
		_check_same(_elements(type, "signal").map(_documented_signature), registered)


func test_constants():
	for type in ClassFiles.class_names():
		var registered = []
		for constant in ClassDB.class_get_integer_constant_list(type, true):
			var value = ClassDB.class_get_integer_constant(type, constant)
			var group = ClassDB.class_get_integer_constant_enum(type, constant)
			registered.append({"name": constant, "value": str(value), "enum": str(group)})
		_check_same(_elements(type, "constant").map(func(it): return it.attributes), registered)


func test_everything_is_described_and_every_link_leads_somewhere():
	var links = RegEx.create_from_string(
		r"\[(?:(method|member|signal|constant|enum) )?(?:([A-Z]\w+)\.)?([A-Z]\w+|(?<=[ .])\w+)\]"
	)
	for type in ClassFiles.class_names():
		var descriptions = ClassFiles.descriptions(type)
		for member in descriptions:
			check(descriptions[member].strip_edges() != "", "%s.%s" % [type, member])
			for link in links.search_all(descriptions[member]):
				var on = link.get_string(2) if link.get_string(2) else type
				check(_exists(link.get_string(1), on, link.get_string(3)), link.get_string())


func test_get_info_names_each_key():
	var description = ClassFiles.descriptions("CoroutineHandle").get_info
	var keys = RegEx.create_from_string(r"- \[code\](\w+)").search_all(description)
	var documented = keys.map(func(key): return key.get_string(1))
	documented += _elements("CoroutineHandle", "member").map(func(it): return it.attributes.name)
	_check_same(documented, runner.start(now).get_info().keys())


func test_every_wait_has_an_example():
	var descriptions = ClassFiles.descriptions("CoroutineRunner")
	for method in ClassDB.class_get_method_list("CoroutineRunner", true):
		if _type(method.return) == "Variant":
			check_contains(ClassFiles.examples_in(descriptions[method.name]), method.name)


## ClassDB does not tell, but the parser refuses an internal class.
func _is_exposed(type):
	var script = GDScript.new()
	script.source_code = "var it: %s\n" % type
	Engine.print_error_messages = false
	var compiles = script.reload() == OK
	Engine.print_error_messages = true
	return compiles


func _exists(kind, type, target):
	var named = func(it): return it.name == target
	match kind:
		"method":
			return ClassDB.class_get_method_list(type).any(named)
		"member":
			return ClassDB.class_get_property_list(type).any(named)
		"signal":
			return ClassDB.class_has_signal(type, target)
		"constant":
			return ClassDB.class_has_integer_constant(type, target)
		"enum":
			return ClassDB.class_has_enum(type, target)
	return ClassDB.class_exists(target) or target in range(TYPE_MAX).map(type_string)


func _elements(type, tag):
	return ClassFiles.find(ClassFiles.read(type), tag)


func _check_same(documented, registered):
	check_eq(registered.filter(func(it): return not it in documented), [], "missing")
	check_eq(documented.filter(func(it): return not it in registered), [], "stale")
	check_eq(documented.size(), registered.size(), "entries")


func _signature(method):
	var parts = [str(method.name)]
	var required = method.args.size() - method.default_args.size()
	for index in method.args.size():
		var argument = method.args[index]
		var type = _type(argument)
		type = REAL_CLASSES.get(argument.name, type) if type == "Object" else type
		var default = var_to_str(method.default_args[index - required]) if index >= required else ""
		parts.append("%d %s: %s = %s" % [index, argument.name, type, default])
	return parts


func _documented_signature(element):
	var parts = [element.attributes.name]
	for param in ClassFiles.find(element, "param"):
		var it = param.attributes
		var type = _documented_type(param)
		parts.append("%s %s: %s = %s" % [it.index, it.name, type, it.get("default", "")])
	return parts


func _type(info):
	if info.class_name:
		return str(info.class_name)
	if info.type == TYPE_NIL:
		return "Variant" if info.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	if info.hint == PROPERTY_HINT_ARRAY_TYPE:
		return info.hint_string + "[]"
	return type_string(info.type)


func _documented_type(element):
	return element.attributes.get("enum", element.attributes.type)
