extends "res://support/coroutine_case.gd"
## Rust's `drives_sources`, and its waits for sprites, sounds, eased moves and layered shakes.

const Animations = preload("res://support/animations.gd")
const Sounds = preload("res://support/sounds.gd")

var _sprite


func _ready():
	_sprite = add(Animations.sprite())


func test_awaited_signals_are_scaled_and_paused():
	var handle = SampleSources.three_seconds(self, _sprite, true)
	handle.speed_scale = 2.0
	for index in 3:
		await frames(25)
		handle.pause()
		await frames(70)
		handle.resume()
	await handle.join()
	check_near(now(), 90 + 3 * 70, 3)


func test_awaited_signals_are_skipped():
	var handle = SampleSources.three_seconds(self, _sprite, true)
	await frames(10)
	handle.skip()
	await handle.join()
	check_eq([now(), _sprite.position.x, _sprite.frame], [10, 100.0, 9])


func test_a_stop_kills_the_tween_only_with_the_setting():
	for drives in [true, false]:
		_sprite.position.x = 0.0
		var handle = SampleSources.three_seconds(self, _sprite, drives)
		await frames(10)
		handle.stop()
		await frames(60)
		check_eq(_sprite.position.x < 100.0, drives)


func test_a_skip_warns_without_the_setting():
	if skip_in_release():
		return
	expect_error('A skip has to wait for a tween in coroutine "three_seconds"')
	var handle = SampleSources.three_seconds(self, _sprite, false)
	handle.skip()
	await handle.join()
	check_near(now(), 180, 3)


func test_drive_and_a_skip_that_is_ended():
	var handle = SampleSources.drive_until_skipped(self, _sprite)
	await frames(1)
	handle.skip()
	check_near(_sprite.position.x, 60.0, 2.0)
	var result = await handle.join()
	check_near(result[0], 90.0, 2.0)
	check_near(result[1], 31, 1)


func test_animation_on_a_sprite():
	_sprite.play(&"slide")
	var result = await SampleSources.animation_on(self, _sprite, &"slide").join()
	check_eq(result[0], true)
	check_near(result[1], 30, 1)


func test_audio():
	var player = add(Sounds.player(0.05))
	player.play()
	var handle = SampleSources.audio(self, player)
	await eventually(handle.is_done)
	check_eq(handle.result[0], true)
	await Sounds.dispose(self, player)


func test_another_kind_of_node_fails_the_coroutine():
	expect_error("wait::audio: the player is a")
	expect_error("wait::animation: the player is a")
	var handles = [SampleSources.audio(self, self), SampleSources.animation_on(self, self, &"a")]
	await frames(1)
	for handle in handles:
		check_failed(handle, "the player is a Node")


func test_move_to_eased():
	var handle = SampleSources.accelerate(self, _sprite, Vector2(100, 0))
	await frames(30)
	check_near(_sprite.position.x, 25.0, 0.01)
	check_eq(await handle.join(), [true, 60])


func test_layers_of_a_camera_3d():
	var camera = add(Camera3D.new())
	var quake = SampleSources.shake_layer(self, camera, 0.5, "quake")
	await SampleSources.shake_layer(self, camera, 0.1, "gun").join()
	var noise = runner.get_shake_offset(camera)
	check(noise != Vector2.ZERO and not quake.is_done())
	check_near(SampleSources.scale_shakes(self, camera, 2.0), noise * 2.0)
	check_eq(runner.shake_scale, 2.0)
	await quake.join()
	check_eq(runner.get_shake_offset(camera), Vector2.ZERO)
