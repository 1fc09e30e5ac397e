extends "res://example_case.gd"


func test_queues():
	var it = example()
	var lines = ["one", "two", "three"].map(it.say)
	lines[1].stop()
	check_eq(printed(), ["one"])
	await lines[2].join()
	check_eq([printed(), now()], [["one", "three"], 240])


func test_locks():
	var it = example()
	var boxes: Array[Node2D] = [add(Node2D.new()), add(Node2D.new())]
	check_eq(await start(it.carry_all.bind(boxes)).join(), null)
	check_eq([boxes[0].position.x, boxes[1].position.x, now()], [100.0, 100.0, 60])


func test_promises():
	var it = example()
	await start(it.greet).join()
	it.profile.resolve("knight")
	start(it.greet)
	check_eq(printed(), ["Hello, stranger", "Hello, knight"])


func test_channels():
	var it = example()
	var spawner = start(it.spawn_all)
	[1, 2].map(it.spawns.try_send)
	it.spawns.close()
	await spawner.join()
	check_eq([printed(), now()], [["Spawning at 1", "Spawning at 2"], 60])


func test_signals():
	var it = example()
	var combo = start(it.combo)
	["down", "right", "punch"].map(it.key_pressed.emit)
	check_eq(await combo.join(), true)
	check_eq(await start(it.combo).join(), false)
	var reply = start(it.reply_to.bind(2))
	it.replied.emit(1, "theirs")
	it.replied.emit(2, "mine")
	check_completed(reply, "mine")
