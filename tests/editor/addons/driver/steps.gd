@tool
extends Node
## What a user does in the editor. With COROUTINES_PICTURES set to a folder, it saves screenshots.

## The test stage copies it here.
const ViewUser = preload("res://view_user.gd")
const PATIENCE_MSEC = 30_000

var link
var failures = []

var _user
var _snapshots = 0


func _ready():
	get_tree().node_added.connect(_keep_on_main_thread)
	for label in get_tree().root.find_children("", "RichTextLabel", true, false):
		_keep_on_main_thread(label)


func test_the_tab_is_there_with_no_plugin_enabled():
	await _until(func(): return EditorInterface.get_edited_scene_root() != null, "a scene opens")
	await _rest(2000)
	await _open_tab()
	await _until(func(): return "Run the project" in _user.summary(), "it says what to do")
	var debugger = _tab().get_parent().get_parent()
	debugger.connect(&"debug_data", _count_snapshot)


func test_the_class_reference_opens():
	_tab().custom_minimum_size.y = 0
	_tab().get_parent().current_tab = 0
	await _look_up("class_name:CoroutineHandle", "enum StopReason")
	await _look_up("class_name:CoroutineResult", "The winner's place")
	await _look_up("class_method:CoroutineRunner:wait_signal", "timeout: float = inf")
	_check("runner.wait_signal(answered, 5.0)" in _help_text(), "it has the example")
	await picture("class-reference")
	EditorInterface.set_main_screen_editor("2D")


func test_the_inspector_has_named_choices_and_ranges():
	var runner = EditorInterface.get_edited_scene_root().get_node("CoroutineRunner")
	EditorInterface.edit_node(runner)
	await _until(func(): return _field("process_callback", "OptionButton") != null, "it is shown")
	_check(_field("process_callback", "OptionButton").text == "Idle", "the enum is named")
	_check("µs" in _field("frame_budget_usec", "EditorSpinSlider").suffix, "the unit is shown")
	await picture("inspector")


func test_it_lists_the_coroutines_of_the_running_game():
	print("@test expect the length is NaN")
	await _open_tab()
	_user.press("Profile")
	await _rest(100)
	EditorInterface.play_main_scene()
	await _until(link.get_session(0).is_active, "the game connects")
	await _open_tab()
	await _until(func(): return _user.summary() == "6 coroutines and 1 unstarted", "all are listed")
	var waiting_on = _user.cell("enter_castle", "Waiting on")
	_check(waiting_on == "signal gate_opened of Village", "it waits on %s" % waiting_on)
	_check(_user.item("look_around").get_parent() == _user.item("patrol"), "a child is nested")
	await _until(_user.stands_out.bind("enter_castle"), "the long wait stands out")
	await _until(func(): return _user.names("Failures") == ["open_shop"], "the failure is listed")


func test_a_click_opens_the_line_of_the_start_or_the_failure():
	await _rest(500)
	_user.click_cell("open_shop", "Line", "Failures")
	await _until(func(): return "wait_seconds(NAN)" in _current_line(), "the failure opens")
	_user.click_cell("enter_castle", "Owner")
	await _rest(500)
	_check("wait_seconds(NAN)" in _current_line(), "another cell opens nothing")
	_user.click_cell("enter_castle", "Started at")
	await _until(func(): return "runner.start(enter_castle)" in _current_line(), "the start opens")


func test_a_click_opens_the_line_of_an_unstarted_function():
	_check("_ready (unstarted)" in _user.labels(), str(_user.labels()))
	_user.click_cell("_ready", "Waiting at")
	await _until(func(): return "await stuck.ended" in _current_line(), "its await opens")


func test_it_shows_a_hold_and_a_deadlock():
	print("@test expect Deadlock")
	link.send("open_kitchen")
	await _until(func(): return _user.cell("baker", "State") == "Deadlocked", "it is found")
	await _select("serve")
	var cause = 'held because the owner "Waiter" is disabled'
	_check(cause in _user.names("Details"), str(_user.names("Details")))
	await picture("debugger-hold")
	await _select("butcher")
	var holder = "held by baker #%s" % _user.cell("baker", "ID")
	_user.click_cell(holder, "Selected", "Details")
	await _until(func(): return _user.item("baker").is_selected(0), "the link leads there")


