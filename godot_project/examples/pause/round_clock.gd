extends Label
## Counts the rounds down. This script has plain awaits only, and knows nothing of the addon.
##
## By itself, a timer of `create_timer` runs on behind the pause menu. The scene's CoroutineRunner
## has Pauses Awaits ticked, so this function and its timer pause with the label.

const SECONDS_PER_ROUND := 20


func _ready() -> void:
	var tree := get_tree()
	var round_number := 1
	while true:
		for left: int in range(SECONDS_PER_ROUND, 0, -1):
			text = "Round %d ends in %d s" % [round_number, left]
			await tree.create_timer(1.0).timeout
		round_number += 1
