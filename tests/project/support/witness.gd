extends RefCounted
## Calls an action as it is freed, which tells when the variable that held it went.

var _action


func _init(action):
	_action = action


func _notification(what):
	if what == NOTIFICATION_PREDELETE and _action.is_valid():
		_action.call()
