extends Logger
## The errors and warnings logged during the current test, from any thread.

## Bounded, so that a test that warns often can still measure memory.
const MAX_MESSAGES = 64

var _mutex = Mutex.new()
var _messages = []
var _aborted_functions = {}


func _log_error(function, _file, _line, code, rationale, _notify, error_type, _backtraces):
	_mutex.lock()
	if _messages.size() < MAX_MESSAGES:
		_messages.append(code if rationale.is_empty() else rationale)
	if error_type == ERROR_TYPE_SCRIPT:
		_aborted_functions[function] = true
	_mutex.unlock()


func clear():
	_mutex.lock()
	_messages.clear()
	_aborted_functions.clear()
	_mutex.unlock()


func containing(text):
	_mutex.lock()
	var found = _messages.filter(func(message): return text in message)
	_mutex.unlock()
	return found


## A function that a script error aborts seems to its caller to have returned.
func aborted(function):
	_mutex.lock()
	var found = _aborted_functions.has(function)
	_mutex.unlock()
	return found
