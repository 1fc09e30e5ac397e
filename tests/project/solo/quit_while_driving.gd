extends "res://support/coroutine_case.gd"
## Quits while sources are held or scaled, and while a script fights a shake. The verdict is in the
## exit code and the absence of leak reports.

const Animations = preload("res://support/animations.gd")

var _camera = add(Camera2D.new())


func _process(_delta):
	_camera.offset = Vector2.ONE


func test_driven_sources_do_not_spoil_the_exit():
	keep_until_exit = true
	for host in [runner, CoroutineRunner.get_global()]:
		host.drives_sources = true
		host.speed_scale = 0.5
		host.shake(_camera, 100.0, 5.0, 30.0, str(host))
		for body in [_timer, _tweener, _sprite, _tree.bind(host)]:
			host.start(body)
			host.start(body).pause()
			var unowned = host.start(body)
			unowned.owner = null
	await frames(5)
	check_eq(runner.get_count() + CoroutineRunner.get_global().get_count(), 26)


func _timer():
	await get_tree().create_timer(100.0).timeout


func _tweener():
	await get_tree().create_tween().tween_interval(100.0).finished


func _sprite():
	var sprite = add(Animations.sprite())
	sprite.play(&"long")
	await sprite.animation_finished


func _tree(host):
	var tree = Animations.tree_for(Animations.player_for(add(Node2D.new())), Animations.machine())
	await host.wait_animation(tree, &"loop")
