extends XRInterfaceExtension
## Tells when a frame has begun. The engine calls nothing else before the physics servers report
## their contacts.
##
## This is GDScript because the thread that draws asks it too, and must not enter a Rust class.

signal began


func _get_name() -> StringName:
	return &"CoroutineRunner.fast_forward"


func _is_initialized() -> bool:
	return true


func _process() -> void:
	began.emit()
