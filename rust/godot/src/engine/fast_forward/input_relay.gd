extends Node
## Tells when the handlers of an input event are done, for which the engine has no hook.
##
## As the last node of the tree, this one gets each event first. It sends the event through the
## viewport itself, and then keeps the engine from doing so again.

signal handled

## The addon sets this for each event that is to be relayed.
var is_armed := false


func _input(event: InputEvent) -> void:
	if is_armed:
		is_armed = false
		var viewport := get_viewport()
		viewport.push_input(event, true)
		viewport.set_input_as_handled()
		handled.emit()
