using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests.Cases;

public class MemoryTests : Case
{
    private readonly CoroutineLock _door = new(2);
    private readonly CoroutineChannel<int> _channel = new() { Capacity = 2 };
    private readonly List<Coroutine> _started = [];
    private readonly List<Actor> _actors = [];
    private readonly List<WeakReference> _made = [];
    private Random _random = null!;
    private int _entered, _left, _inside, _balance;

    public void AFrameStepOrAKeptTimedWaitAllocatesNothing()
    {
        Runner.ProcessCallback = ProcessCallback.Manual;
        int steps = 0;
        foreach (var wait in new[] { null, Wait.Seconds(0.01), Wait.Frames(1), Wait.Interval(0.01), new GodotCoroutines.Unity.WaitForSeconds(0.01f) })
        {
            Runner.Start(Actor, Yielding(wait));
            Runner.Start(Actor, Awaiting(wait));
        }
        var (advance, arguments) = (new StringName("advance"), new Variant[] { 1.0 });
        Runner.Native.Call(advance, arguments);
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int frame = 0; frame < 100; frame++)
        {
            Runner.Native.Call(advance, arguments);
        }
        long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
        Same((allocated, steps), (0, 1010));

        IEnumerator Yielding(Wait? wait)
        {
            while (true)
            {
                yield return wait;
                steps++;
            }
        }

        async Routine Awaiting(Wait? wait)
        {
            while (true)
            {
                await (wait ?? Wait.NextFrame());
                steps++;
            }
        }
    }

    /// <summary>A stack trace of .NET would take more than 15 kB.</summary>
    public async Task NoWaitTakesAStackTrace()
    {
        var ended = Runner.Start(Actor, RoutineTests.After(0, 0));
        Wait[] waits =
        [
            Wait.Until(() => true),
            Wait.Any(Wait.Until(() => true), Wait.Signal(Actor, Actor.SignalName.Hit)),
            Wait.All(Wait.NextFrame(), ended),
            _channel.Receive(0),
        ];
        foreach (var wait in waits)
        {
            foreach (var begin in new Action[] { () => Runner.Start(Actor, Awaiting(wait)), () => _ = Outside(wait) })
            {
                begin();
                long before = GC.GetAllocatedBytesForCurrentThread();
                begin();
                long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
                Check(allocated < 10_000, $"{allocated} bytes for wait {Array.IndexOf(waits, wait)}");
            }
        }
        await Frames(3);

        static async Routine Awaiting(Wait wait) => await wait;

        static async Task Outside(Wait wait) => await wait;
    }

    public async Task AStressRunLeavesNoCoroutineObjectOrPermitBehind()
    {
        // The first run makes what is made only once.
        await Stress(seed: 1, frames: 50);
        double objects = Performance.GetMonitor(Performance.Monitor.ObjectCount);
        for (int seed = 2; seed <= 4; seed++)
        {
            await Stress(seed, frames: 300);
            Same((seed, Performance.GetMonitor(Performance.Monitor.ObjectCount) <= objects), (seed, true));
        }
        Check(_entered > 3000, $"only {_entered} calls");
    }

    private async Task Stress(int seed, int frames)
    {
        _random = new(seed);
        for (int frame = 0; frame < frames; frame++)
        {
            for (int operation = 0; operation < 12; operation++)
            {
                Disturb();
            }
            if (frame % 25 == 0)
            {
                GC.Collect();
            }
            await Frames(1);
        }
        FreeEverything();
        for (int round = 0; round < 3; round++)
        {
            await Frames(1);
            Collect();
        }
        Same((seed, Runner.Count, _entered - _left, _inside, _balance), (seed, 0, 0, 0, _channel.Count));
        Same((seed, _made.Count(it => it.IsAlive)), (seed, 0));
        using CoroutineGuard? first = _door.TryAcquire(), second = _door.TryAcquire();
        Check(first != null && second != null, $"a permit is lost with seed {seed}");
    }

    private void FreeEverything()
    {
        _actors.ForEach(actor => actor.Free());
        _actors.Clear();
        _started.Clear();
    }

    private void Disturb()
    {
        if (_actors.Count < 6)
        {
            _actors.Add(Tracked(Add(new Actor())));
        }
        var actor = _actors[_random.Next(_actors.Count)];
        var victim = _started.Count == 0 ? null : _started[^_random.Next(1, Math.Min(30, _started.Count) + 1)];
        switch (_random.Next(14))
        {
            case 0:
                victim?.Stop();
                break;
            case 1:
                victim?.Pause();
                break;
            case 2:
                victim?.Resume();
                break;
            case 3:
                victim?.Skip();
                break;
            case 4 when victim?.Owner != null:
                _started.Add(victim.Restart());
                break;
            case 5 when _random.Next(4) == 0:
                _actors.Remove(actor);
                actor.Free();
                break;
            case 6:
                actor.Strike();
                break;
            case 7:
                _started.Add(Runner.Replace(actor, "job", Awaiting(actor, 2)));
                break;
            case 8:
                _started.Add(Runner.Enqueue(actor, "job", Yielding(actor, 2)));
                break;
            case 9:
                _balance += _channel.TrySend(1) ? 1 : 0;
                break;
            default:
                // The node holds the handle, and the method holds the node.
                _started.Add(actor.Kept = _random.Next(2) == 0 ? Runner.Start(actor, Awaiting(actor, 3)) : Runner.Start(actor, Yielding(actor, 3)));
                break;
        }
    }

    private T Tracked<T>(T made)
    {
        _made.Add(new(made));
        return made;
    }

    private Wait Pick(Actor actor, int depth) => _random.Next(depth == 0 ? 4 : 11) switch
    {
        0 => Wait.NextFrame(),
        1 => Wait.Seconds(_random.NextDouble() / 10),
        2 => Wait.For(actor, Actor.SignalName.Hit),
        3 => Wait.Until(() => _random.Next(3) == 0),
        4 => Tracked(Awaiting(actor, depth - 1)),
        5 => Wait.For(Tracked(Yielding(actor, depth - 1))),
        6 => Wait.Any(Pick(actor, depth - 1), Pick(actor, depth - 1), Pick(actor, depth - 1)),
        7 => Wait.All(Pick(actor, depth - 1), Pick(actor, depth - 1)),
        8 => Wait.Timeout(Holding(actor), 0.1),
        9 => Wait.Timeout(_door.Run(Yielding(actor, 0)), 0.1),
        _ => Receiving(),
    };

    private IEnumerator Yielding(Actor actor, int depth)
    {
        _entered++;
        try
        {
            yield return Pick(actor, depth);
            yield return Pick(actor, depth);
        }
        finally
        {
            _left++;
        }
    }

    private async Routine Awaiting(Actor actor, int depth)
    {
        _entered++;
        try
        {
            await Pick(actor, depth);
            if (_random.Next(8) == 0)
            {
                Runner.Current!.Stop();
            }
            await Pick(actor, depth);
        }
        finally
        {
            _left++;
        }
    }

    private async Routine Holding(Actor actor)
    {
        using var guard = await _door.Acquire();
        Check(++_inside <= 2);
        using var leaving = Runner.OnScopeExit(() => _inside--);
        await actor.ToSignal(actor, Actor.SignalName.Hit);
    }

    private async Routine Receiving()
    {
        var received = await _channel.Receive(0.05);
        _balance -= received.Value;
    }
}
