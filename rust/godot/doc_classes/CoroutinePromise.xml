<?xml version="1.0" encoding="UTF-8" ?>
<class name="CoroutinePromise" inherits="RefCounted" keywords="future, deferred, once, event">
	<brief_description>
		A value or an error that comes once, for any number of waiters.
	</brief_description>
	<description>
		Unlike a signal, it cannot be missed: those who wait early, late or repeatedly all get the same outcome. Every method but [method wait] works on any thread.
		[codeblock]
		var level_name := CoroutinePromise.new()

		func title():
			var result: CoroutineResult = await level_name.wait()
			return result.value if result.ok else result.error
		[/codeblock]
		If its last reference goes while it is unsettled, it is rejected.
	</description>
	<tutorials>
		<link title="Promises">$SOURCE_URL/docs/coordination.md#promises</link>
	</tutorials>
	<methods>
		<method name="is_settled">
			<return type="bool" />
			<description>
				Whether it has been resolved or rejected.
			</description>
		</method>
		<method name="reject">
			<return type="bool" />
			<param index="0" name="error" type="String" />
			<description>
				Settles it with [param error], which waiters find in [member CoroutineResult.error]. Returns [code]false[/code], and changes nothing, if it was settled already.
				If the promise is freed before any waiter has got the error, debug builds warn.
			</description>
		</method>
		<method name="resolve">
			<return type="bool" />
			<param index="0" name="value" type="Variant" default="null" />
			<description>
				Settles it with [param value]. Its waiters go on later in this frame; after a call from another thread, in the next. Returns [code]false[/code], and changes nothing, if it was settled already.
			</description>
		</method>
		<method name="wait">
			<return type="Variant" />
			<param index="0" name="timeout" type="float" default="inf" />
			<description>
				Waits until it is settled or [param timeout] game seconds have passed, and gives a [CoroutineResult], which is [member CoroutineResult.ok] if it was resolved. It ends at once if it is settled.
			</description>
		</method>
	</methods>
</class>
