extends Logger
## The errors and warnings logged during the current test, from any thread.

var _mutex = Mutex.new()
var _entries = []


func _log_error(function, _file, _line, code, rationale, _notify, error_type, _backtraces):
	var text = code if rationale.is_empty() else rationale
	_mutex.lock()
	_entries.append({"function": function, "text": text, "type": error_type})
	_mutex.unlock()


func clear():
	_mutex.lock()
	_entries.clear()
	_mutex.unlock()


func containing(text):
	var texts = _snapshot().map(func(entry): return entry.text)
	return texts.filter(func(logged): return text in logged)


## A function that a script error aborts seems to its caller to have returned.
func aborted(function):
	for entry in _snapshot():
		if entry.type == ERROR_TYPE_SCRIPT and entry.function == function:
			return true
	return false


func _snapshot():
	_mutex.lock()
	var entries = _entries.duplicate()
	_mutex.unlock()
	return entries
