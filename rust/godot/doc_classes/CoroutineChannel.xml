<?xml version="1.0" encoding="UTF-8" ?>
<class name="CoroutineChannel" inherits="RefCounted" keywords="queue, message, mailbox, stream, buffer">
	<brief_description>
		Passes values from senders to receivers, in order and without loss.
	</brief_description>
	<description>
		Each value goes to one receiver. Those who wait are served first come, first served; one that is paused or held keeps its place, but is passed over. A wait that is stopped, times out or loses a race has sent and taken nothing.
		[codeblock]
		var hits := CoroutineChannel.new()

		func total_damage():
			var total := 0
			while true:
				var hit: CoroutineResult = await hits.receive()
				if not hit.ok:
					return total
				total += hit.value
		[/codeblock]
		Everything but [method send] and [method receive] works on any thread. [method CoroutineRunner.listen] makes a channel of a signal.
	</description>
	<tutorials>
		<link title="Channels">$SOURCE_URL/docs/coordination.md#channels</link>
	</tutorials>
	<methods>
		<method name="close">
			<return type="void" />
			<description>
				Refuses every send from now on, also those that are waiting. The values that it has can still be received.
			</description>
		</method>
		<method name="receive">
			<return type="Variant" />
			<param index="0" name="timeout" type="float" default="inf" />
			<description>
				Waits for the next value, for up to [param timeout] game seconds, and gives a [CoroutineResult]. That is not [member CoroutineResult.ok] after a timeout, or once the channel is closed and empty. It ends at once if there is a value and nobody else is waiting. Without [code]await[/code], it takes a value only if it can return it at once: a kept one stands in line only while it is awaited.
			</description>
		</method>
		<method name="send">
			<return type="Variant" />
			<param index="0" name="value" type="Variant" />
			<description>
				Sends [param value]. With [constant OVERFLOW_WAIT] it first waits for room; otherwise it ends at once. Gives [code]false[/code] if the channel is closed, or has dropped this value.
				Without [code]await[/code], the value is still sent once there is room. Only [code]await[/code] gives the [code]true[/code]: a send that has found room returns a [Signal], by which a group can withdraw it. A coroutine goes on from that in the same step, and any other function later in the same frame. To get a [bool] without waiting, use [method try_send]. Pass a send to a group straight away: a value that has been received cannot be withdrawn.
			</description>
		</method>
		<method name="size">
			<return type="int" />
			<description>
				How many values have been sent and not yet received.
			</description>
		</method>
		<method name="try_send">
			<return type="bool" />
			<param index="0" name="value" type="Variant" />
			<description>
				Like [method send], but returns [code]false[/code] where that would wait.
			</description>
		</method>
	</methods>
	<members>
		<member name="capacity" type="int" setter="set_capacity" getter="get_capacity">
			How many values it keeps; [code]256[/code] by default. With [code]0[/code], it has room only for the receivers that are waiting. Lowering it drops nothing.
		</member>
		<member name="dropped" type="int" setter="" getter="get_dropped">
			How many values [member overflow] has dropped.
		</member>
		<member name="overflow" type="int" setter="set_overflow" getter="get_overflow" enum="CoroutineChannel.Overflow">
			What a send does when the channel is full; [constant OVERFLOW_WAIT] by default.
		</member>
	</members>
	<constants>
		<constant name="OVERFLOW_WAIT" value="0" enum="Overflow">
			It waits for room.
		</constant>
		<constant name="OVERFLOW_DROP_OLDEST" value="1" enum="Overflow">
			The oldest value is dropped to make room.
		</constant>
		<constant name="OVERFLOW_DROP_NEWEST" value="2" enum="Overflow">
			Its own value is dropped.
		</constant>
	</constants>
</class>
