extends SceneTree
## Prints what one refresh of a monitor adds to its frame. It is no test; see docs/performance.md.

signal never

const ROUNDS = 15
## Each with the Fold switch, a column to sort by, and a filter.
const QUERIES = {
	"folded": [true, 1, ""],
	"by ID": [false, 1, ""],
	"by Waited": [false, 6, ""],
	"by Name": [false, 0, ""],
	"no match": [false, 1, "zz"],
}


func _initialize():
	var runner = CoroutineRunner.new()
	root.add_child(runner)
	for count in [100, 10_000, 100_000]:
		while runner.get_count() < count:
			runner.start(_wait).owner = runner
		for query in QUERIES:
			var msec = await _measure(QUERIES[query][0], QUERIES[query][1], QUERIES[query][2])
			print("%7d  %-10s %6.1f ms" % [count, query, msec])
	quit()


func _wait():
	await never


func _measure(folds, column, filter):
	var monitor = CoroutineMonitor.new()
	monitor.size = Vector2(1100, 400)
	root.add_child(monitor)
	await process_frame
	monitor.find_child("Fold", true, false).toggled.emit(folds)
	if column != 1:
		monitor.find_child("Live", true, false).column_title_clicked.emit(column, MOUSE_BUTTON_LEFT)
	monitor.find_child("Filter", true, false).text_changed.emit(filter)
	var times = []
	for index in ROUNDS:
		for frame in 10:
			await process_frame
		# Showing it makes it refresh.
		monitor.hide()
		monitor.show()
		var began = Time.get_ticks_usec()
		await process_frame
		times.append(Time.get_ticks_usec() - began)
	monitor.free()
	times.sort()
	return times[ROUNDS >> 1] / 1000.0
