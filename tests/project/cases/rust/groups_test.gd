extends "res://support/coroutine_case.gd"
## Rust's combinators, children and long chains.


func test_all_gives_values_in_input_order():
	check_eq(await SampleGroups.all(self, [5, 2]).join(), [[5, 2], 5])


func test_all_of_nothing_ends_at_once():
	check_eq(await SampleGroups.all(self, []).join(), [[], 0])


func test_all_outlasts_a_failure():
	expect_failure("a")
	var result = await SampleGroups.all_with_a_failure(self).join()
	check_contains(result[0][0], 'Failed("no ammo')
	check_eq([result[0][1], result[1]], [2, 5])


func test_any_gives_the_first_and_its_index():
	check_eq(await SampleGroups.any(self, [5, 2, 9]).join(), [[1, 2], 2])


func test_both_waits_for_a_script_and_a_future():
	var handle = SampleGroups.both(self, value_after.bind(4, "script"), 2)
	check_eq(await handle.join(), [["script", "rust"], 4])


func test_a_race_that_the_signal_wins_leaves_no_child():
	var handle = SampleGroups.race(self, pinged, guard.bind("lost"))
	await frames(2)
	check_eq(runner.get_count(), 2)
	pinged.emit(7)
	check_completed(handle, [["signal", 7], 2])
	check_eq(trace, ["lost"])
	check_eq(runner.get_count(), 0)


func test_a_race_that_the_function_wins_leaves_no_connection():
	var handle = SampleGroups.race(self, pinged, sleep.bind(5.0))
	check_eq(await handle.join(), [["function", 300], 300])
	check(not pinged.has_connections())


func test_stopping_the_root_cleans_up_innermost_first():
	var root = SampleGroups.family(self, 4)
	await frames(1)
	check_eq(runner.get_count(), 4)
	root.stop()
	check_eq(trace, [4, 3, 2, 1])
	check_eq(runner.get_count(), 0)


func test_a_coroutine_that_is_no_child_outlives_its_starter():
	var handle = SampleGroups.fire_and_forget(self)
	await frames(1)
	handle.stop()
	await frames(5)
	check_eq(trace, [6])


func test_ten_nested_calls_that_never_wait_cost_no_frame():
	check_eq(await SampleGroups.nested(self, 10, Signal()).join(), ["None", 0])
	check_eq(trace, range(1, 11))


func test_children_10000_deep_unwind():
	check_eq(await SampleGroups.tower(self, 10_000).join(), [10_000, 101])


func test_a_chain_of_3000_joins_ends_in_one_frame():
	check_eq(await SampleGroups.chain(self, 3000).join(), [3000, 2])


func test_two_that_wake_each_other_for_ever_let_frames_pass():
	allow_errors("wake-ups")
	SampleGroups.ping_pong(self)
	check_eq(await SampleWaits.frames(self, 3).join(), [null, 3])
	check_eq(runner.stop_all(), 2)
