using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Channels;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;
using GodotCoroutines.Unity;

namespace Tests.Bench;

/// <summary>
/// Times each feature, and what plain C# would do in its place. A figure is the main thread's time for one operation in
/// the fastest round, since other programs only ever add time. No time fails a test; only work that was not done does.
/// </summary>
public class BenchTests : Case
{
    private const int Few = 100, Many = 10_000;

    private static readonly StringName Ping = "ping";

    /// <summary>Each coroutine has a node of its own. The last node's children are freed first, which is fastest.</summary>
    private readonly List<Node> _nodes = [];
    private readonly Godot.Collections.Array _noArguments = [];
    private long _operations;
    private bool _goesOn;

    /// <summary>Begins one loop, and gives what has to be done for that loop in each frame.</summary>
    private delegate Action? Loop(Node node);

    public async Task FrameSteps()
    {
        await Time("A frame step, enumerator", Yielding(_ => null));
        await Time("A frame step, Routine", Awaiting(_ => Wait.NextFrame()));
        await Time("A frame step, plain", Plain(NextFrame));
    }

    public async Task TimedWaits()
    {
        await Time("A timed wait, enumerator", Yielding(_ => new WaitForSeconds(0.05f)));
        await Time("A timed wait, Routine", Awaiting(_ => Wait.Seconds(0.05)));
        await Time("A timed wait, plain", Plain(node => node.ToSignal(Tree.CreateTimer(0.05), SceneTreeTimer.SignalName.Timeout)));
    }

    public async Task Calls()
    {
        await Time("A call that waits a frame, enumerator", Yielding(_ => YieldFrames(1)));
        await Time("A call that waits a frame, Routine", Awaiting(_ => AwaitFrames(1)));
        await Time("A call that waits a frame, plain", PlainTask(node => TaskFrames(node, 1)));
        await Time("A call that does not wait, Routine", Started(_ => Calling()));
        await Time("A call that does not wait, plain", Undriven<Task>(PlainCalling));
        await Time("A start and its join", Yielding(node => Runner.Start(node, YieldFrames(1))));
    }

    public async Task Signals()
    {
        await Time("A signal, Wait.For", Emitting(Awaiting(node => Wait.For(node, Ping))));
        await Time("A signal, Wait.Signal", Emitting(Awaiting(node => Wait.Signal(node, Ping))));
        await Time("A signal, ToSignal in a Routine", Emitting(Started(Signalled)));
        await Time("A signal, plain", Emitting(Plain(node => node.ToSignal(node, Ping))));
    }

    public async Task Conditions()
    {
        await Time("A poll of a condition", Started(_ => Polling()));
        await Time("A WaitUntil of one frame", Yielding(_ => new WaitUntil(FalseOnce())));
    }

    // Godot needs about 70 µs for each of 10,000 awaiters of one signal, so the plain groups and locks have no crowd.
    public async Task Groups()
    {
        await Time("Any of two", Awaiting(_ => Wait.Any(AwaitFrames(1), AwaitFrames(2))));
        await Time("Any of two, plain", PlainTask(node => Task.WhenAny(TaskFrames(node, 1), TaskFrames(node, 2))), hasCrowd: false);
        await Time("All of two", Awaiting(_ => Wait.All(AwaitFrames(1), AwaitFrames(1))));
        await Time("All of two, plain", PlainTask(node => Task.WhenAll(TaskFrames(node, 1), TaskFrames(node, 1))), hasCrowd: false);
    }

    public async Task LocksAndChannels()
    {
        await Time("A lock", Started(_ => Locking()));
        await Time("A lock, plain", Undriven<Task>(PlainLocking), hasCrowd: false);
        await Time("A message", node =>
        {
            var channel = new CoroutineChannel<int>();
            Awaiting(_ => channel.Receive())(node);
            return () => channel.TrySend(1);
        });
        await Time("A message, plain", _ =>
        {
            var channel = Channel.CreateUnbounded<int>();
            PlainReading(channel.Reader);
            return () => channel.Writer.TryWrite(1);
        });
    }

