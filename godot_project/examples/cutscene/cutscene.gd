extends Node2D
## A cutscene in one function. Skipping runs all of it at once, so the world ends up the same.

const SECONDS_PER_LETTER := 0.03
## Enter.
const HURRY := &"ui_text_submit"

var gems := 0
var cutscene: CoroutineHandle

@onready var runner: CoroutineRunner = $CoroutineRunner
@onready var animations: AnimationPlayer = $AnimationPlayer
@onready var hero: Sprite2D = %Hero
@onready var gem: Sprite2D = %Gem
@onready var dialogue: Control = %Dialogue
@onready var line: Label = %Line
@onready var gem_count: Label = %GemCount
@onready var skip_button: Button = %Skip


func _ready() -> void:
	cutscene = runner.start(play)


func play() -> void:
	_set_stage()
	skip_button.disabled = false
	runner.on_exit(skip_button.set_disabled.bind(true))

	await runner.move_to(hero, Vector2(600, 420), 2.0)
	await say("A chest, all the way out here?")
	animations.play(&"open")
	await runner.wait_animation(animations, &"open")
	await say("The Moon Gem! They will never believe this at home.")
	await runner.move_to(gem, hero.position + Vector2(0, -100), 0.6)
	gem.hide()
	gems += 1
	gem_count.text = "Gems: %d" % gems
	await runner.move_to(hero, Vector2(960, 420), 1.6)


func say(text: String) -> void:
	line.text = text
	dialogue.show()
	var _guard := runner.on_scope_exit(dialogue.hide)
	# One press finishes the line, and only the next one dismisses it.
	await runner.wait_any([_type, runner.wait_action(HURRY)])
	line.visible_ratio = 1.0
	await runner.wait_any([runner.wait_seconds(1.2), runner.wait_action(HURRY)])


func _type() -> void:
	for count: int in line.text.length():
		line.visible_characters = count
		await runner.wait_interval(SECONDS_PER_LETTER, true)


func _set_stage() -> void:
	hero.position = Vector2(120, 420)
	dialogue.hide()
	animations.play(&"RESET")
	animations.advance(0.0)


func _on_skip_pressed() -> void:
	cutscene.skip()


func _on_replay_pressed() -> void:
	cutscene = cutscene.restart()
