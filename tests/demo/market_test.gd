extends "demo_case.gd"
## The market example.


func test_two_are_served_at_a_time_and_speak_in_turn():
	await open(example_path("market"))
	var most = 0
	while scene.sales < 4:
		await frames(1)
		most = maxi(most, scene.served.size())
		var speaker = part("Speech").text.get_slice(":", 0)
		if part("Dialogue").visible and speaker not in trace:
			note(speaker)
	check_eq(most, 2)
	check_eq(trace.slice(0, 4), ["Fern", "Moss", "Reed", "Sage"])


func test_a_customer_who_is_shooed_in_mid_sentence_makes_room():
	await open(example_path("market"))
	tap(KEY_N)
	tap(KEY_N)
	await within(300, part("Dialogue").is_visible, "the first order")
	var next = scene.line[0]
	click("Shoo")
	await frames(2)
	check(not part("Dialogue").visible, "the order is still shown")
	check_eq(scene.served[part("Stall1")], next)
	await within(400, func(): return scene.sales == 1, "the next sale")


func test_those_who_wait_too_long_leave():
	await open(example_path("market"))
	for index in 10:
		tap(KEY_N)
	check_eq(scene.line.size(), 9)
	var last = scene.line[-1]
	await within(7 * 60 + 2, func(): return last not in scene.line, "giving up")
	check(last not in scene.served.values())
	click("Back")
	await frames(3)
	check_eq(scene.scene_file_path, MAIN)