func test_a_click_on_a_stack_line_opens_it():
	_user.click_cell("in cook", "Selected", "Details")
	await _until(func(): return "await fetch_tools(second)" in _current_line(), "a caller opens")
	_user.click_cell("baker", "Waiting at")
	await _until(func(): return "await tool.acquire()" in _current_line(), "the wait opens")
	_user.click_cell("in fetch_tools", "Line", "Details")
	await _until(func(): return "await take(tool)" in _current_line(), "the middle opens")


func test_at_the_default_height_the_problems_among_300_enemies_are_in_sight():
	link.send("add_enemies")
	_tab().custom_minimum_size.y = 0
	await _until(
		func(): return _user.summary() == "309 coroutines and 1 unstarted", "they are counted"
	)
	await _until(func(): return "brain ×300 (roam)" in _user.labels(), "they are folded")
	await _rest(500)
	var live = _user.part("Live")
	live.scroll_to_item(_user.items()[0])
	await _rest(200)
	_check(_user.names().slice(0, 3) == ["baker", "butcher", "enter_castle"], str(_user.names()))
	_check(live.get_item_area_rect(_user.item("enter_castle")).end.y < live.size.y, "all are seen")
	_check(_user.part("Details").size.y > 100, "so are the details")
	var red = live.get_theme_color("error_color", "Editor")
	_check(_user.item("butcher").get_custom_color(0) == red, "a deadlock is red")
	for place in [["State"], ["Waiting at"], ["Line", "Details"], ["Line", "Failures"]]:
		var cut = _user.callv(&"cut_short", place)
		_check(cut == [], "%s are shown whole" % [cut])
	await picture("debugger")


func test_a_click_on_an_owner_selects_it_in_the_remote_tree():
	var base = EditorInterface.get_base_control()
	var remote = base.find_children("", "EditorDebuggerTree", true, false)[0]
	_user.click_cell("butcher", "Owner")
	await _rest(500)
	# Godot fills that tree only while it is shown.
	var buttons = base.find_children("", "Button", true, false)
	buttons.filter(func(it): return it.text == "Remote")[0].pressed.emit()
	var is_kitchen = func():
		return remote.get_selected() and remote.get_selected().get_text(0) == "Kitchen"
	await _until(is_kitchen, "it is selected")
	var edited = EditorInterface.get_inspector().get_edited_object()
	_check(edited.get_class() == "EditorDebuggerRemoteObjects", "the inspector shows it")
	await picture("debugger-owner")
	await _open_tab()
	link.send("remove_enemies")
	link.send("close_kitchen")
	await _until(func(): return _user.summary().begins_with("6 "), "the kitchen is gone")


func test_a_warning_opens_its_line():
	var debugger = _tab().get_parent().get_parent()
	var rows = []
	for tree in debugger.find_children("", "Tree", true, false):
		if tree.get_root() and tree.columns == 2:
			rows.append_array(tree.get_root().get_children())
	EditorInterface.edit_script(load("res://game/guard.gd"), 1)
	await _until(func(): return "extends" in _current_line(), "another script is open")
	for row in rows.filter(func(it): return "Deadlock" in it.get_text(1)):
		row.select(0)
	await _until(func(): return "await tool.acquire()" in _current_line(), "the wait opens")


func test_a_monitor_in_the_game_opens_lines_too():
	link.send("activate_first_row")
	await _until(func(): return "runner.start(enter_castle)" in _current_line(), "the start opens")


func test_pause_and_resume():
	_user.click_cell("day_and_night")
	for step in [["Pause", "Paused"], ["Resume", "Running"]]:
		await _rest(100)
		_user.press(step[0])
		await _until(func(): return _user.cell("day_and_night", "State") == step[1], step[0])


func test_stop_stops_one():
	_user.click_cell("enter_castle")
	await _rest(100)
	_check(link.received == [], "it has not ended yet")
	_user.press("Stop")
	await _until(func(): return link.received == ["stopped"], "it ends in the game")
	await _until(func(): return _user.summary() == "5 coroutines", "the others go on")


func test_a_hidden_tab_causes_no_traffic():
	_check(_snapshots > 0, "snapshots are counted")
	_tab().get_parent().current_tab = 0
	await _rest(1000)
	var before = _snapshots
	await _rest(1500)
	_check(_snapshots == before, "%d snapshots came" % (_snapshots - before))
	await _open_tab()


func test_it_answers_at_a_breakpoint():
	link.send("break")
	await _until(link.get_session(0).is_breaked, "the game breaks")
	await _rest(500)
	await _open_tab()
	await _until(func(): return "just_started" in _user.names(), "the list is fresh")
	link.get_session(0).send_message("continue")
	await _until(func(): return not link.get_session(0).is_breaked(), "the game goes on")


