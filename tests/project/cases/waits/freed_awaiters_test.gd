extends "res://support/coroutine_case.gd"
## The wait of a function that is no coroutine goes when that function's object does.

var channel = CoroutineChannel.new()


func test_its_receive_is_no_receiver_from_that_moment():
	channel.capacity = 0
	var actor = await _awaiting(channel.receive)
	actor.free()
	check_eq(channel.try_send(1), false)


func test_its_send_is_not_made():
	channel.capacity = 0
	var actor = await _awaiting(channel.send.bind(1))
	actor.free()
	channel.capacity = 1
	await frames(1)
	check_eq(channel.size(), 0)


func test_its_signal_is_let_go_and_its_children_are_stopped():
	var actor = add(Actor.new(self))
	actor.await_call(runner.wait_signal.bind(pinged))
	actor.await_call(runner.wait_all.bind([guard.bind("child")]))
	actor.await_call(CoroutineLock.new().run.bind(guard.bind("locked")))
	actor.queue_free()
	await frames(2)
	trace.sort()
	check_eq([trace, pinged.has_connections()], [["child", "locked"], false])


func test_a_wait_goes_with_the_last_of_its_awaiters():
	var actors = range(3).map(func(_index): return add(Actor.new(self)))
	var wait = runner.wait_signal(pinged)
	actors[0].await_signal(wait)
	wait.connect(actors[1].set_meta.bind(&"got", true).unbind(1))
	await frames(1)
	actors[0].free()
	actors[1].free()
	actors[2].await_signal(wait)
	wait = null
	await frames(1)
	check(pinged.has_connections())
	actors[2].free()
	await frames(1)
	check(not pinged.has_connections())


func test_a_movement_outlives_the_object_of_a_callback():
	var node = add(Node2D.new())
	var listener = add(Node2D.new())
	runner.move_to(node, Vector2.ONE, 0.05).connect(listener.hide)
	await frames(1)
	listener.free()
	await frames(3)
	check_eq(node.position, Vector2.ONE)


func test_the_waits_of_objects_that_are_freed_at_once_do_not_pile_up():
	for index in 1500:
		var actor = add(Actor.new(self))
		actor.await_call(runner.wait_signal.bind(pinged))
		actor.free()
	await frames(1)
	check_eq(pinged.get_connections().size(), 0)


func _awaiting(wait):
	var actor = add(Actor.new(self))
	actor.await_call(wait)
	await frames(1)
	return actor
