@tool
extends Logger
## Passes script errors of the main thread on, with the depth of the call stack.
##
## This is GDScript because workers log too, and must not enter a Rust class.

var sink: Callable


func _log_error(
	function: String,
	file: String,
	line: int,
	code: String,
	_rationale: String,
	_editor_notify: bool,
	error_type: int,
	script_backtraces: Array[ScriptBacktrace]
) -> void:
	if error_type != ERROR_TYPE_SCRIPT or function == "GDScript::reload":
		return
	if OS.get_thread_caller_id() != OS.get_main_thread_id():
		return
	var depth: int = 0
	for backtrace: ScriptBacktrace in script_backtraces:
		depth += backtrace.get_frame_count()
	sink.call(depth, "%s (%s:%d)" % [code, file, line])
