extends Node
## An owner in the stress run, and the body of its coroutines.
##
## The bodies keep only integers in locals, so the engine's leak of abandoned locals adds nothing
## to the memory that the run measures.

## How many of its functions are on the call stack. The engine cannot free it under one.
var busy = 0
var dying = false


func _notification(what):
	if what == NOTIFICATION_PREDELETE:
		dying = true


func live(operations, runner_id):
	var id = operations.begin(self, runner_id)
	while operations.step(self, id):
		if id % 3 == 0:
			await _nested(operations, id)
		else:
			await operations.next_wait(self, id)


func _nested(operations, id):
	await operations.next_wait(self, id)
