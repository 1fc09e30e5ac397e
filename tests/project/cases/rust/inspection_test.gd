extends "res://support/coroutine_case.gd"


func test_the_stack_has_the_place_of_the_wait():
	# A release build notes places only then.
	runner.profiling = not OS.is_debug_build()
	var handle = SampleInspection.walk(self, add(Node2D.new()), never)
	for index in 2:
		await frames(40)
		var stack = handle.get_stack()
		check_eq([stack.size(), stack[0].function, stack[0].line], [1, "walk", trace[index]])
		check_contains(stack[0].source, "inspection.rs")
	check_contains(SampleInspection.dump(self), "inspection.rs:%d" % trace[1])


func test_a_wait_that_steps_in_every_frame_is_timed():
	var handle = SampleInspection.walk(self, add(Node2D.new()), never)
	await frames(30)
	check_near(handle.get_info().wait_time, 0.5, 0.02)
	await frames(45)
	check_near(handle.get_info().wait_time, 0.25, 0.02)
