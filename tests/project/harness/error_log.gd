extends Logger
## The errors and warnings logged during the current test, from any thread.

## Bounded, so that a test that warns often can still measure memory.
const MAX_MESSAGES = 64

var _mutex = Mutex.new()
var _messages = []
var _places = []
var _aborted_functions = {}


func _log_error(function, file, line, code, rationale, _notify, error_type, _backtraces):
	_mutex.lock()
	if _messages.size() < MAX_MESSAGES:
		_messages.append(code if rationale.is_empty() else rationale)
		_places.append("%s:%d" % [file, line])
	if error_type == ERROR_TYPE_SCRIPT:
		_aborted_functions[function] = true
	_mutex.unlock()


func clear():
	_mutex.lock()
	_messages.clear()
	_places.clear()
	_aborted_functions.clear()
	_mutex.unlock()


func containing(text):
	_mutex.lock()
	var found = _messages.filter(func(message): return text in message)
	_mutex.unlock()
	return found


func places_of(text):
	_mutex.lock()
	var indices = range(_messages.size()).filter(func(index): return text in _messages[index])
	var found = indices.map(func(index): return _places[index])
	_mutex.unlock()
	return found


## A function that a script error aborts seems to its caller to have returned.
func aborted(function):
	_mutex.lock()
	var found = _aborted_functions.has(function)
	_mutex.unlock()
	return found
