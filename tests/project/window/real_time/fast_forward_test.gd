extends "res://support/pace_case.gd"
## `fast_forward` in a window, in real time.


func test_a_scene_change_ends_it():
	await check_scene_change()
