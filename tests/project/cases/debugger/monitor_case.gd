extends "res://support/coroutine_case.gd"
## Opens a CoroutineMonitor. It refreshes on the wall clock, and as soon as it is shown.

const ViewUser = preload("view_user.gd")

var monitor
var user


func _start(coroutine_name):
	return start_with(wait_forever, {"name": coroutine_name})


func _family():
	runner.start_child(wait_forever).name = &"child"
	await never


## In an engine that was built without a text server, rows have next to no height.
func _skip_without_fonts():
	var has_none = ThemeDB.fallback_font.get_height() == 0.0
	if has_none:
		skip("needs fonts")
	return has_none


func _allow_container_errors():
	if not OS.is_debug_build():
		# Debian's release template logs these for any Container's child, without the addon too.
		allow_errors("Signal: 'size_flags_changed', callable: ''")
		allow_errors("Signal: 'visibility_changed', callable: ''")


func _open(watched = runner):
	_allow_container_errors()
	monitor = CoroutineMonitor.new()
	monitor.runner = watched
	monitor.size = Vector2(1100, 600)
	# A headless window is too small to click in.
	var screen = add(SubViewport.new())
	screen.size = monitor.size
	screen.notify_mouse_entered()
	screen.add_child(monitor)
	user = ViewUser.new(monitor)
	await frames(2)


func _refresh():
	monitor.hide()
	monitor.show()
	await frames(2)


func _filter(text):
	user.filter(text)
	await frames(1)
	await _refresh()


func _press(button):
	user.press(button)
	await frames(1)
