@tool
extends EditorDebuggerPlugin
## The test's own line to the game.

var received = []


func _has_capture(capture):
	return capture == "driver"


func _capture(message, _data, _session_id):
	received.append(message.trim_prefix("driver:"))
	return true


func send(message):
	get_session(0).send_message("driver:" + message)
