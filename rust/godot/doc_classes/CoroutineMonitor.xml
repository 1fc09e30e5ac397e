<?xml version="1.0" encoding="UTF-8" ?>
<class name="CoroutineMonitor" inherits="PanelContainer" keywords="debugger, profiler">
	<brief_description>
		Lists the running coroutines inside a game.
	</brief_description>
	<description>
		Shows what the Coroutines tab of the editor's Debugger shows, also in exported games and while the game is paused: each live coroutine under its parent, what it waits on and where, and the latest failures. Problems come first: deadlocks in red, then waits of 10 game seconds or more in yellow. For the selected coroutine it shows the cause of a hold, each item of a race, whom it waits for, and its stack.
		Click a column's title to sort, and type words to filter; the first 200 matches are listed. When the rows do not fit, coroutines with the same name, function and state that wait at the same lines share one row. It shows the sum of their steps and CPU time, and their longest wait; its other cells and the buttons are for one of them. The Fold switch turns that on or off for good. The buttons pause, resume and stop the selected coroutine. The Profile switch sets [member CoroutineRunner.profiling], which CPU time and start lines need.
		A monitor that has no size, anchors or container fits itself to the window when the game runs, with a margin. It takes at most 1136 × 360 pixels. In a very small window it is scaled down.
		A hidden monitor costs nothing. A visible one refreshes four times a second, or less often if there are very many coroutines.
		[codeblock]
		func add_monitor():
			var monitor = CoroutineMonitor.new()
			var layer = CanvasLayer.new()
			layer.add_child(monitor)
			add_child(layer)
			return monitor
		[/codeblock]
	</description>
	<tutorials>
		<link title="Debugging">$SOURCE_URL/docs/debugging.md</link>
	</tutorials>
	<members>
		<member name="runner" type="CoroutineRunner" setter="set_runner" getter="get_runner">
			The one runner to watch, or [code]null[/code] for all of them and for the waiting functions that no runner has started. If that runner is freed, the list stays empty until this is set again.
		</member>
	</members>
</class>
