extends "res://support/coroutine_case.gd"
## Waits awaited by functions that no runner started, such as the tests themselves.


class Scene:
	extends Node

	func play(ids):
		var runner = CoroutineRunner.new()
		add_child(runner)
		var local = RefCounted.new()
		ids.append(local.get_instance_id())
		await runner.wait_seconds(100.0)


func test_time_and_frame_waits_work():
	await runner.wait_seconds(0.1)
	check_eq(now(), 6)
	await runner.wait_frames(2)
	check_eq(now(), 8)
	check_near(await runner.wait_next_frame(), FRAME, 1e-6)
	await runner.wait_end_of_frame()
	check_eq(now(), 9)
	await runner.wait_physics_frames(1)
	check(Engine.is_in_physics_frame())
	await runner.wait_interval(0.1)
	check_eq(now(), 16)
	await runner.checkpoint()
	check_eq(now(), 16)


func test_waits_give_their_values():
	check_eq(await runner.wait_until(func(): return now() == 2), true)
	check_eq(await runner.wait_while(func(): return true, 0.05), false)
	call_from("_physics_process", pinged.emit.bind(7))
	check_result(await runner.wait_signal(pinged), true, 7)
	check_eq(await runner.move_to(add(Node2D.new()), Vector2.ONE, 0.1), true)


func test_combinators_work():
	var all = await runner.wait_all([value_after.bind(2, "a"), runner.wait_frames(3)])
	check_result(all, true, ["a", null])
	check_eq(now(), 3)
	var any = await runner.wait_any([guard.bind("loser"), runner.wait_frames(2)])
	check_eq(any.index, 1)
	check_eq(trace, ["loser"])


func test_they_follow_the_runners_speed_and_pause():
	runner.speed_scale = 2.0
	_flash(1.0)
	get_tree().paused = true
	await frames(10)
	get_tree().paused = false
	await frames(30)
	check_eq(trace, [40])


func test_a_call_without_await_outlives_a_stopped_caller():
	var handle = runner.start(_flash_and_wait)
	await frames(2)
	handle.stop()
	await frames(30)
	check_eq(trace, [30])


func test_a_call_without_await_ignores_its_callers_pause_and_speed():
	start_with(_flash_and_wait, {"speed_scale": 4.0}).pause()
	await frames(30)
	check_eq(trace, [30])


func test_a_call_without_await_is_not_skipped_with_its_caller():
	var body = func():
		await runner.wait_seconds(1.0)
		_flash(0.5)
		await runner.wait_seconds(1.0)
	var handle = runner.start(body)
	handle.skip()
	await frames(30)
	check_completed(handle)
	check_eq(trace, [30])


func test_a_call_without_await_outlives_a_caller_that_returns():
	var body = func():
		_flash(0.5)
		return "returned"
	check_completed(runner.start(body), "returned")
	await frames(30)
	check_eq(trace, [30])


func test_waits_made_in_one_step_each_wake_their_own_function():
	var body = func():
		_flash(0.3)
		_flash(0.1)
		await runner.wait_seconds(0.2)
		note("caller")
		_flash(0.2)
		await never
	runner.start(body)
	await frames(30)
	check_eq(trace, [6, "caller", 18, 24])


func test_next_frame_in_a_call_without_await_outlives_a_stopped_caller():
	var body = func():
		count_frames()
		await runner.wait_next_frame()
		note("caller")
	runner.start(body).stop()
	await frames(3)
	check_eq(steps, 3)
	check_eq(trace, [])


func test_a_resumed_call_without_await_is_in_no_coroutine():
	var stray = func():
		await runner.wait_next_frame()
		note(runner.get_current())
	var body = func():
		stray.call()
		await never
	runner.start(body)
	await frames(1)
	check_eq(trace, [null])


func test_a_wait_of_another_runner_belongs_to_the_coroutine():
	var other = add(CoroutineRunner.new())
	other.speed_scale = 10.0
	var handle = watch(other.wait_seconds.bind(1.0), {"speed_scale": 2.0})
	await frames(30)
	check_completed(handle, [null, 30])


func test_freeing_the_waiting_object_is_harmless():
	var actor = add(Actor.new(self))
	actor.sleep(0.1)
	actor.free()
	await frames(10)
	check_eq(runner.get_count(), 0)


func test_a_predicate_is_dropped_with_the_function_that_awaits_it():
	var predicate = func():
		steps += 1
		return false
	var actor = add(Actor.new(self))
	actor.await_signal(runner.wait_until(predicate))
	await frames(2)
	actor.free()
	await frames(1)
	var calls = steps
	await frames(5)
	check_eq(steps, calls)


func test_freeing_the_runner_does_not_resume_them():
	_flash(0.1)
	runner.free()
	await frames(10)
	check_eq(trace, [])


func test_a_function_freed_along_with_its_runner_releases_its_locals():
	var scene = add(Scene.new())
	scene.play(trace)
	await frames(2)
	scene.free()
	await frames(2)
	check(not is_instance_id_valid(trace[0]))


func _flash(seconds):
	await runner.wait_seconds(seconds)
	note(now())


func _flash_and_wait():
	_flash(0.5)
	await runner.wait_seconds(0.25)
	note("caller")
