extends "res://support/coroutine_case.gd"
## Long chains spare the stack, and look-ups among many coroutines find the right ones.

const Witness = preload("res://support/witness.gd")

const CHAIN = 20_000
const OTHERS = 2000
const MAX_NESTED_ENDINGS = 64


func test_a_chain_of_stops_through_ended():
	var handles = _start_many(CHAIN, wait_forever)
	for index in CHAIN - 1:
		handles[index].ended.connect(handles[index + 1].stop.unbind(1))
	handles[0].stop()
	_check_all_stopped(handles)


func test_a_chain_of_stops_through_cleanups():
	var handles = _chain_of_cleanups(CHAIN)
	handles[-1].stop()
	_check_all_stopped(handles)
	check_eq(trace.size(), CHAIN)


func test_a_chain_of_stops_that_begins_in_a_step():
	var handles = _chain_of_cleanups(CHAIN)
	runner.start(func(): await value_after(1, 0)).ended.connect(handles[-1].stop.unbind(1))
	await frames(1)
	_check_all_stopped(handles)


func test_a_chain_of_stops_through_the_destructors_of_locals():
	var handles = [runner.start(wait_forever)]
	for index in CHAIN - 1:
		handles.append(runner.start(_stop_with_a_local.bind(handles[-1])))
	handles[-1].stop()
	_check_all_stopped(handles)


func test_in_a_short_chain_each_stop_has_cleaned_up_when_it_returns():
	var length = MAX_NESTED_ENDINGS - 4
	_chain_of_cleanups(length)[-1].stop()
	check_eq(trace, range(length))


func test_in_a_long_chain_each_cleanup_runs_once_before_the_outermost_stop_returns():
	var length = MAX_NESTED_ENDINGS * 4
	_chain_of_cleanups(length)[-1].stop()
	trace.sort()
	check_eq(trace, range(length))


func test_a_chain_of_joins_with_bound_handles_can_be_dropped_after_its_end():
	var first = []
	var last = _chain_of_joins(first)
	pinged.emit(0)
	await frames(2)
	check_completed(last, CHAIN)
	last = null
	await frames(1)
	check_eq(first[0].get_ref(), null)


func test_a_chain_of_joins_with_bound_handles_can_be_dropped_after_a_stop():
	var first = []
	_chain_of_joins(first)
	runner.stop_all()
	await frames(2)
	check_eq(first[0].get_ref(), null)


func test_a_chain_of_joins_with_bound_handles_can_go_with_its_runner():
	var first = []
	_chain_of_joins(first)
	runner.free()
	await frames(2)
	check_eq(first[0].get_ref(), null)


func test_a_chain_of_results_that_hold_handles_can_be_dropped():
	var first = _chain_of_results()
	await frames(2)
	check_eq(first.get_ref(), null)


func test_stop_finds_only_its_callable_among_many():
	_start_many(OTHERS, wait_forever)
	var actors = [add(Actor.new(self)), add(Actor.new(self))]
	var lambda = func(): await never
	var spared = [runner.start(actors[1].sleep.bind(9.0)), runner.start(func(): await pinged)]
	var handles = [
		runner.start(actors[0].sleep.bind(9.0)),
		runner.start(actors[0].sleep.bind(8.0)),
		runner.start(lambda),
		start_with(lambda, {"owner": actors[1]}),
	]
	runner.stop(actors[0].sleep)
	runner.stop(lambda)
	for handle in handles:
		check_stopped(handle)
	check_eq(runner.get_count(), OTHERS + spared.size())


func test_get_tagged_follows_changes_among_many():
	var handles = _start_many(OTHERS, wait_forever)
	for index in [30, 10, 20]:
		handles[index].tags = [&"enemy", &"flying"]
	check_eq(runner.get_tagged(&"enemy"), [handles[10], handles[20], handles[30]])
	handles[10].tags = [&"flying"]
	handles[20].stop()
	check_eq(runner.get_tagged(&"enemy"), [handles[30]])
	check_eq(runner.get_tagged(&"flying"), [handles[10], handles[30]])
	runner.stop_all()
	check_eq(runner.get_tagged(&"flying"), [])


func test_wait_all_of_many_waits_gives_each_its_place():
	var make = func(index): return runner.wait_until(func(): return index % 2 == 0, 0.02)
	var handle = runner.start(func(): return await runner.wait_all(range(CHAIN).map(make)))
	await frames(3)
	check_result(handle.result, true, range(CHAIN).map(func(index): return index % 2 == 0))


func _start_many(count, body):
	return range(count).map(func(_index): return runner.start(body))


## Each stops the one before it.
func _chain_of_cleanups(length):
	var handles = []
	for index in length:
		handles.append(runner.start(_stop_on_exit.bind(handles[-1] if index > 0 else null, index)))
	return handles


func _stop_on_exit(other, label):
	runner.on_exit(note.bind(label))
	if other != null:
		runner.on_exit(other.stop)
	await never


func _stop_with_a_local(other):
	var local = Witness.new(other.stop)
	await never
	return local != null


## Returns the last handle, and puts a weak reference to the first into `first`.
func _chain_of_joins(first):
	var last = runner.start(next_ping)
	first.append(weakref(last))
	for index in CHAIN:
		last = runner.start(_one_more_than.bind(last))
	return last


func _one_more_than(handle):
	return await handle.join() + 1


func _wrap(handle):
	return [handle]


func _check_all_stopped(handles):
	var stopped = handles.filter(func(handle): return handle.state == CoroutineHandle.STATE_STOPPED)
	check_eq(stopped.size(), handles.size(), "stopped")
	check_eq(runner.get_count(), 0)


## A function of its own, since temporaries hold the chain until it returns.
func _chain_of_results():
	var last = runner.start(now)
	var first = weakref(last)
	for index in CHAIN:
		last = runner.start(_wrap.bind(last))
	check_eq(last.state, CoroutineHandle.STATE_COMPLETED)
	return first
