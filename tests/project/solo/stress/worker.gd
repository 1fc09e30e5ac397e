extends Node
## An owner in the stress run, and the body of its coroutines.
##
## Before 4.7 the engine leaks the locals of abandoned functions, which the library can prevent for
## only so many per owner. So a worker is worn out after a few, and the run measures only the
## library's own memory. `engine_leak.gd` measures the rest.

const MAX_LIVES = 16

## How many of its functions are on the call stack. The engine cannot free it under one.
var busy = 0
var dying = false
var lives = 0


func _notification(what):
	if what == NOTIFICATION_PREDELETE:
		dying = true


func live(operations, runner_id):
	lives += 1
	if lives == MAX_LIVES:
		queue_free()
	var id = operations.begin(self, runner_id)
	while operations.step(self, id):
		if id % 3 == 0:
			await _nested(operations, id)
		else:
			await operations.next_wait(self, id)


func _nested(operations, id):
	await operations.next_wait(self, id)
