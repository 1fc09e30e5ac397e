extends Control
## Pauses the game, and counts down before it goes on.
##
## A coroutine without a process mode of its own follows its owner's. This node's is Always, for its
## button, so its coroutine runs while the others on the same runner are held.

@export var runner: CoroutineRunner

@onready var heading: Label = %Heading
@onready var resume_button: Button = %Resume


func open() -> void:
	runner.replace(self, &"menu", _run)


func _run() -> void:
	get_tree().paused = true
	show()
	# The game is unpaused even if the scene is left with the menu open.
	runner.on_exit(get_tree().set_pause.bind(false))
	runner.on_exit(hide)

	heading.text = "Paused"
	resume_button.disabled = false
	await resume_button.pressed
	resume_button.disabled = true
	for count: int in [3, 2, 1]:
		heading.text = str(count)
		await runner.wait_seconds(0.4)
