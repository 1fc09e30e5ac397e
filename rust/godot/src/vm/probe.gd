@tool
extends RefCounted
## Taken over once at start-up, to show that the running engine allows it.


func add_two(source: Signal) -> int:
	var first: int = await source
	var second: int = await source
	return first + second


func nest(source: Signal) -> int:
	return await add_two(source)


func hold(_local: Variant, source: Signal) -> void:
	await source
