extends RefCounted
## A chain of calls that await one another. Every generated function is passed its task.
##
## Without a runner, the tasks that would be coroutines act out the two documented differences,
## and nothing else: see `frame_signal` and `drops_locals_early`.

const Animations = preload("res://support/animations.gd")
const Witness = preload("res://support/witness.gd")

var stage
## A callee's locals go before its caller resumes.
var drops_locals_early
## Calls that have not returned.
var depth = 0

var _id
var _is_coroutine
var _is_mapped = false


func _init(on_stage, id, is_coroutine):
	stage = on_stage
	_id = id
	_is_coroutine = is_coroutine
	drops_locals_early = is_coroutine and stage.runner == null


func note(label, value = null):
	stage.note("task %d: %s %s" % [_id, label, value])


func enter(label):
	depth += 1
	stage.pending += 1
	note(label, "begins")


func leave(label):
	depth -= 1
	stage.pending -= 1
	note(label, "returns")


func local(label):
	return Witness.new(stage.note.bind("task %d: %s freed" % [_id, label]))


## Coroutines on a frame signal resume together, where the first of them awaited.
func frame_signal(signal_name):
	# A mapped function joins the coroutine after its await, so it has no place in that rule.
	if _is_mapped:
		return stage.bare
	if stage.has_pauses:
		return stage.processed if signal_name == &"process_frame" else stage.physics_processed
	if _is_coroutine and stage.runner == null:
		return stage.relayed(signal_name)
	return Signal(stage.get_tree(), signal_name)


func timer(seconds, in_physics):
	# A mapped function may never join a coroutine.
	var is_driven = _is_coroutine and stage.runner != null and not _is_mapped
	var runs_in_pauses = is_driven or not stage.has_pauses
	return stage.get_tree().create_timer(seconds, runs_in_pauses, in_physics)


## Plays an animation of a new AnimationPlayer or sprite, and gives the signal of its end.
func animation(speed, is_sprite):
	var holder = Node2D.new()
	stage.add_child(holder)
	var node = Animations.sprite() if is_sprite else Animations.player_for(holder)
	if is_sprite:
		holder.add_child(node)
	node.speed_scale = speed
	node.play(&"slide")
	return node.animation_finished


func tween(seconds, label):
	var made = stage.create_tween()
	made.tween_interval(seconds)
	made.tween_callback(stage.note.bind(label))
	return made


## Calls `function` as a new coroutine.
func start(function):
	if stage.is_full():
		return
	var task = stage.new_task(true)
	if stage.runner == null:
		function.call(task)
	else:
		stage.runner.start(function.bind(task))


## Calls `function` without `await`.
func call_plainly(function):
	if not stage.is_full():
		function.call(stage.plain_task())


## Tasks to map a function over. The caller goes on to await the state of the one at `awaited`.
func fork(count, awaited):
	var tasks = []
	for index in count:
		var task = stage.new_task(_is_coroutine and index == awaited)
		task._is_mapped = true
		# It stays plain if a later one resumes it before the await, so both runs act the rule out.
		task.drops_locals_early = true
		tasks.append(task)
	return tasks
