extends "res://support/coroutine_case.gd"
## Destructors that use the global runner as the game quits. A failure there is a logged error.


class Buff:
	var runner := CoroutineRunner.get_global()

	func _notification(what):
		if what != NOTIFICATION_PREDELETE:
			return
		if not is_instance_valid(runner) or runner != CoroutineRunner.get_global():
			push_error("the global runner went before the game's objects")
		elif runner.start(func(): return 42).result != 42 or runner.stop_all() != 0:
			push_error("the global runner no longer works")


class Reporter:
	var failures = 0

	func _init():
		CoroutineRunner.get_global().coroutine_failed.connect(func(_handle): failures += 1)


func test_it_outlives_the_nodes_on_either_side_of_it():
	keep_until_exit = true
	var global = CoroutineRunner.get_global()
	# The main scene entered the tree before it, and this case after it.
	for node in [get_tree().root.get_child(0), self]:
		node.set_meta(&"buff", Buff.new())
	# Only the runner holds these, and has to let go while their script still works.
	Reporter.new()
	global.set_meta(&"buff", Buff.new())
	global.start(wait_forever)
	await frames(1)
	check_eq(global.get_count(), 1)
