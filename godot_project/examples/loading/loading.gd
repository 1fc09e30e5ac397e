extends Node2D
## Loads tiles on other threads, then builds an island without holding up a frame.
##
## The runner's `frame_budget_usec`, set in the inspector, says how long it may work in each.

## From the lowest ground to the highest.
const TILES: Array[String] = ["sea", "shallows", "sand", "meadow", "forest", "peak"]
const TILE_PATH := "res://examples/loading/tiles/%s.svg"
const TILE_SIZE := 12
const GRID := Vector2i(96, 54)

@onready var runner: CoroutineRunner = $CoroutineRunner
@onready var island: Node2D = $Island
@onready var screen: Control = %LoadingScreen
@onready var stage: Label = %Stage
@onready var progress: ProgressBar = %Progress
@onready var summary: Label = %Summary


func _ready() -> void:
	rebuild()


func rebuild() -> void:
	runner.replace(self, &"build", _build)


func _build() -> void:
	screen.show()
	runner.on_exit(screen.hide)
	summary.text = "Working..."
	var first_frame := Engine.get_process_frames()

	var textures: Array[Texture2D] = await _load_textures()
	await _clear()
	await _spawn(textures)

	var frames := Engine.get_process_frames() - first_frame
	summary.text = "%d tiles in %d frames" % [island.get_child_count(), frames]


func _load_textures() -> Array[Texture2D]:
	_begin_stage("Loading tiles", TILES.size())
	var textures: Array[Texture2D] = []
	for tile: String in TILES:
		var texture: Texture2D = await runner.wait_resource(TILE_PATH % tile)
		textures.append(texture)
		progress.value += 1
	return textures


func _clear() -> void:
	_begin_stage("Sinking the old island", island.get_child_count())
	while island.get_child_count() > 0:
		island.get_child(-1).free()
		progress.value += 1
		await runner.checkpoint()


func _spawn(textures: Array[Texture2D]) -> void:
	_begin_stage("Raising the island", GRID.x * GRID.y)
	var noise := FastNoiseLite.new()
	noise.seed = randi()
	noise.frequency = 0.05
	for y: int in GRID.y:
		for x: int in GRID.x:
			var cell := Vector2(x + 0.5, y + 0.5)
			var inland := 1.0 - (cell / Vector2(GRID) * 2.0 - Vector2.ONE).length()
			var height := clampf(inland + noise.get_noise_2dv(cell) * 0.55, 0.0, 0.99)
			var tile := Sprite2D.new()
			tile.texture = textures[floori(height * textures.size())]
			tile.position = cell * TILE_SIZE
			island.add_child(tile)
			progress.value += 1
			# Goes straight on while the budget lasts, and otherwise waits for the next frame.
			await runner.checkpoint()


func _begin_stage(text: String, steps: int) -> void:
	stage.text = text
	progress.max_value = steps
	progress.value = 0
