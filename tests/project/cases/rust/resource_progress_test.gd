extends "res://support/coroutine_case.gd"
## `wait::resource_with_progress`.


func test_progress_rises_from_zero_to_one():
	var handle = SampleWaits.resource_with_progress(self, "res://support/curve.tres")
	await eventually(handle.is_done)
	check(handle.result[0] is Curve)
	check_eq([trace.front(), trace.back()], [0.0, 1.0])


func test_a_missing_resource_reports_no_progress():
	expect_error('wait::resource_with_progress: "res://missing.tres"')
	var handle = SampleWaits.resource_with_progress(self, "res://missing.tres")
	check_eq([await handle.join(), trace], [[null, 0], []])
