extends RefCounted
## What the process holds, for runs that must stay flat.

## Bytes are not exact: the engine's tables round up, and the allocator keeps pages. These do not
## grow with the run, so in a long one they come to a few bytes an operation at most.
const RESOLUTION = {"objects": 0, "engine_bytes": 64 << 10, "resident_bytes": 2 << 20}


static func measure():
	return {
		"objects": objects(),
		"engine_bytes": OS.get_static_memory_usage(),
		"resident_bytes": _resident_bytes(),
	}


static func objects():
	return int(Performance.get_monitor(Performance.OBJECT_COUNT))


static func check_flat(case, early, late):
	for key in RESOLUTION:
		var growth = late[key] - early[key]
		case.check(growth <= RESOLUTION[key], "%s: %d to %d" % [key, early[key], late[key]])


## The engine counts neither Rust's heap nor, in release builds, its own. 0 except on Linux.
static func _resident_bytes():
	var status = FileAccess.open("/proc/self/status", FileAccess.READ)
	while status != null and not status.eof_reached():
		var line = status.get_line()
		if line.begins_with("VmRSS:"):
			return line.to_int() * 1024
	return 0
