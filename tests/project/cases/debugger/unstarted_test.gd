extends "res://cases/debugger/monitor_case.gd"
## Functions that no runner has started, in a monitor and in a dump.

const Lines = preload("res://support/lines.gd")


class Bomb:
	extends Node

	signal lit

	# Godot leaks a chain of calls whose object is freed while the chain waits.
	func _exit_tree():
		lit.emit()

	func arm():
		await _await_fire()

	func _await_fire():
		await lit  # fire

	func tick(runner):
		await runner.wait_seconds(100.0)


func test_a_monitor_lists_a_chain_of_calls_as_one_row():
	var bomb = _bomb()
	await _open(null)
	await _filter("Bomb")
	check_eq(user.labels(), [_name() + " (unstarted)"])
	var titles = ["ID", "Owner", "State", "Waiting on", "Steps"]
	var cells = titles.map(func(title): return user.cell(_name(), title))
	check_eq(cells, ["", "Bomb", "Running", "signal lit of Bomb", ""])
	if OS.is_debug_build():
		check_eq(user.cell("arm", "Waiting at"), Lines.place(self, "fire").get_file())
	bomb.lit.emit()
	await _refresh()
	check_eq(user.names(), [])


func test_a_selected_one_has_details_and_no_buttons():
	runner.pauses_awaits = true
	_bomb().process_mode = PROCESS_MODE_DISABLED
	await _open(null)
	await _filter("Bomb")
	user.item(_name()).select(0)
	await frames(2)
	var details = user.names("Details")
	check_eq(details.slice(0, 2), [_name() + ": Held", 'held because the node "Bomb" is disabled'])
	check_eq(details.slice(3), ["in _await_fire", "in arm"] if OS.is_debug_build() else [])
	for button in ["Pause", "Resume", "Stop"]:
		check(user.part(button).disabled, button)


func test_a_crowd_of_them_is_folded_and_comes_after_the_coroutines():
	for index in 300:
		_bomb()
	_start("Bomb squad")
	await _open(null)
	await _filter("Bomb")
	check_eq(user.labels(), ["Bomb squad (wait_forever)", _name() + " ×300 (unstarted)"])
	check(user.summary().begins_with("301 of 1 coroutine and 30"), user.summary())


func test_one_that_awaits_a_runners_wait_is_listed_too():
	var bomb = add(Bomb.new())
	bomb.name = "Bomb"
	bomb.tick(runner)
	await _open(null)
	await _filter("Bomb unstarted")
	check_eq(user.items().size(), 1)


func test_a_function_of_a_coroutine_is_listed_once():
	var bomb = add(Bomb.new())
	bomb.name = "Bomb"
	runner.start(bomb.arm)
	await _open(null)
	await _filter("Bomb")
	check_eq(user.labels(), ["arm"])


func test_a_monitor_of_one_runner_leaves_them_out():
	_bomb()
	await _open()
	check_eq([user.names(), user.summary()], [[], "0 coroutines"])


func test_a_dump_ends_with_them():
	for index in 3:
		_bomb()
	var expected = "- %s of Bomb, and 2 alike: Running\n  waits for signal lit of Bomb\n" % _name()
	if OS.is_debug_build():
		expected += "  in _await_fire (%s)\n  in arm (" % Lines.place(self, "fire")
	check_contains(runner.dump().get_slice(" unstarted functions\n", 1), expected)


func _bomb():
	var bomb = Bomb.new()
	bomb.name = "Bomb"
	add(Node.new()).add_child(bomb)
	bomb.arm()
	return bomb


## A release build knows no function's name, and an inner class has no file.
func _name():
	return "arm" if OS.is_debug_build() else "a function"