    public async Task StartsAndStops()
    {
        await TimeLife("enumerator", node => Runner.Start(node, SleepYielding()).Stop);
        await TimeLife("Routine", node => Runner.Start(node, SleepAwaiting()).Stop);
        await TimeLife("plain", node =>
        {
            var source = new CancellationTokenSource();
            _ = SleepPlainly(source.Token);
            return source.Cancel;
        });
    }

    [DllImport("libc", EntryPoint = "clock_gettime")]
    private static extern int GetTime(int clock, out Timespec time);

    /// <summary>Linux tells the thread's own time, which leaves out the time of other programs.</summary>
    private static double Microseconds() => OperatingSystem.IsLinux() && GetTime(3, out var time) == 0
        ? time.Seconds * 1e6 + time.Nanoseconds / 1e3
        : Stopwatch.GetElapsedTime(0).TotalMicroseconds;

    private static void Print(string work, Cost few, Cost? many) => GD.Print($"@figure {work,-40} {few} | {many}");

    private static Func<bool> FalseOnce()
    {
        int asked = 0;
        return () => ++asked > 1;
    }

    private static IEnumerator YieldFrames(int count)
    {
        for (int frame = 0; frame < count; frame++)
        {
            yield return null;
        }
    }

    private static async Routine AwaitFrames(int count)
    {
        for (int frame = 0; frame < count; frame++)
        {
            await Wait.NextFrame();
        }
    }

    private static IEnumerator SleepYielding()
    {
        yield return Wait.Seconds(1000);
    }

    private static async Routine SleepAwaiting() => await Wait.Seconds(1000);

    private static async Task SleepPlainly(CancellationToken token) => await Task.Delay(1_000_000, token);

    private static Loop Emitting(Loop loop) => node =>
    {
        loop(node);
        return () => node.EmitSignal(Ping);
    };

    private static Loop Undriven<T>(Func<Node, T> begin) => node =>
    {
        begin(node);
        return null;
    };

    private Loop Started(Func<Node, Routine> body) => Undriven(node => Runner.Start(node, body(node)));

    private Loop Yielding(Func<Node, object?> wait)
    {
        return Undriven(node => Runner.Start(node, Repeat(node)));

        IEnumerator Repeat(Node node)
        {
            for (; _goesOn; _operations++)
            {
                yield return wait(node);
            }
        }
    }

    private Loop Awaiting(Func<Node, Wait> wait) => Started(async node =>
    {
        for (; _goesOn; _operations++)
        {
            await wait(node);
        }
    });

    private Loop Plain(Func<Node, SignalAwaiter> wait) => Undriven(async Task (node) =>
    {
        for (; _goesOn; _operations++)
        {
            await wait(node);
        }
    });

    private Loop PlainTask(Func<Node, Task> wait) => Undriven(async Task (node) =>
    {
        for (; _goesOn; _operations++)
        {
            await wait(node);
        }
    });

    private SignalAwaiter NextFrame(Node node) => node.ToSignal(Tree, SceneTree.SignalName.ProcessFrame);

    private async Task TaskFrames(Node node, int count)
    {
        for (int frame = 0; frame < count; frame++)
        {
            await NextFrame(node);
        }
    }

    private async Routine Calling()
    {
        while (_goesOn)
        {
            await Wait.NextFrame();
            for (int call = 0; call < 20; call++, _operations++)
            {
                await AwaitFrames(0);
            }
        }
    }

    private async Task PlainCalling(Node node)
    {
        while (_goesOn)
        {
            await NextFrame(node);
            for (int call = 0; call < 20; call++, _operations++)
            {
                await TaskFrames(node, 0);
            }
        }
    }

    private async Routine Signalled(Node node)
    {
        for (; _goesOn; _operations++)
        {
            await node.ToSignal(node, Ping);
        }
    }

    private async Routine Polling() => await Wait.Until(() => ++_operations < 0 || !_goesOn);

    private async Routine Locking()
    {
        var door = new CoroutineLock();
        while (_goesOn)
        {
            await Wait.NextFrame();
            for (int turn = 0; turn < 4; turn++, _operations++)
            {
                using var guard = await door.Acquire();
            }
        }
    }

