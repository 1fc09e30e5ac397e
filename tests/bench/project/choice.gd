extends Node
## What the command line chooses to measure. Each of `--work=`, `--count=`, `--owners=` and
## `--side=` may be repeated, and allows everything if it is left out.


func wants(work: String) -> bool:
	return _allows("work", work)


func wants_owners(owner_count: int) -> bool:
	return _allows("owners", "one" if owner_count == 1 else "each")


func counts(all: Array) -> Array:
	return all.filter(func(count: int) -> bool: return _allows("count", str(count)))


func sides(all: Array) -> Array:
	return all.filter(func(side: String) -> bool: return _allows("side", side))


func _allows(option: String, value: String) -> bool:
	var prefix := "--%s=" % option
	var arguments := Array(OS.get_cmdline_user_args())
	var given := arguments.any(func(argument: String) -> bool: return argument.begins_with(prefix))
	return not given or (prefix + value) in arguments
