extends RefCounted
## Reads the XML of the class reference, which the test stage copies to `res://doc_classes`.

const FOLDER = "res://doc_classes"


static func class_names():
	return Array(DirAccess.get_files_at(FOLDER)).map(func(file): return file.get_basename())


## The root element. Each is `{tag, attributes, children, text}`.
static func read(type):
	var parser = XMLParser.new()
	parser.open("%s/%s.xml" % [FOLDER, type])
	var open = [{"children": [], "text": ""}]
	while parser.read() == OK:
		match parser.get_node_type():
			XMLParser.NODE_ELEMENT:
				var element = _element(parser)
				open.back().children.append(element)
				if not parser.is_empty():
					open.append(element)
			XMLParser.NODE_ELEMENT_END:
				open.pop_back()
			XMLParser.NODE_TEXT:
				open.back().text += parser.get_node_data()
	return open[0].children[0]


## The elements with this tag, at any depth.
static func find(element, tag):
	var found = []
	for child in element.children:
		found += [child] if child.tag == tag else find(child, tag)
	return found


## Each description of a class, by its member's name; the class's own are under "class".
static func descriptions(type):
	var root = read(type)
	var own = root.children.filter(func(child): return child.tag.ends_with("description"))
	var texts = {"class": "\n".join(own.map(func(child): return child.text))}
	for element in find(root, "method") + find(root, "signal"):
		texts[element.attributes.name] = find(element, "description")[0].text
	for element in find(root, "member") + find(root, "constant"):
		texts[element.attributes.name] = element.text
	return texts


static func examples_in(description):
	var found = RegEx.create_from_string(r"(?s)\[codeblock\]\n(.*?)\s*\[/codeblock\]")
	return found.search_all(description).map(func(block): return block.get_string(1).dedent())


static func _element(parser):
	var attributes = {}
	for index in parser.get_attribute_count():
		attributes[parser.get_attribute_name(index)] = parser.get_attribute_value(index)
	return {"tag": parser.get_node_name(), "attributes": attributes, "children": [], "text": ""}
