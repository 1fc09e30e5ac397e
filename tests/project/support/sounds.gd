extends RefCounted
## Builds audio players. They play by the wall clock, even under `--fixed-fps`.

const RATE = 8000


## A player of this many seconds of silence.
static func player(seconds, type = &"AudioStreamPlayer"):
	var samples = PackedByteArray()
	samples.resize(roundi(seconds * RATE))
	var node = ClassDB.instantiate(type)
	node.stream = AudioStreamWAV.new()
	node.stream.mix_rate = RATE
	node.stream.data = samples
	return node


## Frees a player, and waits for the mixer to let go of its sound, which would else leak at a quit.
static func dispose(case, node):
	var stream = weakref(node.stream)
	node.free()
	await case.eventually(func(): return stream.get_ref() == null)
