extends "res://stage.gd"
## Runs the chosen benchmarks in rounds. Within a round, ours and the peers take turns.

const Bystanders = preload("res://bystanders.gd")
const Drives = preload("res://drives.gd")
const Enemies = preload("res://enemies.gd")
const Everyday = preload("res://everyday.gd")
const Features = preload("res://features.gd")
const Growth = preload("res://growth.gd")
const Peers = preload("res://peers.gd")
const Sharing = preload("res://sharing.gd")
const Skipping = preload("res://skipping.gd")
const Sleepers = preload("res://sleepers.gd")
const Unstarted = preload("res://unstarted.gd")


func _ready() -> void:
	super()
	await ticked
	await Enemies.new(self).run()
	await Everyday.new(self).run()
	await Features.new(self).run()
	await Drives.new(self).run()
	await Peers.new(self).run()
	await Sleepers.new(self).run()
	await Bystanders.new(self).run()
	await Sharing.new(self).run()
	await Skipping.new(self).run()
	await Unstarted.new(self).run()
	await Growth.new(self).run()
	print("@bench done")
	get_tree().quit()
