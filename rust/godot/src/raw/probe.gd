@tool
extends RefCounted
## Has a function that is known well, in whose state the addon finds the engine's layout.

@warning_ignore("unused_signal")
signal go


func mark(_landmark: int) -> void:
	await go
