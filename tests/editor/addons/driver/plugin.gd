@tool
extends EditorPlugin
## Runs the steps in order, prints the lines that the harness prints, and closes the editor.

const GameLink = preload("game_link.gd")
const Steps = preload("steps.gd")

var _link = GameLink.new()


func _enter_tree():
	add_debugger_plugin(_link)
	_run.call_deferred()


func _exit_tree():
	remove_debugger_plugin(_link)


func _run():
	var steps = Steps.new()
	steps.link = _link
	add_child(steps)
	var count = 0
	for method in steps.get_script().get_script_method_list():
		if method.name.begins_with("test_"):
			var test_name = "editor/" + method.name.trim_prefix("test_")
			print("@test begin %s" % test_name)
			steps.failures = []
			await steps.call(method.name)
			count += 1
			if steps.failures:
				print("@test fail %s: %s" % [test_name, "; ".join(steps.failures)])
				await steps.picture("failure")
				# Each step builds on those before it.
				break
			print("@test pass %s" % test_name)
	print("@test done %d" % count)
	EditorInterface.stop_playing_scene()
	# Closing frees this plugin, so it must not be on the call stack.
	get_parent().notification.call_deferred(NOTIFICATION_WM_CLOSE_REQUEST)
