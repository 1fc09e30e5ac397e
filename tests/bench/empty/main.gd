extends Node
## A game that does nothing. It is played with the addon and without, to see what that adds.

const BATCHES = 21
const FRAMES = 100


func _ready() -> void:
	await get_tree().process_frame
	_report("addon_load", Time.get_ticks_usec() * 1000.0)
	var costs: Array[float] = []
	for _batch in BATCHES:
		var began := Time.get_ticks_usec()
		for _frame in FRAMES:
			await get_tree().process_frame
		costs.append((Time.get_ticks_usec() - began) * 1000.0 / FRAMES)
	costs.sort()
	_report("addon_frame", costs[BATCHES >> 1])
	if OS.has_feature("linux"):
		_report("addon_memory", _resident_bytes())
	print("@bench done")
	get_tree().quit()


## The engine's own count leaves out libraries, and is not kept in a release build.
func _resident_bytes() -> float:
	var output := []
	OS.execute("grep", ["VmRSS", "/proc/%d/status" % OS.get_process_id()], output)
	return str(output[0]).to_int() * 1024.0


func _report(work: String, value: float) -> void:
	var sample := {
		"work": work,
		"side": "ours" if ClassDB.class_exists(&"CoroutineRunner") else "plain",
		"count": 1,
		"shared": true,
		"value": value,
		"steps": 1,
	}
	print("@bench ", JSON.stringify(sample))
