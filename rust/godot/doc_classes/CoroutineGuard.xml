<?xml version="1.0" encoding="UTF-8" ?>
<class name="CoroutineGuard" inherits="RefCounted" keywords="defer, finally, scope, cleanup">
	<brief_description>
		Cleans up when the local variable that holds it goes out of scope.
	</brief_description>
	<description>
		[method CoroutineRunner.on_scope_exit] gives one, and so does [method CoroutineLock.acquire]. Keep it in a local variable: a guard that is not kept cleans up at once.
		It cleans up once: when its last reference goes, at [method release], or when the coroutine that made it ends, whichever is first. When that coroutine is stopped or its owner is freed, its guards and its [method CoroutineRunner.on_exit] cleanups run last added first. When a function returns, GDScript drops its locals in the order of their declaration.
		GDScript keeps a loop's locals until they are assigned again, so a guard in a loop outlives its round. Call [method release] at the end of the round, or move the round into a function.
		A guard that is returned by an item of [method CoroutineRunner.wait_any], [method CoroutineRunner.wait_all] or [method CoroutineRunner.wait_timeout], or by the function of [method CoroutineLock.run], passes to the coroutine that awaits that wait. It may lie in an [Array], a [Dictionary] or a [CoroutineResult].
		Outside a coroutine, it does not clean up if its node is freed during an [code]await[/code]: Godot 4.6 leaks the locals of such a function.
		If another thread drops the last reference, it cleans up on the main thread, at the start of the next frame.
	</description>
	<tutorials>
		<link title="Scopes">$SOURCE_URL/docs/lifetime.md#scopes</link>
	</tutorials>
	<methods>
		<method name="release">
			<return type="void" />
			<description>
				Cleans up now, unless that has happened already.
			</description>
		</method>
	</methods>
</class>