func test_it_survives_a_reload_of_the_extension():
	var extension = GDExtensionManager.get_loaded_extensions()[0]
	var status = GDExtensionManager.reload_extension(extension)
	_check(status == GDExtensionManager.LOAD_STATUS_OK, "it is reloaded")
	await _rest(1000)
	await _open_tab()
	await _until(func(): return _user.summary() == "6 coroutines", "the new tab finds the game")
	var monitor = EditorInterface.get_edited_scene_root().get_node("CoroutineMonitor")
	_check(monitor.get_child_count(true) == 1, "the scene's monitor has one view")
	await _look_up("class_name:CoroutineMonitor", "A hidden monitor costs nothing")


func test_a_hundred_thousand_can_be_searched():
	_user.press("Profile")
	await _rest(500)
	link.send("crowd")
	await _until(func(): return _user.summary().begins_with("100006 "), "all are counted")
	_user.filter("day_and")
	await _until(func(): return _user.names() == ["day_and_night"], "the game filters them")


func test_failures_stay_after_the_game_has_quit():
	link.send("quit")
	await _until(func(): return "Run the project" in _user.summary(), "the tab notices")
	_check(_user.names() == [], "no coroutine is listed")
	_check(_user.names("Failures") == ["open_shop"], "the failure is")
	await _until(func(): return not EditorInterface.is_playing_scene(), "the game ends")


func _select(coroutine_name):
	_user.click_cell(coroutine_name)
	var is_shown = func(): return "".join(_user.names("Details")).begins_with(coroutine_name)
	await _until(is_shown, "%s is selected" % coroutine_name)
	await _rest(300)


func _tab():
	var tabs = EditorInterface.get_base_control().find_children("Coroutines", "", true, false)
	return tabs.filter(func(tab): return tab.get_parent() is TabContainer).front()


func _open_tab():
	var node = _tab()
	while node is Control:
		if node.get_parent() is TabContainer:
			node.show()
		node = node.get_parent()
	_tab().custom_minimum_size.y = 560
	_user = ViewUser.new(_tab())
	await _until(_tab().is_visible_in_tree, "the tab opens")
	await _rest(300)


func _field(property, type):
	for row in EditorInterface.get_inspector().find_children("", "EditorProperty", true, false):
		if row.get_edited_property() == property:
			return row.find_children("", type, true, false).front()
	return null


func _current_line():
	var editor = EditorInterface.get_script_editor().get_current_editor()
	if editor == null or not editor.is_visible_in_tree():
		return ""
	var code = editor.get_base_editor()
	return code.get_line(code.get_caret_line())


func _look_up(topic, expected):
	EditorInterface.get_script_editor().goto_help(topic)
	await _until(func(): return expected in _help_text(), "%s says %s" % [topic, expected])


## A threaded label shows, moves and scrolls its scroll bar from a worker, with no lock against the
## main thread, which can crash the editor. Waiting for each page would only make that rarer.
func _keep_on_main_thread(node):
	if node is RichTextLabel:
		node.threaded = false


func _help_text():
	var labels = EditorInterface.get_script_editor().find_children("", "RichTextLabel", true, false)
	var shown = labels.filter(func(label): return label.is_visible_in_tree())
	_check(not shown.any(func(label): return label.threaded), "no worker lays the page out")
	var text = "".join(shown.map(func(label): return label.get_parsed_text()))
	return text.replace("\u00a0", " ")


func _count_snapshot(message, _data):
	_snapshots += int(message.begins_with("coroutines:"))


func _check(condition, what):
	if not condition:
		failures.append("not so: " + what)


func _until(condition, what):
	var deadline = Time.get_ticks_msec() + PATIENCE_MSEC
	while not condition.call() and Time.get_ticks_msec() < deadline and not failures:
		await _rest(1)
	_check(condition.call(), what)


## Under `--fixed-fps` the editor never sleeps by itself.
func _rest(msec):
	var end = Time.get_ticks_msec() + msec
	while Time.get_ticks_msec() < end:
		OS.delay_msec(10)
		await get_tree().process_frame


func picture(file):
	var folder = OS.get_environment("COROUTINES_PICTURES")
	# Only the addon has icons.
	if folder and DirAccess.dir_exists_absolute("res://addons/coroutines"):
		await _rest(1500)
		get_viewport().get_texture().get_image().save_png(folder.path_join(file + ".png"))