    private async Task PlainLocking(Node node)
    {
        using var door = new SemaphoreSlim(1);
        while (_goesOn)
        {
            await NextFrame(node);
            for (int turn = 0; turn < 4; turn++, _operations++)
            {
                await door.WaitAsync();
                door.Release();
            }
        }
    }

    private async void PlainReading(ChannelReader<int> reader)
    {
        for (; _goesOn; _operations++)
        {
            await reader.ReadAsync();
        }
    }

    private async Task Time(string work, Loop loop, bool hasCrowd = true) =>
        Print(work, await Measure(Few, loop), hasCrowd ? await Measure(Many, loop) : null);

    private async Task TimeLife(string kind, Func<Node, Action> start)
    {
        Cost[] few = await MeasureLife(Few, start), many = await MeasureLife(Many, start);
        Print($"A start, {kind}", few[0], many[0]);
        Print($"A frame asleep, {kind}", few[1], many[1]);
        Print($"A stop, {kind}", few[2], many[2]);
    }

    private async Task<Cost> Measure(int count, Loop loop)
    {
        MakeNodes(count);
        _goesOn = true;
        var drivers = _nodes.Select(loop.Invoke).OfType<Action>().ToArray();
        await Drive(3, drivers);
        var best = Cost.Unknown;
        for (int round = 0; round < (count == Few ? 10 : 2); round++)
        {
            best = best.Or(await Sample(() => Drive(count == Few ? 30 : 3, drivers)));
        }
        _goesOn = false;
        await Drive(6, drivers);
        await FreeNodes();
        return best;
    }

    private async Task<Cost[]> MeasureLife(int count, Func<Node, Action> start)
    {
        MakeNodes(count);
        var stops = new Action[count];
        Action[] stages =
        [
            () => Enumerable.Range(0, count).ToList().ForEach(index => stops[index] = start(_nodes[index])),
            () => { },
            () => Array.ForEach(stops, stop => stop()),
        ];
        Cost[] best = [Cost.Unknown, Cost.Unknown, Cost.Unknown];
        for (int round = 0; round < 3 * (count == Few ? 30 : 3); round++)
        {
            best[round % 3] = best[round % 3].Or(await Sample(() =>
            {
                stages[round % 3]();
                _operations += count;
                return Frames(1);
            }));
        }
        await FreeNodes();
        return best;
    }

    private async Task<Cost> Sample(Func<Task> play)
    {
        var (before, allocated, began) = (_operations, GC.GetAllocatedBytesForCurrentThread(), Microseconds());
        await play();
        double count = _operations - before;
        Cost cost = new((Microseconds() - began) / count, (GC.GetAllocatedBytesForCurrentThread() - allocated) / count);
        Check(count >= _nodes.Count, "the work was not done");
        return cost;
    }

    private async Task Drive(int frames, Action[] drivers)
    {
        for (int frame = 0; frame < frames; frame++)
        {
            await Frames(1);
            Array.ForEach(drivers, drive => drive());
        }
    }

    private void MakeNodes(int count)
    {
        Check(typeof(Wait).Assembly.GetCustomAttribute<DebuggableAttribute>()?.IsJITOptimizerDisabled != true, "the build is not optimised");
        _nodes.AddRange(Enumerable.Range(0, count).Select(_ => Add(new Node())));
        _nodes.ForEach(node => node.AddUserSignal("ping", _noArguments));
    }

    private async Task FreeNodes()
    {
        Same(Runner.Count, 0);
        _nodes.Reverse();
        _nodes.ForEach(node => node.Free());
        _nodes.Clear();
        Collect();
        await Frames(2);
    }

    private readonly record struct Timespec(long Seconds, long Nanoseconds);

    private readonly record struct Cost(double Microseconds, double Bytes)
    {
        public static Cost Unknown => new(double.PositiveInfinity, 0);

        /// <summary>Gives the lower of two costs.</summary>
        public Cost Or(Cost other) => other.Microseconds < Microseconds ? other : this;

        public override string ToString() => FormattableString.Invariant($"{Microseconds,7:F2} µs {Bytes,6:F0} B");
    }
}
