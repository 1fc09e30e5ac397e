extends "res://support/pace_case.gd"
## Quits in mid-fast-forward. An error as the tree closes fails the run.


func _exit_tree():
	if keep_until_exit and settings() != before:
		push_error("The game quit with %s in place of %s" % [settings(), before])


func test_the_settings_are_back_before_any_node_leaves():
	keep_until_exit = true
	CoroutineRunner.get_global().fast_forward(start_with(wait_forever, {"owner": null}))
	await frames(10)
	check(get_process_delta_time() > 3.0 * FRAME)
