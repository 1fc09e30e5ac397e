@tool
extends RefCounted
## Reads and works the controls of a monitor, or of the editor's tab, as a user would.

var _view


func _init(view):
	_view = view


func part(part_name):
	return _view.find_child(part_name, true, false)


func summary():
	return part("Summary").text


## From top to bottom.
func items(list = "Live"):
	var found = []
	var item = part(list).get_root().get_first_child()
	while item:
		found.append(item)
		item = item.get_next_in_tree()
	return found


func names(list = "Live"):
	return items(list).map(func(item): return item.get_text(0))


## The names, with the count and the function that stand beside them.
func labels():
	return items().map(func(it): return (it.get_text(0) + " " + it.get_suffix(0)).strip_edges())


func item(coroutine_name, list = "Live"):
	var index = names(list).find(coroutine_name)
	return items(list)[index] if index >= 0 else null


## Null if there is no such row.
func cell(coroutine_name, title, list = "Live"):
	var row = item(coroutine_name, list)
	return row.get_text(column(title, list)) if row else null


func column(title, list = "Live"):
	var titles = range(part(list).columns).map(part(list).get_column_title)
	return titles.find_custom(func(shown): return shown.begins_with(title))


## Gives the texts of a column that its width or the edge of its list cuts short.
func cut_short(title, list = "Live"):
	var tree = part(list)
	var index = column(title, list)
	var size = tree.get_theme_font_size(&"font_size")
	var cut = []
	for row in items(list):
		var text = row.get_text(index)
		var width = tree.get_theme_font(&"font").get_string_size(text, 0, -1, size).x
		width += tree.get_theme_constant(&"inner_item_margin_left")
		width += tree.get_theme_constant(&"inner_item_margin_right")
		var area = tree.get_item_area_rect(row, index)
		if width > area.size.x or area.position.x + width > tree.size.x:
			cut.append(text)
	return cut


func stands_out(coroutine_name):
	return item(coroutine_name).get_custom_color(0) != Color()


func filter(text):
	part("Filter").text = text
	part("Filter").text_changed.emit(text)


func sort_by(title):
	part("Live").column_title_clicked.emit(column(title), MOUSE_BUTTON_LEFT)


func press(button):
	_click(part(button).get_global_rect().get_center())


func click_cell(coroutine_name, title = "ID", list = "Live"):
	var tree = part(list)
	var area = tree.get_item_area_rect(item(coroutine_name, list), column(title, list))
	_click(tree.global_position + area.get_center())


func _click(at):
	var motion = InputEventMouseMotion.new()
	motion.position = at
	_view.get_viewport().push_input(motion, true)
	for pressed in [true, false]:
		var event = InputEventMouseButton.new()
		event.button_index = MOUSE_BUTTON_LEFT
		event.position = at
		event.pressed = pressed
		_view.get_viewport().push_input(event, true)
