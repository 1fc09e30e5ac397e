extends Node
## Calls an action once, from the named engine callback.

var _callback
var _action


func _init(callback, action, priority):
	_callback = callback
	_action = action
	process_priority = priority
	process_physics_priority = priority


func _enter_tree():
	_fire("_enter_tree")


func _ready():
	_fire("_ready")


func _process(_delta):
	_fire("_process")


func _physics_process(_delta):
	_fire("_physics_process")


func _fire(callback):
	if callback == _callback:
		_callback = ""
		_action.call()
