<?xml version="1.0" encoding="UTF-8" ?>
<class name="CoroutineHandle" inherits="RefCounted" keywords="await, async, task, cancel">
	<brief_description>
		Controls one coroutine, and keeps its result.
	</brief_description>
	<description>
		[method CoroutineRunner.start] and its kin return a handle. Dropping it does not stop the coroutine, and it stays valid after the end. [method pause], [method resume] and [method stop] are safe at any time, repeated, and from inside the coroutine.
		[codeblock]
		var blinking: CoroutineHandle

		func start_blinking():
			blinking = runner.start(func():
				runner.on_exit(show)
				while true:
					visible = not visible
					await runner.wait_seconds(0.1)
			)

		func stop_blinking():
			blinking.stop()
		[/codeblock]
	</description>
	<tutorials>
		<link title="Lifetime">$SOURCE_URL/docs/lifetime.md</link>
		<link title="Pausing, speed and skipping">$SOURCE_URL/docs/skipping.md</link>
	</tutorials>
	<methods>
		<method name="end_skip">
			<return type="void" />
			<description>
				Ends the [method skip] that this coroutine is part of, and any [method CoroutineRunner.fast_forward] at infinite speed. The rest plays at its normal pace, and each wait keeps the time that it has left. Call it from inside before a choice that the player has to see, or from outside when a skip key is let go.
			</description>
		</method>
		<method name="get_info">
			<return type="Dictionary" />
			<description>
				Returns every property of this handle under its name, and also:
				- [code]held[/code]: whether its owner, its runner or a paused parent keeps it from stepping;
				- [code]held_by[/code]: the cause of that in words, with the name of the node; else empty;
				- [code]waiting_on[/code]: its wait, in words;
				- [code]wait_time[/code]: the game seconds spent in that wait;
				- [code]steps[/code]: how many steps it has taken;
				- [code]parent_id[/code]: the [member id] of its parent, or [code]0[/code];
				- [code]cpu_usec[/code]: the microseconds spent in its steps while [member CoroutineRunner.profiling] was on;
				- [code]started_at[/code]: the file and line that started it, if profiling was on then and the engine keeps a call stack, as debug builds do.
			</description>
		</method>
		<method name="get_stack">
			<return type="Dictionary[]" />
			<description>
				Returns where the coroutine is suspended: one entry for each call that awaits, innermost first, with [code]source[/code], [code]function[/code] and [code]line[/code] as in [method @GDScript.get_stack]. It is empty before the start and after the end, except that a coroutine which has failed keeps the calls that awaited then.
				For a GDScript coroutine it is always empty in release builds. A Rust coroutine has one entry: the place of its wait, or else of its spawn. A C# coroutine has a line for each call that awaits a [code]Wait[/code], and [code]0[/code] for the others.
			</description>
		</method>
		<method name="is_done">
			<return type="bool" />
			<description>
				Returns [code]true[/code] if the coroutine has completed, been stopped or failed.
			</description>
		</method>
		<method name="is_skipping">
			<return type="bool" />
			<description>
				Returns [code]true[/code] from a [method skip] of this coroutine or an ancestor until its end or [method end_skip], and during any [method CoroutineRunner.fast_forward] at infinite speed. Use it to leave out sounds. A wait for the player is better raced against [method CoroutineRunner.wait_skip], since the skip may begin while it waits.
				[codeblock]
				func show_line():
					show()
					if not runner.get_current().is_skipping():
						await runner.wait_action(&amp;"ui_accept")
					hide()
				[/codeblock]
			</description>
		</method>
		<method name="join">
			<return type="Variant" />
			<description>
				Waits for the coroutine's end, and gives its [member result]; at once if it has ended. Any number of callers may join. A coroutine that joins itself fails.
				[codeblock]
				func play_round(units):
					for unit in units:
						# As a child, so that the round goes on if the unit is freed in its turn.
						await runner.start_child(unit.take_turn).join()
				[/codeblock]
			</description>
		</method>
		<method name="pause">
			<return type="void" />
			<description>
				Freezes the coroutine and its children: they take no step, and their game time stands still. The first emission of the signal that one awaits is kept for it. With [member drives_sources], an awaited tween, timer, animation or sound stands still too.
			</description>
		</method>
		<method name="restart">
			<return type="CoroutineHandle" />
			<description>
				Stops the coroutine with [constant REASON_REPLACED], starts its [Callable] again with the same settings, and returns the new handle. Works after the end too, except for a lambda that uses the [code]self[/code] of a [RefCounted]: the handle lets go of that at the end, so as not to keep the object alive.
			</description>
		</method>
		<method name="resume">
			<return type="void" />
			<description>
				Undoes [method pause]. An emission that was kept is delivered in the next frame.
			</description>
		</method>
		<method name="skip">
			<return type="void" />
			<description>
				Plays the coroutine and its children to the end within this frame. Timed waits, frame waits, [method CoroutineRunner.move_to], awaited tweens and animations, and what was given to [method CoroutineRunner.drive] go by one clock of 60 frames a second, so everything happens in the order in which it would have. Other waits, their timeouts and endless tweens still take their time. At an animation this call returns, and the skip goes on among the deferred calls of the frame, as it does after a signal. A source whose node is queued for freeing makes the skip wait for the next frame. After 100,000 steps it logs an error and runs on normally.
				[codeblock]
				var cutscene: CoroutineHandle

				func _unhandled_input(event):
					if cutscene and event.is_action_pressed(&amp;"ui_cancel"):
						cutscene.skip()
				[/codeblock]
			</description>
		</method>
		<method name="start">
			<return type="CoroutineHandle" />
			<description>
				Starts a coroutine made by [method CoroutineRunner.create], and returns this handle. Does nothing to any other.
			</description>
		</method>
		<method name="stop">
			<return type="void" />
			<description>
				Stops the coroutine and its children, and runs their cleanups. With [member drives_sources], the tween, timer, animation or sound that it awaits ends too. From outside, not one more line of it runs. From inside, it runs on to its next [code]await[/code] or its return.
			</description>
		</method>
	</methods>
	<members>
		<member name="drives_sources" type="bool" setter="set_drives_sources" getter="is_driving_sources">
			If [code]true[/code], the default, what the coroutine awaits is paused, scaled, skipped and stopped with it: a [SceneTreeTimer], a [Tween] or [Tweener], the end of an [AnimationPlayer]'s or an animated sprite's animation, or an audio player's [code]finished[/code]. So is the node in [method CoroutineRunner.wait_animation] and [method CoroutineRunner.wait_audio]. A speed does not change a sound.
			The game's pause and a disabled or freed owner leave tweens and players to the engine, but a [SceneTreeTimer] stands still whenever the coroutine does. A source that another function awaits too is left alone, and so is a clip or a sound that has been played in its place.
			It begins as the parent's value, or else as [member CoroutineRunner.drives_sources]. Setting it also sets it for the children.
		</member>
		<member name="elapsed" type="float" setter="" getter="get_elapsed">
			The game seconds from its start until now, or until its end. Read-only.
		</member>
		<member name="error" type="String" setter="" getter="get_error">
			Why the coroutine failed, with file and line where they are known; else empty. Read-only.
		</member>
		<member name="id" type="int" setter="" getter="get_id">
			A number that no other coroutine has or will have. Read-only.
		</member>
		<member name="ignore_time_scale" type="bool" setter="set_ignore_time_scale" getter="is_ignoring_time_scale">
			If [code]true[/code], the game time of this coroutine and its children leaves out [member Engine.time_scale], and the speed of a finite [method CoroutineRunner.fast_forward].
		</member>
		<member name="name" type="StringName" setter="set_name" getter="get_name">
			The name that [method CoroutineRunner.find], [method CoroutineRunner.replace] and error messages use. By default, that of the method.
		</member>
		<member name="owner" type="Object" setter="set_owner" getter="get_owner">
			The coroutine stops when this object is freed, and is held while it is a [Node] that cannot process. A [RefCounted] owner is kept alive until the end. By default, the object of the [Callable]; a static function, or a lambda that does not use [code]self[/code], has no owner.
		</member>
		<member name="priority" type="int" setter="set_priority" getter="get_priority">
			In a frame, coroutines with a higher priority step first, and equal ones in start order. By default, [code]0[/code].
		</member>
		<member name="process_callback" type="int" setter="set_process_callback" getter="get_process_callback" enum="CoroutineRunner.ProcessCallback">
			The kind of frame that moves this coroutine. By default, its parent's, or else the runner's [member CoroutineRunner.process_callback]. A change applies to the current wait too.
		</member>
		<member name="process_mode" type="int" setter="set_process_mode" getter="get_process_mode" enum="Node.ProcessMode">
			When this coroutine is held. With [constant Node.PROCESS_MODE_INHERIT], the default, it takes its parent's mode, and without one it is held with its [member owner]. The other modes decide alone, wherever the owner is: [constant Node.PROCESS_MODE_ALWAYS] is never held, though [method pause] still pauses it. A [Tween] keeps its own pause mode.
			[codeblock]
			signal closed

			func show_modal():
				runner.get_current().process_mode = Node.PROCESS_MODE_ALWAYS
				runner.on_exit(get_tree().set_pause.bind(false))
				get_tree().paused = true
				await closed
			[/codeblock]
		</member>
		<member name="result" type="Variant" setter="" getter="get_result">
			The function's return value once it has completed, and else [code]null[/code]. Read-only.
		</member>
		<member name="speed_scale" type="float" setter="set_speed_scale" getter="get_speed_scale">
			Multiplies game time for this coroutine and its children. It must be finite and not negative. By default, [code]1.0[/code].
		</member>
		<member name="state" type="int" setter="" getter="get_state" enum="CoroutineHandle.State">
			Where the coroutine is in its life. Read-only.
		</member>
		<member name="stop_reason" type="int" setter="" getter="get_stop_reason" enum="CoroutineHandle.StopReason">
			Why the coroutine was stopped. Read-only.
		</member>
		<member name="tags" type="StringName[]" setter="set_tags" getter="get_tags">
			Labels for [method CoroutineRunner.get_tagged]. Reading gives a copy, so assign a whole array to change them.
		</member>
	</members>
	<signals>
		<signal name="ended">
			<param index="0" name="result" type="Variant" />
			<description>
				Emitted once, however the coroutine ends, after its cleanups. A function that never waits has ended before you can connect; [method join] works then too, and a coroutine that awaits this signal after the end goes on at once. Afterwards, listeners that could keep the handle alive are disconnected: lambdas, and methods that are bound to a [RefCounted], an [Array], a [Dictionary] or a [Callable].
			</description>
		</signal>
	</signals>
	<constants>
		<constant name="STATE_READY" value="0" enum="State">
			It was made by [method CoroutineRunner.create], and has not been started. Or it waits for its turn after [method CoroutineRunner.enqueue].
		</constant>
		<constant name="STATE_RUNNING" value="1" enum="State">
			It has started and not ended. It may be waiting, held, or paused through a parent.
		</constant>
		<constant name="STATE_PAUSED" value="2" enum="State">
			It was paused by its own [method pause].
		</constant>
		<constant name="STATE_COMPLETED" value="3" enum="State">
			Its function returned. See [member result].
		</constant>
		<constant name="STATE_STOPPED" value="4" enum="State">
			It was ended early. See [member stop_reason].
		</constant>
		<constant name="STATE_FAILED" value="5" enum="State">
			It was given a bad argument, its Rust code failed, or, in a debug build, a script error aborted it. See [member error].
		</constant>
		<constant name="REASON_NONE" value="0" enum="StopReason">
			It has not been stopped.
		</constant>
		<constant name="REASON_REQUESTED" value="1" enum="StopReason">
			It was stopped on request, as by [method stop].
		</constant>
		<constant name="REASON_REPLACED" value="2" enum="StopReason">
			It was replaced or restarted.
		</constant>
		<constant name="REASON_OWNER_FREED" value="3" enum="StopReason">
			Its [member owner] was freed.
		</constant>
		<constant name="REASON_PARENT_ENDED" value="4" enum="StopReason">
			Its parent ended.
		</constant>
		<constant name="REASON_SOURCE_FREED" value="5" enum="StopReason">
			A plain [code]await[/code] in it could never resume: the emitter or the called object was freed, the [Tween] was killed, or the script was reloaded.
		</constant>
		<constant name="REASON_RUNNER_FREED" value="6" enum="StopReason">
			Its runner was freed, or the game is quitting.
		</constant>
	</constants>
</class>
