extends Node
## Runs the tests one after another and prints the lines that `cargo xtask test` reads:
##
##     @test begin NAME
##     @test expect TEXT    exactly one error or warning of this test contains TEXT
##     @test allow TEXT     any number of them may
##     @test pass NAME  |  @test fail NAME: why  |  @test skip NAME: why
##     @test done COUNT
##
## Options, after `--`: `--filter=TEXT`, `--cases=res://folder`, `--solo=NAME`.

signal ticked

const Discovery = preload("res://harness/discovery.gd")
const ErrorLog = preload("res://harness/error_log.gd")
const Options = preload("res://harness/options.gd")

## Above that of any node in a test, so that tests see each frame's work already done.
const LAST_PRIORITY = 1_000_000

var _errors = ErrorLog.new()
var _failed = false


## The addon probes the engine after this, and before the first frame.
func _init():
	var solo = Options.text("solo")
	if solo.begins_with("without_"):
		Engine.set_meta(&"_coroutines_probe_lacks", solo.trim_prefix("without_"))


func _ready():
	process_mode = Node.PROCESS_MODE_ALWAYS
	process_priority = LAST_PRIORITY
	OS.add_logger(_errors)
	_run_all()


func _process(_delta):
	ticked.emit()


func _exit_tree():
	OS.remove_logger(_errors)


func _run_all():
	await ticked
	# A test may change scene, which frees the current one.
	get_tree().current_scene = null
	var tests = _selected_tests()
	for test in tests:
		await ticked
		await _run(test)
	if tests.is_empty():
		# On the web, the first frame comes before the audio has started, and a quit in it crashes.
		await ticked
	print("@test done %d" % tests.size())
	get_tree().quit(1 if _failed else 0)


func _selected_tests():
	var solo = Options.text("solo")
	var filter = Options.text("filter")
	var tests = (
		Discovery.in_solo_scene(solo)
		if solo
		else Discovery.in_folder(Options.text("cases", "res://cases"))
	)
	return tests.filter(func(test): return filter.is_empty() or filter in test.name)


func _run(test):
	print("@test begin %s" % test.name)
	if test.has("problem"):
		_report(test.name, [test.problem], "")
		return

	_errors.clear()
	var case = test.make.call()
	get_tree().root.add_child(case)
	case.begin(test.method, _errors)
	while not case.finished and case.now() < case.frame_limit:
		await ticked
		case.ticked.emit()

	var failures = case.failures
	var skipped = case.skipped
	if not case.finished:
		failures.append("still waiting after %d frames" % case.frame_limit)
	elif _errors.aborted(test.method):
		failures.append("aborted by a script error")
	elif case.checks == 0 and skipped.is_empty():
		failures.append("asserts nothing")
	if not case.keep_until_exit:
		await _clean_up(case)
	_report(test.name, failures, skipped)


func _clean_up(case):
	# The test may have ended inside a call on one of its own nodes, which cannot be freed yet.
	await ticked
	case.free()
	get_tree().unload_current_scene()
	get_tree().paused = false
	Engine.time_scale = 1.0
	# Whatever the teardown logs a frame late still belongs to this test.
	await ticked


func _report(test_name, failures, skipped):
	if not failures.is_empty():
		_failed = true
		var why = "; ".join(failures.slice(0, 5)).replace("\n", " ")
		print("@test fail %s: %s" % [test_name, why])
	elif not skipped.is_empty():
		print("@test skip %s: %s" % [test_name, skipped])
	else:
		print("@test pass %s" % test_name)
