extends RefCounted
## Rust coroutines that do not end by themselves, for the solo scene that quits with them pending.


## Each Callable starts one, and returns its handle.
static func starts(case):
	var enemy = func(): return case.add(SampleEnemy.new())
	var tween = func():
		var made = case.create_tween()
		made.tween_interval(100.0)
		return made
	return [
		func(): return enemy.call().patrol(),
		func(): return enemy.call().stun(case, 100.0),
		func(): return enemy.call().next_hit(case),
		func(): return SampleForeign.gdext_signal(case, enemy.call()),
		func(): return SampleForeign.channel(case, 1_000_000),
		func(): return SampleWaits.real_seconds(case, 0.0, 100.0),
		func(): return SampleWaits.until(case, func(): return false, 100.0),
		func(): return SampleWaits.tween(case, tween.call()),
		func(): return SampleControl.hoard(case, RefCounted.new()),
		func(): return SampleGroups.all(case, [1000, 2000]),
	]
