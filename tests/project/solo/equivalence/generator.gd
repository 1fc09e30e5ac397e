extends RefCounted
## Writes the source of a random program, whose class `Program` has a method `main(task)`.
##
## A function calls only those with a higher number, so every program ends. The last are static.

const Stage = preload("res://solo/equivalence/stage.gd")

const FUNCTIONS = 7
const FIRST_STATIC = 5
const MAX_NESTING = 2
const RESULTS = ["null", "7", '"text"', "[1, 2]", "[]", "Vector2.ONE"]
const WEIGHTS = {
	&"_await_signal": 20,
	&"_await_frame": 14,
	&"_await_timer": 6,
	&"_await_tween": 6,
	&"_await_animation": 4,
	&"_await_value": 2,
	&"_await_call": 14,
	&"_await_lambda": 6,
	&"_await_mapped": 4,
	&"_start": 6,
	&"_call_plainly": 5,
	&"_emit": 10,
	&"_listen": 5,
	&"_listen_to_frame": 4,
	&"_loop": 4,
}

var _random = RandomNumberGenerator.new()
var _statements = WEIGHTS.keys()
var _weights = PackedFloat32Array(WEIGHTS.values())
var _lines = PackedStringArray()
var _indent = 0
var _names = 0
## The number of the function that is being written.
var _function = -1
var _nesting = 0
## The name of the task in the function or lambda that is being written.
var _task = "task"


func _init(program_seed):
	_random.seed = program_seed


func program():
	_open("class Base extends Node:")
	_line("var visits = 0")
	for number in FUNCTIONS:
		_write_function(number, false)
	_indent -= 1
	_open("class Program extends Base:")
	for number in FIRST_STATIC:
		if _chance(0.35):
			_write_function(number, true)
	_write_main()
	return "\n".join(_lines) + "\n"


func _write_main():
	_function = -1
	_open("func main(task):")
	for index in _random.randi_range(3, 6):
		call(_pick([&"_start", &"_start", &"_call_plainly", &"_listen", &"_listen_to_frame"]))
	_line("task.start(f0)")


func _write_function(number, overrides):
	_function = number
	_open("%sfunc f%d(task):" % ["static " if number >= FIRST_STATIC else "", number])
	_write_body(("override%d" if overrides else "f%d") % number, overrides)


func _write_body(label, calls_super):
	_line('%s.enter("%s")' % [_task, label])
	var locals = []
	var count = _random.randi_range(1, 3 if calls_super or _nesting > 0 else 5)
	var super_at = _random.randi_range(0, count - 1) if calls_super else -1
	for index in count:
		if _chance(0.3):
			locals.append(_name("local"))
			_line('var %s = %s.local("%s")' % [locals[-1], _task, locals[-1]])
		if index == super_at:
			_await(_pick(["super(task)", "super.f%d(task)" % _function]))
		else:
			_write_statement()
	_line('%s.leave("%s")' % [_task, label])
	for local in locals:
		_line("if %s.drops_locals_early: %s = null" % [_task, local])
	_line("return %s" % _pick(RESULTS))
	_indent -= 1


func _write_statement():
	call(_statements[_random.rand_weighted(_weights)])


func _await_signal():
	_await("%s.stage.%s" % [_task, _pick(Stage.SIGNALS)])


func _await_frame():
	var signal_name = &"process_frame" if _chance(0.7) else &"physics_frame"
	_await('%s.frame_signal(&"%s")' % [_task, signal_name])


func _await_timer():
	_await("%s.timer(%s, %s).timeout" % [_task, _seconds(), _chance(0.2)])


func _await_tween():
	var tween = '%s.tween(%s, "%s")' % [_task, _seconds(), _name("callback")]
	_await(tween + _pick([".finished", ".finished", ".tween_interval(0.01).finished"]))


func _await_animation():
	_await("%s.animation(%s, %s)" % [_task, _pick([11.0, 40.0]), _chance(0.5)])


func _await_value():
	_await(_pick(RESULTS))


func _await_call():
	var callee = _callee()
	if callee.is_empty():
		_await_signal()
	else:
		_await(_pick(["%s(%s)", "%s(%s)", "%s.call(%s)"]) % [callee, _task])


func _await_lambda():
	if _nesting < MAX_NESTING:
		_await("%s.call(%s)" % [_write_lambda(), _task])
	else:
		_await_signal()


func _await_mapped():
	var callee = _callee()
	if callee.is_empty():
		_await_signal()
		return
	var states = _name("states")
	var count = _random.randi_range(1, 3)
	var awaited = _random.randi_range(0, count - 1)
	_open("if not %s.stage.is_full():" % _task)
	_line("var %s_tasks = %s.fork(%d, %d)" % [states, _task, count, awaited])
	_line("var %s = %s_tasks.map(%s)" % [states, states, callee])
	# A later one may have brought it to its end, and the state of an ended call never completes.
	_open("if %s_tasks[%d].depth > 0:" % [states, awaited])
	_await("%s[%d]" % [states, awaited])
	_indent -= 2


func _start():
	_launch("start")


func _call_plainly():
	_launch("call_plainly")


func _launch(method):
	var callee = _write_lambda() if _nesting < MAX_NESTING and _chance(0.25) else _callee()
	if callee.is_empty():
		_emit()
	else:
		_line("%s.%s(%s)" % [_task, method, callee])


func _emit():
	_line('%s.stage.emit(&"%s")' % [_task, _pick(Stage.SIGNALS)])


func _listen():
	var flags = "CONNECT_ONE_SHOT" if _chance(0.8) else "0"
	var parts = [_task, _pick(Stage.SIGNALS), _name("listener"), flags]
	_line('%s.stage.listen(&"%s", "%s", %s)' % parts)


func _listen_to_frame():
	var parts = [_task, _pick(Stage.FRAME_SIGNALS), _name("listener")]
	_line('%s.stage.listen_to_frame(&"%s", "%s")' % parts)


func _loop():
	if _nesting == MAX_NESTING:
		_await_frame()
		return
	_open("for %s in %d:" % [_name("turn"), _random.randi_range(2, 3)])
	_nesting += 1
	for index in _random.randi_range(1, 2):
		_write_statement()
	_nesting -= 1
	_indent -= 1


## Returns the name of the variable that holds it.
func _write_lambda():
	var lambda = _name("lambda")
	var outer_task = _task
	_task = _name("task")
	_nesting += 1
	_open("var %s = func(%s):" % [lambda, _task])
	if _function < FIRST_STATIC and _chance(0.5):
		_line("visits += 1")
		_line('%s.note("visits", visits)' % _task)
	_write_body(lambda, false)
	_nesting -= 1
	_task = outer_task
	return lambda


## Empty in the last function.
func _callee():
	if _function == FUNCTIONS - 1:
		return ""
	return "f%d" % _random.randi_range(_function + 1, FUNCTIONS - 1)


func _await(expression):
	_line('%s.note("%s", await %s)' % [_task, _name("await"), expression])


func _seconds():
	return _pick(["0.0", "0.01", "0.025", "0.04"])


func _name(stem):
	_names += 1
	return "%s_%d" % [stem, _names]


func _open(text):
	_line(text)
	_indent += 1


func _line(text):
	_lines.append("\t".repeat(_indent) + text)


func _pick(choices):
	return choices[_random.randi_range(0, choices.size() - 1)]


func _chance(probability):
	return _random.randf() < probability
