<?xml version="1.0" encoding="UTF-8" ?>
<class name="CoroutineRunner" inherits="Node" keywords="await, async, yield, task, cancel">
	<brief_description>
		Runs GDScript functions as coroutines that can be stopped, paused and inspected.
	</brief_description>
	<description>
		A runner takes over an ordinary function, with its nested calls and its plain [code]await[/code]s, and gives you a [CoroutineHandle] to control it. [method get_global] gives a runner that is always there. Add one to a scene when a group of coroutines needs settings of its own. The other examples assume a variable [code]runner[/code] like this one.
		[codeblock]
		var runner := CoroutineRunner.get_global()

		func _ready():
			runner.replace(self, &amp;"brain", patrol)

		func patrol():
			while true:
				await runner.move_to(self, Vector2(200, 0), 2.0)
				await runner.move_to(self, Vector2.ZERO, 2.0)

		func stun(seconds):
			# Stops the patrol, wherever it is.
			runner.replace(self, &amp;"brain", func():
				await runner.wait_seconds(seconds)
				runner.replace(self, &amp;"brain", patrol)
			)
		[/codeblock]
		[b]Without starting anything:[/b] [member pauses_awaits] makes every [code]await[/code] of a scene pause with its node, and [method stop_awaits] ends them.
		[b]Owners:[/b] A coroutine stops when its [member CoroutineHandle.owner] is freed. While an owner node is outside the tree or cannot process, the coroutine is [i]held[/i]: it takes no step and its game time stands still. Without an owner node, the runner's [member Node.process_mode] decides. A runner outside the tree holds all of its coroutines but the manual ones.
		[b]Waits:[/b] A wait is a value, which you can await at once, later, again, or in several functions, or pass to [method wait_all] or [method wait_any]. It counts from its making, on the clock of the coroutine that made it, and on the runner's once that has ended. Outside a coroutine it counts while the runner or the awaiting function's node can process. [i]Game time[/i] is the engine's delta times the [member speed_scale] of the runner, of the coroutine and of its parents. A length of zero or less waits one frame. A timeout is in game seconds, is [constant @GDScript.INF] by default, and is not shortened by [method CoroutineHandle.skip].
		[b]Errors:[/b] A bad argument logs one error. A call that starts a coroutine then returns a failed handle, and a wait fails its coroutine. Use a runner from the main thread only.
		[b]Note:[/b] A function that is called without [code]await[/code] is no part of the calling coroutine, and runs on when that is stopped. Use [method start_child] for it.
	</description>
	<tutorials>
		<link title="Getting started">$SOURCE_URL/docs/getting-started.md</link>
		<link title="Plain awaits">$SOURCE_URL/docs/awaits.md</link>
		<link title="Waits">$SOURCE_URL/docs/waits.md</link>
		<link title="Pausing, speed and skipping">$SOURCE_URL/docs/skipping.md</link>
		<link title="Recipes">$SOURCE_URL/docs/recipes.md</link>
	</tutorials>
	<methods>
		<method name="advance">
			<return type="void" />
			<param index="0" name="delta" type="float" />
			<description>
				Runs one frame of [param delta] seconds for the coroutines with [constant CALLBACK_MANUAL]. Works outside the tree too.
			</description>
		</method>
		<method name="checkpoint">
			<return type="Variant" />
			<description>
				Goes on at once while this frame's budget lasts, and else in the next frame. Each call counts as a step. See [member frame_budget_usec] and [member max_steps_per_frame].
				[codeblock]
				func plant_trees(count):
					runner.frame_budget_usec = 2000
					for i in count:
						add_child(Sprite2D.new())
						await runner.checkpoint()
				[/codeblock]
			</description>
		</method>
		<method name="create">
			<return type="CoroutineHandle" />
			<param index="0" name="callable" type="Callable" />
			<description>
				Returns a handle in [constant CoroutineHandle.STATE_READY]. Nothing runs until you call [method CoroutineHandle.start].
				[codeblock]
				func start_in_slow_motion(body):
					var handle = runner.create(body)
					handle.speed_scale = 0.5
					return handle.start()
				[/codeblock]
			</description>
		</method>
		<method name="drive">
			<return type="Object" />
			<param index="0" name="source" type="Object" />
			<description>
				Makes a [Tween], [SceneTreeTimer], [Timer], [AnimationPlayer], animated sprite or audio player follow the current coroutine from now on, whether it is awaited or not. It is paused, held, scaled and skipped with the coroutine. If the coroutine is stopped or fails, the source is stopped. If the coroutine completes, the source plays on by itself. Returns [param source].
				A source follows only the coroutine that has driven it last. Its speed is at most 1000 times its own, and a change of speed takes effect in the next frame. It keeps its own kind of frame, its pause mode and [member Engine.time_scale]. Your settings stay as they are, because the runner moves the source on in place of the engine. Only these traces remain:
				- A [SceneTreeTimer]'s time left is wrong by up to a frame between two frames, and is stretched in its last frames.
				- A pause sets an audio player's [code]stream_paused[/code]. A speed changes neither its pitch nor its pace, except that [code]0.0[/code] pauses it.
				- An [AnimationMixer] whose callback mode is manual is neither paused nor scaled.
				Outside a coroutine, or for another class, this is an error and changes nothing.
			</description>
		</method>
		<method name="dump">
			<return type="String" />
			<description>
				Returns the tree of this runner's live coroutines as text: for each its state, the cause of a hold, what it waits for and its [method CoroutineHandle.get_stack]. Coroutines of one name and state that wait at the same lines are counted, not repeated. After them come the waits of this runner that are outside any coroutine, and the whole game's waiting functions that no runner has started. The text is for people, and its form may change.
			</description>
		</method>
		<method name="enqueue">
			<return type="CoroutineHandle" />
			<param index="0" name="owner" type="Object" />
			<param index="1" name="name" type="StringName" />
			<param index="2" name="callable" type="Callable" />
			<description>
				Starts [param callable] once every earlier coroutine of this runner with this [param owner] and [param name] has ended and been cleaned up: later in that frame, or at once if there is none.
				Until then it is in [constant CoroutineHandle.STATE_READY], but is found, counted and stopped like a running one. A stop just takes it out of the queue. [method replace] and [method stop_named] clear the queue, and [method CoroutineHandle.restart] keeps its place.
			</description>
		</method>
		<method name="fast_forward">
			<return type="CoroutineHandle" />
			<param index="0" name="until" type="Variant" />
			<param index="1" name="speed" type="float" default="inf" />
			<param index="2" name="limit" type="float" default="600.0" />
			<description>
				Plays the whole game [param speed] times as fast until [param until], which is any item of [method wait_any], has ended. The engine really plays, so timers, tweens and physics keep in step, and a physics tick keeps its length. Scripts use [member Engine.time_scale] as ever. While that is below what it was at this call, the pace is normal. No frame holds more than 1/15 s, so higher speeds come from more frames, and the game is slower than [param speed] where the machine or the display cannot give those. See also [method get_game_speed].
				Returns a coroutine without an owner, whose result is a [CoroutineResult]. While that is paused, and once it is stopped, the pace is normal. If [param until] is a coroutine, the fast-forward runs exactly while that one can. A [Callable] is started as by [method start], and plays on when the fast-forward is stopped. Of several at once, the fastest counts. A speed or a limit that is NaN or not above [code]0[/code] is an error, and so is a call in the editor.
				At [constant @GDScript.INF], the whole game is being skipped. [method wait_skip] ends in every coroutine, any [method CoroutineHandle.end_skip] stops the fast-forward, and sounds keep to game time. The pace is normal while [param until] waits only for a press, a thread, a load, real time, or a signal or the like under a timeout. After [param limit] game seconds, the result is [member CoroutineResult.timed_out], and [param until] plays on. Finite speeds have no limit.
				[codeblock]
				func skip_cutscene(cutscene):
					runner.fast_forward(cutscene)
				[/codeblock]
			</description>
		</method>
		<method name="find">
			<return type="CoroutineHandle" />
			<param index="0" name="owner" type="Object" />
			<param index="1" name="name" type="StringName" />
			<description>
				Returns the live coroutine of this runner that has this [param owner] and [param name], or [code]null[/code]. Other runners are not searched.
			</description>
		</method>
		<method name="get_awaits">
			<return type="Dictionary[]" />
			<param index="0" name="object" type="Object" default="null" />
			<description>
				Returns the waiting functions that no runner has started, oldest first: those of [param object] itself, or of the whole game. Each has [code]object[/code], [code]waiting_on[/code] and [code]held[/code], and in debug builds [code]function[/code], [code]source[/code] and [code]line[/code]. The object is [code]null[/code] for a static function, and for a lambda that does not use [code]self[/code]. Godot forgets a function once the object of its signal is freed, so that one is not listed.
			</description>
		</method>
		<method name="get_coroutines">
			<return type="CoroutineHandle[]" />
			<description>
				Returns this runner's live coroutines, in start order.
			</description>
		</method>
		<method name="get_count">
			<return type="int" />
			<description>
				Returns how many of this runner's coroutines have started and not ended.
			</description>
		</method>
		<method name="get_current">
			<return type="CoroutineHandle" />
			<description>
				Returns the innermost coroutine on the call stack, or [code]null[/code].
			</description>
		</method>
		<method name="get_game_speed">
			<return type="float" />
			<description>
				Returns how many times as fast a [method fast_forward] is playing this frame, or [code]1.0[/code] at the normal pace. It is always finite. Divide a delta by it to keep a camera or a menu at its own pace.
			</description>
		</method>
		<method name="get_global" qualifiers="static">
			<return type="CoroutineRunner" />
			<description>
				Returns a runner that outlives scene changes. Any object can use it, also in [method Object._init] and [method Node._ready], and it stays valid while the game's objects are freed at a quit. Any thread may get it, but only the main thread may call its methods.
			</description>
		</method>
		<method name="get_owned_by">
			<return type="CoroutineHandle[]" />
			<param index="0" name="object" type="Object" />
			<description>
				Returns this runner's live coroutines that [param object] owns, in start order.
			</description>
		</method>
		<method name="get_shake_offset">
			<return type="Vector2" />
			<param index="0" name="camera" type="Node" />
			<description>
				Returns how far [method shake] moves the picture of [param camera] at present, in world units. That is the sum of all layers and runners, also without a display. For a [Camera3D], x is to the right and y is up.
			</description>
		</method>
		<method name="get_tagged">
			<return type="CoroutineHandle[]" />
			<param index="0" name="tag" type="StringName" />
			<description>
				Returns this runner's live coroutines that have [param tag] among their [member CoroutineHandle.tags], in start order.
			</description>
		</method>
		<method name="is_internal_node" qualifiers="static">
			<return type="bool" />
			<param index="0" name="node" type="Node" />
			<description>
				Returns [code]true[/code] if [param node] is the internal child that a runner, the owner of a coroutine or a node under [member pauses_awaits] gets. Use it to pass over those in code that walks the tree or listens to [signal SceneTree.node_added].
			</description>
		</method>
		<method name="listen">
			<return type="CoroutineChannel" />
			<param index="0" name="signal" type="Signal" />
			<param index="1" name="capacity" type="int" default="-1" />
			<description>
				Returns a channel that gets each emission of [param signal] from now on, as the value that [code]await[/code] would give. So none is missed while its receiver is busy, paused or held.
				By default it loses nothing, and closes with an error at a million unreceived values. With a [param capacity], a full channel drops its oldest value, and debug builds warn the first time. It closes when the emitter is freed, and disconnects when it is closed or its last reference goes.
			</description>
		</method>
		<method name="move_to">
			<return type="Variant" />
			<param index="0" name="node" type="Node" />
			<param index="1" name="target" type="Variant" />
			<param index="2" name="duration" type="float" />
			<param index="3" name="transition" type="int" enum="Tween.TransitionType" default="0" />
			<param index="4" name="ease" type="int" enum="Tween.EaseType" default="2" />
			<description>
				Moves the position of [param node] to [param target] in [param duration] game seconds: a [Node2D] or [Control] to a [Vector2], or a [Node3D] to a [Vector3]. Gives [code]true[/code] once it is exactly there, or [code]false[/code] if it is freed. The node moves even if this is not awaited.
				[param transition] and [param ease] choose one of [Tween]'s curves. The default is a constant speed.
				[codeblock]
				func hop():
					await runner.move_to($Sprite2D, Vector2(0, -40), 0.25)
					await runner.move_to($Sprite2D, Vector2.ZERO, 0.25)
				[/codeblock]
			</description>
		</method>
		<method name="on_exit">
			<return type="void" />
			<param index="0" name="callable" type="Callable" />
			<description>
				Calls [param callable] once when the current coroutine ends, however it ends. Cleanups run in reverse order, the last added first.
				[codeblock]
				func freeze(seconds):
					modulate = Color.BLUE
					runner.on_exit(func(): modulate = Color.WHITE)
					await runner.wait_seconds(seconds)
				[/codeblock]
			</description>
		</method>
		<method name="on_scope_exit">
			<return type="CoroutineGuard" />
			<param index="0" name="callable" type="Callable" />
			<description>
				Returns a guard to keep in a local variable. [param callable] runs once: when that variable goes out of scope, at [method CoroutineGuard.release], or when the current coroutine ends, whichever is first. Unlike [method on_exit], it suits a helper that a long coroutine calls again and again, and it works outside coroutines too.
				[codeblock]
				func flash(sprite):
					sprite.modulate = Color.RED
					var _guard := runner.on_scope_exit(func(): sprite.modulate = Color.WHITE)
					await runner.wait_seconds(0.1)
				[/codeblock]
			</description>
		</method>
		<method name="replace">
			<return type="CoroutineHandle" />
			<param index="0" name="owner" type="Object" />
			<param index="1" name="name" type="StringName" />
			<param index="2" name="callable" type="Callable" />
			<description>
				Stops the coroutine of this runner that has this [param owner] and [param name], then starts [param callable] under them. The old one's cleanup always comes before the new one's first line. If the old one is on the call stack, the new one starts as soon as it has ended.
			</description>
		</method>
		<method name="shake">
			<return type="CoroutineHandle" />
			<param index="0" name="camera" type="Node" />
			<param index="1" name="duration" type="float" />
			<param index="2" name="magnitude" type="float" />
			<param index="3" name="frequency" type="float" default="30.0" />
			<param index="4" name="layer" type="StringName" default="&amp;&quot;&quot;" />
			<description>
				Shakes a [Camera2D] or [Camera3D] for [param duration] seconds, with smooth noise that decays from [param magnitude] and swings about [param frequency] times a second. [param camera] owns the coroutine. A new shake replaces its old one on the same [param layer], and layers add up. It ignores [member Engine.time_scale].
				The shake moves the picture while it is drawn, from this frame on, and never writes the camera's offset. Parallax layers follow it, and a [CanvasLayer] does not. It is in world units, so zooming in makes it look larger. See also [method get_shake_offset] and [member shake_scale].
				[codeblock]
				func explode():
					runner.shake($Camera2D, 0.5, 12.0)
				[/codeblock]
			</description>
		</method>
		<method name="start">
			<return type="CoroutineHandle" />
			<param index="0" name="callable" type="Callable" />
			<description>
				Runs [param callable] now, up to its first wait, and returns its handle, which is never [code]null[/code]. A function that never waits completes at once. Pass arguments with [code]bind()[/code].
				If [param callable] returns a [CoroutineHandle] without waiting, that coroutine counts as the one that was started. If it returns a wait, the new coroutine awaits it.
				[codeblock]
				func send_home():
					return runner.start(runner.move_to.bind($Sprite2D, Vector2.ZERO, 1.0))
				[/codeblock]
			</description>
		</method>
		<method name="start_child">
			<return type="CoroutineHandle" />
			<param index="0" name="callable" type="Callable" />
			<description>
				Like [method start], but the new coroutine is a child of the current one. It inherits the parent's [member CoroutineHandle.process_callback]; is paused, held, scaled and skipped with it; and is stopped however the parent ends. Outside a coroutine this is an error.
			</description>
		</method>
		<method name="start_if_idle">
			<return type="CoroutineHandle" />
			<param index="0" name="owner" type="Object" />
			<param index="1" name="name" type="StringName" />
			<param index="2" name="callable" type="Callable" />
			<description>
				Returns the live coroutine of this runner that has this [param owner] and [param name]. If there is none, starts [param callable] under them.
			</description>
		</method>
		<method name="stop">
			<return type="int" />
			<param index="0" name="callable" type="Callable" />
			<description>
				Stops this runner's coroutines that were started with [param callable], whatever arguments were bound to it, and returns how many.
			</description>
		</method>
		<method name="stop_all">
			<return type="int" />
			<description>
				Stops all of this runner's coroutines, and returns how many.
			</description>
		</method>
		<method name="stop_awaits">
			<return type="int" />
			<param index="0" name="object" type="Object" />
			<description>
				Ends every [code]await[/code] of [param object] and of all nodes below it: their coroutines on any runner, and their functions that no runner has started. Their variables are freed at once, the innermost first. Returns how many coroutines and functions it has ended. It does not need [member pauses_awaits].
				The function that is running is spared, but not the functions that await it. A coroutine that is running is spared with its ancestors. A caller on another object is ended too, since it could never go on. A function of another object that an unstarted function was awaiting goes on.
				[codeblock]
				func return_to_pool():
					runner.stop_awaits(self)
					get_parent().remove_child(self)
				[/codeblock]
			</description>
		</method>
		<method name="stop_named">
			<return type="int" />
			<param index="0" name="owner" type="Object" />
			<param index="1" name="name" type="StringName" />
			<description>
				Stops this runner's coroutines that have this [param owner] and [param name], and returns how many.
			</description>
		</method>
		<method name="stop_owned_by">
			<return type="int" />
			<param index="0" name="object" type="Object" />
			<description>
				Stops this runner's coroutines whose owner is [param object], and returns how many. See also [method stop_awaits].
			</description>
		</method>
		<method name="wait_action">
			<return type="Variant" />
			<param index="0" name="action" type="StringName" />
			<param index="1" name="timeout" type="float" default="inf" />
			<description>
				Waits for a press of the input [param action] that begins after this call. Gives [code]true[/code], or [code]false[/code] if [param timeout] game seconds pass first. No press counts twice for one coroutine, and one that is made while it is paused or held does not count. Like [Input], it also sees the presses that a [Control] has handled.
				[codeblock]
				func parry():
					return "parried" if await runner.wait_action(&amp;"ui_accept", 0.25) else "hit"
				[/codeblock]
			</description>
		</method>
		<method name="wait_all">
			<return type="Variant" />
			<param index="0" name="items" type="Array" />
			<description>
				Waits until all [param items] have ended. Gives a [CoroutineResult] whose [member CoroutineResult.value] holds their values in the same order, and which is [member CoroutineResult.ok] if all completed. An empty array ends at once.
				An item is a [Callable], which is started as a child; a [CoroutineHandle], which is only observed; a [Signal]; a wait; or a call that has suspended, as [code]list.map(function)[/code] gives them, which ends when it returns. Such a call that has returned already, or whose object is freed, ends a frame later, and has not completed. Any other value counts as already finished. Groups may be nested 256 deep.
				[codeblock]
				func gather(units):
					var moves = units.map(func(unit): return runner.move_to(unit, position, 1.0))
					var result: CoroutineResult = await runner.wait_all(moves)
					return result.value.count(true)
				[/codeblock]
			</description>
		</method>
		<method name="wait_animation">
			<return type="Variant" />
			<param index="0" name="player" type="Node" />
			<param index="1" name="name" type="StringName" />
			<description>
				Waits until the animation [param name] has finished, is stopped or replaced, or [param player] is freed. Gives [code]true[/code] only if it finished, now or earlier. It does not play the animation.
				[param player] is an [AnimationPlayer], an [AnimatedSprite2D] or [AnimatedSprite3D], an [AnimationTree], or the player that a tree drives. A skip plays the animation to its end, unless it loops. With [member CoroutineHandle.drives_sources], it is also paused, scaled and, unless a tree plays it, stopped with the coroutine. An animation that is no longer playing counts as finished only if it stands at its end, forwards or backwards.
				With a tree, [param name] is the animation's name and not its state's. The wait lasts while the tree plays the animation, or while a state machine is on its way there, along its travel path or through automatic transitions without an expression. Otherwise it ends after the tree's next two updates. A node with a custom timeline loops if its own loop mode says so. A discrete blend space that moves to another point gives [code]false[/code]. One that interpolates counts all its points as playing, so do not wait for a point whose weight may drop to 0.
				[codeblock]
				func vanish():
					$AnimationPlayer.play(&amp;"vanish")
					if await runner.wait_animation($AnimationPlayer, &amp;"vanish"):
						hide()
				[/codeblock]
			</description>
		</method>
		<method name="wait_any">
			<return type="Variant" />
			<param index="0" name="items" type="Array" />
			<description>
				Waits until the first of [param items] has ended, and gives a [CoroutineResult] with its [member CoroutineResult.index] and value. The losers that this call started are stopped. If a [Callable] ends in its very first step, it wins after its cleanups, and those after it are not started. A loser with a process mode of its own is stopped at once, even while the awaiting coroutine is held. The items are those of [method wait_all]; an empty array is an error.
				[codeblock]
				signal dismissed

				func show_hint():
					show()
					var first: CoroutineResult = await runner.wait_any([dismissed, runner.wait_seconds(3.0)])
					hide()
					return first.index == 0
				[/codeblock]
			</description>
		</method>
		<method name="wait_audio">
			<return type="Variant" />
			<param index="0" name="player" type="Node" />
			<description>
				Waits for the sound that an [AudioStreamPlayer], [AudioStreamPlayer2D] or [AudioStreamPlayer3D] is playing. Gives [code]true[/code] at its end, or at the end of the last one if it plays several, and [code]false[/code] if [param player] is silent, stopped or freed.
				A skip stops the sound, which counts as its end. With [member CoroutineHandle.drives_sources], it is also paused and stopped with the coroutine.
				[codeblock]
				func say(voice):
					voice.play()
					return await runner.wait_audio(voice)
				[/codeblock]
			</description>
		</method>
		<method name="wait_end_of_frame">
			<return type="Variant" />
			<description>
				Waits until every node has had this frame's [method Node._process]. Works without a display too.
				[codeblock]
				func follow(target):
					while true:
						await runner.wait_end_of_frame()
						position = target.position
				[/codeblock]
			</description>
		</method>
		<method name="wait_frames">
			<return type="Variant" />
			<param index="0" name="count" type="int" />
			<description>
				Waits exactly [param count] frames.
				[codeblock]
				func flash():
					modulate = Color.RED
					await runner.wait_frames(3)
					modulate = Color.WHITE
				[/codeblock]
			</description>
		</method>
		<method name="wait_interval">
			<return type="Variant" />
			<param index="0" name="period" type="float" />
			<param index="1" name="catch_up" type="bool" default="false" />
			<description>
				Waits until [param period] game seconds after this coroutine's previous interval was due. A loop on it does not drift. Deadlines that have passed are left out, unless [param catch_up] is [code]true[/code]: then each ends at once, so that a loop can outrun the frame rate. That goes for those that passed during another wait too, so give each such loop a coroutine of its own.
				[codeblock]
				var health = 0

				func regenerate():
					while health &lt; 100:
						await runner.wait_interval(0.25)
						health += 10
				[/codeblock]
			</description>
		</method>
		<method name="wait_next_frame">
			<return type="Variant" />
			<description>
				Waits for the next frame of the coroutine's [member CoroutineHandle.process_callback], and gives that frame's length in game seconds.
				[codeblock]
				func fade_out():
					while modulate.a &gt; 0.0:
						var delta: float = await runner.wait_next_frame()
						modulate.a = move_toward(modulate.a, 0.0, delta)
				[/codeblock]
			</description>
		</method>
		<method name="wait_physics_frames">
			<return type="Variant" />
			<param index="0" name="count" type="int" />
			<description>
				Waits exactly [param count] physics ticks.
				[codeblock]
				func strike():
					$Hitbox.monitoring = true
					await runner.wait_physics_frames(4)
					$Hitbox.monitoring = false
				[/codeblock]
			</description>
		</method>
		<method name="wait_real_seconds">
			<return type="Variant" />
			<param index="0" name="seconds" type="float" />
			<description>
				Waits [param seconds] on the wall clock, and never less. The time counts on while the coroutine is paused or held.
				[codeblock]
				func hit_stop():
					# With one owner and one name for the whole game, two hit-stops cannot overlap.
					return runner.replace(runner, &amp;"time_scale", func():
						runner.get_current().process_mode = Node.PROCESS_MODE_ALWAYS
						runner.on_exit(Engine.set_time_scale.bind(Engine.time_scale))
						Engine.time_scale *= 0.001
						await runner.wait_real_seconds(0.08)
					)
				[/codeblock]
			</description>
		</method>
		<method name="wait_resource">
			<return type="Variant" />
			<param index="0" name="path" type="String" />
			<param index="1" name="on_progress" type="Callable" default="Callable()" />
			<description>
				Loads [param path] on another thread. Gives the [Resource], or logs an error and gives [code]null[/code]. In a web game without threads, the load blocks. The resource stays in Godot's cache for a quarter of a second even if you drop it, which avoids a leak in the engine's loader.
				[param on_progress] is called on the main thread with a [float]: 0 as the load begins, a higher number in each frame in which it has advanced, and 1 only once it has succeeded. It is not called while the coroutine is paused, nor after a stop. If its object is freed, the load goes on.
				[codeblock]
				func add_level(path):
					var level: PackedScene = await runner.wait_resource(path, func(part): print(part))
					if level:
						add_child(level.instantiate())
				[/codeblock]
			</description>
		</method>
		<method name="wait_seconds">
			<return type="Variant" />
			<param index="0" name="seconds" type="float" />
			<description>
				Waits [param seconds] of game time, counted from the end of this frame.
				[codeblock]
				func hide_briefly():
					hide()
					await runner.wait_seconds(0.5)
					show()
				[/codeblock]
			</description>
		</method>
		<method name="wait_signal">
			<return type="Variant" />
			<param index="0" name="signal" type="Signal" />
			<param index="1" name="timeout" type="float" default="inf" />
			<param index="2" name="filter" type="Callable" default="Callable()" />
			<description>
				Waits until [param signal] is emitted, [param timeout] game seconds have passed, or the emitter is freed, and gives a [CoroutineResult] that tells which. A plain [code]await[/code] of a signal works too, but stops the coroutine if the emitter is freed.
				With a [param filter], only an emission counts for whose arguments that returns [code]true[/code]. It is called during each emission, also while the coroutine is paused or held, and must not await.
				[codeblock]
				signal answered(choice)

				func ask():
					var result: CoroutineResult = await runner.wait_signal(answered, 5.0)
					return result.value if result.ok else "silence"
				[/codeblock]
			</description>
		</method>
		<method name="wait_skip">
			<return type="Variant" />
			<description>
				Waits until the coroutine [method CoroutineHandle.is_skipping], and not at all if it is. Pass it to [method wait_any] beside a wait for the player, so that a skip gets past that at any moment.
				[codeblock]
				func prompt():
					await runner.wait_any([runner.wait_action(&amp;"ui_accept"), runner.wait_skip()])
				[/codeblock]
			</description>
		</method>
		<method name="wait_thread">
			<return type="Variant" />
			<param index="0" name="callable" type="Callable" />
			<param index="1" name="high_priority" type="bool" default="false" />
			<description>
				Calls [param callable] on the [WorkerThreadPool], and gives its return value on the main thread. If the coroutine is stopped, the call still finishes and its value is discarded.
				Ordinary work and loads share 30% of the pool's threads, which is one thread on most computers. With [param high_priority], the call may use any of them, so that it neither waits for a load nor holds one up.
				[codeblock]
				func hash_of(text):
					return await runner.wait_thread(func(): return text.sha256_text())
				[/codeblock]
			</description>
		</method>
		<method name="wait_timeout">
			<return type="Variant" />
			<param index="0" name="item" type="Variant" />
			<param index="1" name="seconds" type="float" />
			<param index="2" name="real_time" type="bool" default="false" />
			<description>
				Waits for one item of the kinds that [method wait_all] takes, for at most [param seconds] of game time, or of wall-clock time with [param real_time]. Gives a [CoroutineResult] with the item's value, or one that has [member CoroutineResult.timed_out]. A [Callable] or a wait that times out is stopped; a handle runs on. A wait that ends in the same frame as the limit wins, but a [Callable] that would have gone on in that frame is stopped before that step. A skip does not shorten the limit.
				[codeblock]
				func take_turn(player):
					var turn: CoroutineResult = await runner.wait_timeout(player.take_turn, 2.0)
					return "too slow" if turn.timed_out else "done"
				[/codeblock]
			</description>
		</method>
		<method name="wait_tween">
			<return type="Variant" />
			<param index="0" name="tween" type="Tween" />
			<description>
				Waits until [param tween] has finished, or is killed or stopped. Gives [code]true[/code] only if it finished, now or earlier. The wait lasts if the tween is paused or stopped before its first step, or was stopped before the wait, since you may still play it.
				The tween is paused, scaled and skipped with the coroutine. It is killed if the coroutine is stopped, or if this wait loses in [method wait_any].
				[codeblock]
				func grow():
					var tween = create_tween()
					tween.tween_property(self, ^"scale", Vector2(2, 2), 0.5)
					return await runner.wait_tween(tween)
				[/codeblock]
			</description>
		</method>
		<method name="wait_until">
			<return type="Variant" />
			<param index="0" name="predicate" type="Callable" />
			<param index="1" name="timeout" type="float" default="inf" />
			<description>
				Calls [param predicate] now and then once a frame, until it returns [code]true[/code]. Gives [code]true[/code], or [code]false[/code] if [param timeout] game seconds pass first. After 100,000 such waits have ended at once in one step, the next takes a frame, with a warning.
				[codeblock]
				var keys = 0

				func open_door():
					if await runner.wait_until(func(): return keys &gt;= 3, 5.0):
						hide()
				[/codeblock]
			</description>
		</method>
		<method name="wait_while">
			<return type="Variant" />
			<param index="0" name="predicate" type="Callable" />
			<param index="1" name="timeout" type="float" default="inf" />
			<description>
				Like [method wait_until], but waits until [param predicate] returns [code]false[/code].
				[codeblock]
				func appear_after(dialog):
					hide()
					await runner.wait_while(dialog.is_visible)
					show()
				[/codeblock]
			</description>
		</method>
	</methods>
	<members>
		<member name="drives_sources" type="bool" setter="set_drives_sources" getter="is_driving_sources" default="true">
			The [member CoroutineHandle.drives_sources] of new coroutines that have no parent.
		</member>
		<member name="frame_budget_usec" type="int" setter="set_frame_budget_usec" getter="get_frame_budget_usec" default="0">
			The microseconds that steps may take in a frame; [code]0[/code] is unlimited. Steps that do not fit go first in the next frame. Each [enum ProcessCallback] has this budget to itself. A step is never interrupted, so divide long work with [method checkpoint]. First steps, and those that a signal resumes, are not put off.
		</member>
		<member name="max_steps_per_frame" type="int" setter="set_max_steps_per_frame" getter="get_max_steps_per_frame" default="0">
			Like [member frame_budget_usec], but a number of steps, which gives the same result on every machine; [code]0[/code] is unlimited.
		</member>
		<member name="paused" type="bool" setter="set_paused" getter="is_paused">
			Holds every coroutine of this runner, whatever its owner or [member CoroutineHandle.process_mode]. One that starts meanwhile still takes its first step. Scenes do not store it.
		</member>
		<member name="pauses_awaits" type="bool" setter="set_pauses_awaits" getter="is_pausing_awaits" default="false">
			If [code]true[/code], every [code]await[/code] pauses with its node, also in functions that no runner has started. It covers this runner's parent and every node below that, now and later. On the global runner it covers the whole tree.
			When a node is paused or disabled, its functions that are waiting at that moment are held until it can process again, and their [SceneTreeTimer]s stand still. The function that is running, its callers, and waits that begin later are left alone. Leaving the tree holds nothing. Turning this off, or freeing the runner, lets held functions go on. It does nothing in a scene that is being edited.
		</member>
		<member name="process_callback" type="int" setter="set_process_callback" getter="get_process_callback" enum="CoroutineRunner.ProcessCallback" default="1">
			The kind of frame that moves new coroutines. Those that exist keep their own [member CoroutineHandle.process_callback].
		</member>
		<member name="profiling" type="bool" setter="set_profiling" getter="is_profiling" default="false">
			If [code]true[/code], coroutines record their CPU time and the line that starts them, for [method CoroutineHandle.get_info], [CoroutineMonitor] and the Debugger's Coroutines tab. This slows every start and step.
		</member>
		<member name="restart_on_reload" type="bool" setter="set_restart_on_reload" getter="is_restarting_on_reload" default="false">
			When you save a script while the game runs, Godot reloads it and cancels every function of it that is waiting. If this is [code]true[/code], such a coroutine is started again from its first line with the new code, as by [method CoroutineHandle.restart]. Otherwise it is stopped, with one warning for each script.
			Children and items are not started again by themselves: that is left to their parents. The new coroutine has a new handle, which [method find] gives you. If the function has been removed or renamed, the coroutine stops.
		</member>
		<member name="shake_scale" type="float" setter="set_shake_scale" getter="get_shake_scale" default="1.0">
			Multiplies every [method shake] of this runner, also those that have begun. It is meant for an options menu, and must be finite and not negative.
		</member>
		<member name="speed_scale" type="float" setter="set_speed_scale" getter="get_speed_scale" default="1.0">
			Multiplies game time for this runner's coroutines. It must be finite and not negative. At [code]0.0[/code] time stands still, but frames still pass.
		</member>
	</members>
	<signals>
		<signal name="coroutine_failed">
			<param index="0" name="handle" type="CoroutineHandle" />
			<description>
				Emitted when a coroutine of this runner has failed and been cleaned up. See [member CoroutineHandle.error].
			</description>
		</signal>
	</signals>
	<constants>
		<constant name="CALLBACK_PHYSICS" value="0" enum="ProcessCallback">
			Coroutines step, and their time passes, in physics ticks.
		</constant>
		<constant name="CALLBACK_IDLE" value="1" enum="ProcessCallback">
			Coroutines step, and their time passes, in process frames.
		</constant>
		<constant name="CALLBACK_MANUAL" value="2" enum="ProcessCallback">
			Coroutines step, and their time passes, in calls of [method advance]. They are never held.
		</constant>
	</constants>
</class>
