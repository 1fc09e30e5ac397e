<?xml version="1.0" encoding="UTF-8" ?>
<class name="CoroutineResult" inherits="RefCounted" keywords="await, timeout">
	<brief_description>
		Tells how a wait ended, and with what value.
	</brief_description>
	<description>
		[method CoroutineRunner.wait_signal], [method CoroutineRunner.wait_timeout], [method CoroutineRunner.wait_all], [method CoroutineRunner.wait_any], [method CoroutinePromise.wait] and [method CoroutineChannel.receive] give one. Its properties are read-only. Like any object it is always true in an [code]if[/code], so test [member ok].
		[codeblock]
		func watch(button):
			var result: CoroutineResult = await runner.wait_signal(button.toggled, 2.0)
			if result.ok:
				return "on" if result.value else "off"
			return "too slow" if result.timed_out else "freed"
		[/codeblock]
	</description>
	<tutorials>
		<link title="Waits">$SOURCE_URL/docs/waits.md</link>
	</tutorials>
	<members>
		<member name="error" type="String" setter="" getter="get_error">
			Why a [CoroutinePromise] was rejected; otherwise empty.
		</member>
		<member name="index" type="int" setter="" getter="get_index">
			The winner's place among the items of [method CoroutineRunner.wait_any]; for other waits, [code]-1[/code].
		</member>
		<member name="ok" type="bool" setter="" getter="is_ok">
			Whether the signal was emitted, the promise was resolved, a value was received, all items completed, or the winning item completed. An item that was stopped or failed, or whose emitter was freed, has not.
		</member>
		<member name="timed_out" type="bool" setter="" getter="is_timed_out">
			Whether the wait's timeout passed first.
		</member>
		<member name="value" type="Variant" setter="" getter="get_value">
			For a signal, what [code]await[/code] would give: [code]null[/code], its one argument, or an [Array] of them. For [method CoroutineRunner.wait_all], an [Array] of the items' values, with [code]null[/code] for those that did not complete. For [method CoroutineRunner.wait_any], the winner's value, and for [method CoroutineRunner.wait_timeout] the item's.
		</member>
	</members>
</class>
