extends "res://support/coroutine_case.gd"
## Awaits of `frame_post_draw`, which a headless engine never emits.


func test_a_paused_coroutine_awaits_a_later_draw():
	var handle = runner.start(_count_draws)
	await frames(3)
	check_eq(steps, 3)
	handle.pause()
	await frames(3)
	check_eq(steps, 3)
	handle.resume()
	await frames(3)
	check_eq(steps, 6)


func _count_draws():
	while true:
		await RenderingServer.frame_post_draw
		steps += 1
