extends "res://support/coroutine_case.gd"
## Debug builds warn once about a cycle of waits that nothing can break.

const Lines = preload("res://support/lines.gd")

var _handles = {}


func test_two_that_join_each_other():
	_expect_deadlock()
	_start("a", func(): await _handles.b.join())  # a
	_start("b", func(): await _handles.a.join())  # b
	_start("bystander", func(): await _handles.a.join())
	await frames(10)
	_check_names(["a", "b"])
	if OS.is_debug_build():
		check_contains(logged("Deadlock"), Lines.place(self, "a"))
		check_contains(logged("Deadlock"), Lines.place(self, "b"))


func test_a_cycle_through_ended_a_child_and_another_runner():
	_expect_deadlock()
	var far = add(CoroutineRunner.new())
	_start("a", func(): await _handles.b.ended)
	_start("b", func(): await runner.wait_all([_join.bind("c"), runner.wait_seconds(5.0)]))
	_handles.c = far.replace(self, &"c", _join.bind("a"))
	await frames(10)
	_check_names(["a", "b", "_join", "c"])


func test_a_race_of_which_every_item_is_stuck():
	_expect_deadlock()
	_start("a", func(): await runner.wait_any([_handles.b, _handles.c]))
	_start("b", _join.bind("a"))
	_start("c", _join.bind("a"))
	await frames(10)
	_check_names(["a", "b"])


func test_two_locks_that_are_taken_in_either_order():
	_expect_deadlock()
	var locks = [CoroutineLock.new(), CoroutineLock.new()]
	_start("a", _take_both.bind(locks[0], locks[1].acquire))
	_start("b", _take_both.bind(locks[1], locks[0].acquire))
	await frames(10)
	_check_names(["a", "b"])
	if OS.is_debug_build():
		check_contains(runner.dump(), "held by b #%d" % _handles.b.id)


func test_a_queue_whose_head_joins_its_tail():
	_expect_deadlock()
	_start("a", _join.bind("tail"))
	_handles.tail = runner.enqueue(self, &"a", wait_forever)
	await frames(10)
	_check_names(["a", "a"])
	check_contains(runner.dump(), "behind a #%d" % _handles.a.id)


func test_a_lock_with_a_timeout_is_none():
	var locks = [CoroutineLock.new(), CoroutineLock.new()]
	_start("a", _take_both.bind(locks[0], locks[1].acquire))
	_start(
		"b", _take_both.bind(locks[1], func(): return runner.wait_timeout(locks[0].acquire(), 9))
	)
	await _check_none()


func test_a_permit_that_plain_code_holds_makes_it_none():
	var locks = [CoroutineLock.new(), CoroutineLock.new()]
	locks[0].permits = 2
	var _guard = locks[0].try_acquire()
	_start("a", _take_both.bind(locks[0], locks[1].acquire))
	_start("b", _take_both.bind(locks[1], locks[0].acquire))
	await _check_none()


func test_a_race_that_could_end_is_none():
	_start("a", func(): await runner.wait_any([_handles.b, never]))
	_start("b", _join.bind("a"))
	await _check_none()


func test_a_cycle_of_which_a_race_could_stop_a_member_is_none():
	var item = func():
		_handles.item = runner.get_current()
		await _join("b")
	_start("a", func(): await runner.wait_any([item, runner.wait_seconds(100.0)]))
	_start("b", _join.bind("item"))
	await _check_none()


func test_a_join_that_was_made_and_not_awaited_is_none():
	allow_errors("never awaited")
	var forgetful = func():
		_handles.b.join()
		await never
	_start("a", forgetful)
	_start("b", _join.bind("a"))
	await _check_none()


func test_a_long_cycle_is_one_short_warning():
	_expect_deadlock()
	for index in 5000:
		_start(str(index), _join.bind(str((index + 1) % 5000)))
	await frames(120)
	if OS.is_debug_build():
		check_contains(logged("Deadlock"), "and 4980 more")
	check_eq(runner.get_count(), 5000)


func test_a_stop_ends_it():
	_expect_deadlock()
	_start("a", _join.bind("b"))
	_start("b", _join.bind("a"))
	await frames(10)
	_handles.a.stop()
	await frames(1)
	check_completed(_handles.b)


## The body begins a frame later, when every handle is known.
func _start(label, body):
	var delayed = func():
		await runner.wait_next_frame()
		await body.call()
	_handles[label] = runner.replace(self, label, delayed)


func _take_both(lock, take_second):
	var _first = await lock.acquire()
	await runner.wait_next_frame()
	var _second = await take_second.call()


func _join(label):
	await _handles[label].join()


func _expect_deadlock():
	if OS.is_debug_build():
		expect_error("Deadlock")


func _check_names(names):
	check_eq("Deadlocked" in runner.dump(), OS.is_debug_build())
	if OS.is_debug_build():
		var lines = Array(logged("Deadlock")[0].split("\n")).filter(func(it): return '" #' in it)
		check_eq(lines.map(func(line): return line.get_slice('"', 1)), names)


func _check_none():
	await frames(10)
	check(not "Deadlocked" in runner.dump())
	check(not _handles.a.is_done() and not _handles.b.is_done())
