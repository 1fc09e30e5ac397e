extends Node
## The script that a worker is given in place of its own. Its members lie where the worker's did,
## so a lambda of the old script would write to them.

var busy = 0
var dying = true
var is_threaded = false
var touches = 0


func _notification(what):
	if what == NOTIFICATION_PREDELETE and touches != 0:
		push_error("a lambda of the old script ran on the new one")
