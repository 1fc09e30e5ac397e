extends "res://stage.gd"
## Runs every benchmark in rounds. Within a round, ours and the peers take turns.

const Growth = preload("res://growth.gd")
const Peers = preload("res://peers.gd")
const Sleepers = preload("res://sleepers.gd")

var _filter := ""


func _ready() -> void:
	super()
	var arguments := OS.get_cmdline_user_args()
	_filter = arguments[0] if arguments else ""
	await ticked
	await Peers.new(self).run()
	await Sleepers.new(self).run()
	await Growth.new(self).run()
	print("@bench done")
	get_tree().quit()


func wants(work: String) -> bool:
	return _filter.is_empty() or _filter in work
