extends Node
## A node whose functions use plain awaits only.

var trace = []


## Notes its name when it is freed.
class Local:
	var _trace
	var _name

	func _init(trace, name):
		_trace = trace
		_name = name

	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			_trace.append(_name)


func wait(source, label = "woke"):
	await source
	trace.append(label)


func receive(source):
	trace.append(await source)


## Awaits each step in turn, which is a Signal or a function.
func play(steps):
	for step in steps:
		if step is Callable:
			await step.call()
		else:
			await step
	trace.append("played")


func call_then(callee, then):
	await callee.call()
	then.call()


func keep(label, callee):
	var _local = Local.new(trace, label)
	if callee is Callable:
		await callee.call()
	else:
		await callee
	trace.append(label + " went on")
