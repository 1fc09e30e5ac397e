extends "res://support/coroutine_case.gd"
## Quits while workers run methods and lambdas of nodes. A node that goes before its work is done
## logs an error, if the game does not crash.

const Builder = preload("res://support/builder.gd")

const WORK_MSEC = 500
const NEEDS_THREADS = true


func test_quitting_waits_for_the_work():
	keep_until_exit = true
	var builders = [add(Builder.new()), add(Builder.new()), add(Builder.new())]
	var works = builders.map(func(builder): return builder.generate.bind(WORK_MSEC))
	var global = CoroutineRunner.get_global()
	var handles = [
		runner.start(builders[0].build.bind(runner, works[0])),
		global.start(builders[1].build.bind(global, builders[1].as_lambda())),
	]
	builders[2].build(global, works[2])
	builders[0].job.begun.wait()
	for handle in handles:
		check_eq(handle.state, CoroutineHandle.STATE_RUNNING)
