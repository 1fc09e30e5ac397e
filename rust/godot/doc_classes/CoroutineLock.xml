<?xml version="1.0" encoding="UTF-8" ?>
<class name="CoroutineLock" inherits="RefCounted" keywords="mutex, semaphore, turn">
	<brief_description>
		Lets one coroutine, or a few, go on at a time.
	</brief_description>
	<description>
		Waiters are served first come, first served. One that is paused or held keeps its place, but is passed over. One that is stopped, times out or loses a race has taken nothing.
		[codeblock]
		var door := CoroutineLock.new()

		func pass_door(walker):
			var _guard: CoroutineGuard = await door.acquire()
			await runner.move_to(walker, Vector2(100, 0), 0.5)
		[/codeblock]
		It is for coroutines, which all run on the main thread. To keep threads apart, use a [Mutex].
	</description>
	<tutorials>
		<link title="Locks">$SOURCE_URL/docs/coordination.md#locks</link>
	</tutorials>
	<methods>
		<method name="acquire">
			<return type="Variant" />
			<description>
				Waits for a permit, and gives a [CoroutineGuard] to keep in a local variable. It ends at once if a permit is free. The permit comes back when the guard goes out of scope or is released, and at the latest when the coroutine ends, however it ends. Outside a coroutine, it comes back at the latest when the function's object is freed.
				A coroutine that holds every permit itself fails here, since it would wait for ever. Any other function gets the same error, and goes on with [code]null[/code]. For a limit, pass this wait to [method CoroutineRunner.wait_timeout].
				In a loop, use [method run]; [CoroutineGuard] says why.
			</description>
		</method>
		<method name="run">
			<return type="Variant" />
			<param index="0" name="callable" type="Callable" />
			<description>
				Waits for a permit, runs [param callable] as a child, and gives its result, or [code]null[/code] if it is stopped or fails. The permit comes back after its cleanups, however it ends.
				Without [code]await[/code], it still runs when its turn comes. Outside a coroutine, it runs on the global runner.
			</description>
		</method>
		<method name="try_acquire">
			<return type="CoroutineGuard" />
			<description>
				Like [method acquire], without waiting. Returns [code]null[/code] if each permit is held, or is about to be taken by a waiter.
			</description>
		</method>
	</methods>
	<members>
		<member name="permits" type="int" setter="set_permits" getter="get_permits">
			How many may hold the lock at a time; [code]1[/code] by default, and at least that. Lowering it takes no permit from a holder.
		</member>
	</members>
</class>
