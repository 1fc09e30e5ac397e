extends Node2D
## A cutscene in one function. However it is skipped, all of it runs, so the world ends up the same.

signal chosen(walk_seconds: float)

const SECONDS_PER_LETTER := 0.03
## Enter.
const HURRY := &"ui_text_submit"
const HOLD_KEY := KEY_S
const HOLD_SECONDS := 0.5
const CHOICE_SECONDS := 4.0
const STROLL_SECONDS := 1.6

var gems := 0
var cutscene: CoroutineHandle
var skips_choices := false

@onready var runner: CoroutineRunner = $CoroutineRunner
@onready var animations: AnimationPlayer = $AnimationPlayer
@onready var hero: Sprite2D = %Hero
@onready var gem: Sprite2D = %Gem
@onready var dialogue: Control = %Dialogue
@onready var line: Label = %Line
@onready var gem_count: Label = %GemCount
@onready var skip_button: Button = %Skip
@onready var hold_button: Button = %Hold
@onready var hold_progress: ProgressBar = %HoldProgress
@onready var choice: Control = %Choice


func _ready() -> void:
	cutscene = runner.start(play)


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key.keycode == HOLD_KEY and not key.echo:
		_on_hold_changed(key.pressed)


func play() -> void:
	_set_stage()
	_set_skippable(true)
	runner.on_exit(_set_skippable.bind(false))

	await runner.move_to(hero, Vector2(600, 420), 2.0)
	await say("A chest, all the way out here?")
	animations.play(&"open")
	await runner.wait_animation(animations, &"open")
	await say("The Moon Gem! They will never believe this at home.")
	var walk_seconds := await choose_pace()
	var walk: Signal = runner.move_to(hero, Vector2(960, 420), walk_seconds)
	await runner.wait_all([walk, runner.move_to(gem, Vector2(960, 320), walk_seconds)])
	gem.hide()
	gems += 1
	gem_count.text = "Gems: %d" % gems


func say(text: String) -> void:
	line.text = text
	dialogue.show()
	var _guard := runner.on_scope_exit(dialogue.hide)
	# One press finishes the line, and only the next one dismisses it.
	await runner.wait_any([_type, runner.wait_action(HURRY)])
	line.visible_ratio = 1.0
	await runner.wait_any([runner.wait_seconds(1.2), runner.wait_action(HURRY)])


## A player who says nothing strolls.
func choose_pace() -> float:
	if not skips_choices:
		runner.get_current().end_skip()
	choice.show()
	var _guard := runner.on_scope_exit(choice.hide)
	var answer: CoroutineResult = await runner.wait_any(
		[chosen, runner.wait_seconds(CHOICE_SECONDS)]
	)
	return answer.value if answer.index == 0 else STROLL_SECONDS


func _type() -> void:
	for count: int in line.text.length():
		line.visible_characters = count
		await runner.wait_interval(SECONDS_PER_LETTER, true)


## Plays the whole game as fast as it can, up to the next choice.
func _hold_to_skip() -> void:
	var _guard := runner.on_scope_exit(hold_progress.set_value.bind(0.0))
	while hold_progress.value < 1.0:
		var delta: float = await runner.wait_next_frame()
		hold_progress.value += delta / HOLD_SECONDS
	runner.fast_forward(cutscene)


func _set_skippable(skippable: bool) -> void:
	skip_button.disabled = not skippable
	hold_button.disabled = not skippable


func _set_stage() -> void:
	skips_choices = false
	hero.position = Vector2(120, 420)
	dialogue.hide()
	animations.play(&"RESET")
	animations.advance(0.0)


func _on_hold_changed(is_held: bool) -> void:
	runner.stop(_hold_to_skip)
	if is_held and not cutscene.is_done():
		runner.start(_hold_to_skip)


func _on_pace_pressed(runs: bool) -> void:
	chosen.emit(STROLL_SECONDS / 3.0 if runs else STROLL_SECONDS)


## Ends the cutscene within this frame.
func _on_skip_pressed() -> void:
	skips_choices = true
	cutscene.skip()


func _on_replay_pressed() -> void:
	cutscene = cutscene.restart()
