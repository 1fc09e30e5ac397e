extends Node
## One run of a generated program: its signals and its trace.

signal bare
signal single(value)
signal pair(first, second)
## Named like the signal of the engine's function states.
signal completed(value)
## These stand in for the frame signals, which go on in a pause.
signal processed
signal physics_processed

const Task = preload("res://solo/equivalence/task.gd")

const SIGNALS = [&"bare", &"single", &"pair", &"completed"]
const FRAME_SIGNALS = [&"process_frame", &"physics_frame"]
## Keeps a run short, and its nesting below the depth at which resumptions are queued.
const MAX_TASKS = 40


## Stands for one emission of a frame signal, and resumes its awaiters together.
class Relay:
	signal fired

	func fire(_keep_alive):
		fired.emit()


## Null in the run without a runner.
var runner
var has_pauses
var trace = []
## Functions that have not returned, and listeners of frame signals that have not been called.
var pending = 0
var tasks = 0

var _first_frame = Engine.get_process_frames()
var _emissions = 0
var _relays = {}


func _init(host, with_pauses):
	runner = host
	has_pauses = with_pauses


func _process(_delta):
	processed.emit()


func _physics_process(_delta):
	physics_processed.emit()


func _ready():
	for signal_name in FRAME_SIGNALS:
		get_tree().connect(signal_name, _close_relay.bind(signal_name))


func frame():
	return Engine.get_process_frames() - _first_frame


func plain_task():
	return new_task(false)


func new_task(is_coroutine):
	tasks += 1
	return Task.new(self, tasks, is_coroutine)


func is_full():
	return tasks >= MAX_TASKS


func note(entry):
	trace.append("%d%s %s" % [frame(), "p" if Engine.is_in_physics_frame() else "", entry])


## Emits the signals in turn, so that every program ends.
func beat():
	emit(SIGNALS[frame() % SIGNALS.size()])
	emit(SIGNALS[frame() % 3])


func emit(signal_name):
	_emissions += 1
	var number = _emissions
	match signal_name:
		&"bare":
			bare.emit()
		&"pair":
			pair.emit(number, "second")
		_:
			emit_signal(signal_name, number)
	note("emitted %d" % number)


## The next emission of a frame signal, heard at the place of the first that asked for it.
func relayed(signal_name):
	if not _relays.has(signal_name):
		var relay = Relay.new()
		_relays[signal_name] = relay
		get_tree().connect(signal_name, relay.fire.bind(relay), CONNECT_ONE_SHOT)
	return _relays[signal_name].fired


func listen(signal_name, label, flags):
	connect(signal_name, func(first = null, _second = null): note([label, first]), flags)


func listen_to_frame(signal_name, label):
	pending += 1
	var listener = func():
		pending -= 1
		note(label)
	get_tree().connect(signal_name, listener, CONNECT_ONE_SHOT)


## Runs before the program's listeners: whoever awaits from here on waits for the next emission.
func _close_relay(signal_name):
	_relays.erase(signal_name)
