using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests.Stress;

/// <summary>
/// Does things at random, also from steps and finally blocks, while another thread collects every millisecond. The test's
/// own code makes no Variant or StringName meanwhile, since the engine cannot free those safely under such collections.
/// </summary>
public class StressTests : Case
{
    private const int Permits = 3;

    private static readonly StringName Job = "job";

    private readonly Random _random = new(int.Parse(Main.Option("seed", "1"), CultureInfo.InvariantCulture));
    private readonly CoroutineLock _door = new(Permits);
    private readonly CoroutineChannel<int> _channel = new();
    private readonly List<Actor> _actors = [];
    private readonly List<Coroutine> _started = [];
    private readonly int _mainThread = System.Environment.CurrentManagedThreadId;
    private int _entered, _left, _cleanupsOwed, _endsOwed, _inside, _depth;
    private bool _isCalm;

    public async Task UnderCollections()
    {
        Collect();
        using var done = new ManualResetEventSlim();
        var collector = new Thread(() =>
        {
            while (!done.Wait(1))
            {
                GC.Collect(1);
            }
        });
        collector.Start();
        try
        {
            for (int round = 0; round < 2; round++)
            {
                await Round();
            }
        }
        finally
        {
            done.Set();
            collector.Join();
        }
        Check(_entered > 10_000, $"only {_entered} calls");
    }

    private async Task Round()
    {
        _isCalm = false;
        for (int frame = 0; frame < 250; frame++)
        {
            for (int count = 0; count < 8; count++)
            {
                Start();
                Disturb(mayFree: true);
            }
            await Frames(1);
        }
        _isCalm = true;
        await Frames(1);
        _actors.ForEach(actor => actor.Free());
        _actors.Clear();
        _started.Clear();
        await Frames(2);
        Same((Runner.Count, _entered - _left, _cleanupsOwed, _endsOwed, _inside), (0, 0, 0, 0, 0));
        var guards = Enumerable.Range(0, Permits).Select(_ => _door.TryAcquire()).ToList();
        Check(!guards.Contains(null), "a permit is lost");
        guards.ForEach(guard => guard?.Release());
    }

    private Actor AnyActor()
    {
        if (_actors.Count < 30)
        {
            _actors.Add(Add(new Actor()));
        }
        return _actors[_random.Next(_actors.Count)];
    }

    private void Start()
    {
        var coroutine = _random.Next(5) switch
        {
            0 => Runner.Enqueue(AnyActor(), Job, Awaiting(2)),
            1 or 2 => Runner.Start(AnyActor(), Yielding(2)),
            _ => Runner.Start(AnyActor(), Awaiting(2)),
        };
        if (_random.Next(3) == 0 && !coroutine.IsDone)
        {
            _endsOwed++;
            coroutine.Ended += _ => _endsOwed--;
        }
        _started.Add(coroutine);
        if (_started.Count > 60)
        {
            _started.RemoveRange(0, 20);
        }
    }

    private void Disturb(bool mayFree = false)
    {
        if (_isCalm || _depth > 4 || _started.Count == 0)
        {
            return;
        }
        _depth++;
        var (victim, actor) = (_started[_random.Next(_started.Count)], AnyActor());
        Action[] acts =
        [
            victim.Stop,
            victim.Pause,
            victim.Resume,
            victim.Resume,
            Start,
            () => Free(actor, mayFree),
            () => actor.Strike(),
            () => Runner.StopOwnedBy(actor),
            () => Restart(victim),
            () => (_random.Next(8) == 0 ? Runner.Current : null)?.Stop(),
            () => _channel.TrySend(7),
            () => Runner.Replace(actor, Job, Awaiting(1)),
            () => (_random.Next(10) == 0 && victim.Name == nameof(Sleeping) ? victim : null)?.Skip(),
            () => _started.Add(Runner.Start(actor, Sleeping())),
        ];
        acts[_random.Next(acts.Length)]();
        _depth--;
    }

    private void Free(Actor actor, bool atOnce)
    {
        _actors.Remove(actor);
        if (atOnce)
        {
            actor.Free();
        }
        else
        {
            actor.QueueFree();
        }
    }

    private void Restart(Coroutine coroutine)
    {
        if (!coroutine.IsDone && coroutine.Owner is Actor owner && _actors.Contains(owner))
        {
            _started.Add(coroutine.Restart());
        }
    }

    private void AfterAWait()
    {
        Same(System.Environment.CurrentManagedThreadId, _mainThread);
        if (_random.Next(4) == 0)
        {
            Disturb();
        }
    }

    private void Leave()
    {
        _left++;
        AfterAWait();
    }

    private object Item(int depth) => _random.Next(depth > 0 ? 9 : 6) switch
    {
        0 => Wait.Seconds(0.03),
        1 => Wait.NextFrame(),
        2 => Task.Run(() => { }),
        3 => Wait.Signal(AnyActor(), Actor.SignalName.Hit, 0.1),
        4 => Wait.Until(() => _random.Next(3) == 0),
        5 => _channel.Receive(0.05),
        6 => Yielding(depth - 1),
        7 => Awaiting(depth - 1),
        _ => _door.Run(Awaiting(0)),
    };

    private static IEnumerator Sleeping()
    {
        yield return Wait.Seconds(0.2);
    }

    private IEnumerator Yielding(int depth)
    {
        _entered++;
        try
        {
            for (int count = 0; count < 3; count++)
            {
                yield return _random.Next(6) switch
                {
                    0 => null,
                    1 => Wait.Any(Item(depth), Item(depth)),
                    2 => Wait.Timeout(Item(depth), 0.05),
                    3 => Wait.All(Item(depth), Item(depth)),
                    _ => Item(depth),
                };
                AfterAWait();
            }
        }
        finally
        {
            Leave();
        }
    }

    private async Routine<string> Awaiting(int depth)
    {
        _entered++;
        try
        {
            if (_random.Next(5) == 0)
            {
                _cleanupsOwed++;
                Runner.OnExit(() => _cleanupsOwed--);
            }
            for (int count = 0; count < 3; count++)
            {
                await AwaitingOne(depth, _random.Next(1000));
                AfterAWait();
            }
            return "done";
        }
        finally
        {
            Leave();
        }
    }

    private async Routine AwaitingOne(int depth, int number)
    {
        switch (_random.Next(depth > 0 ? 11 : 7))
        {
            case 0:
                await Wait.NextFrame();
                break;
            case 1:
                Same(await Task.Run(() => number).ConfigureAwait(false), number);
                break;
            case 2:
                await Task.Delay(1);
                break;
            case 3:
                await Root.ToSignal(Tree, SceneTree.SignalName.ProcessFrame);
                break;
            case 4:
                Same(await Wait.Thread(() => number), number);
                break;
            case 5:
                Check(await _channel.Receive(0.05) is { Ok: false } or { Value: 7 });
                break;
            case 6:
                var promise = new CoroutinePromise<int>();
                _ = Task.Run(() => promise.Resolve(number));
                Same((await promise.Wait()).Value, number);
                break;
            case 7:
                Same(await Awaiting(depth - 1), "done");
                break;
            case 8:
                await Holding();
                break;
            case 9:
                Check(await Wait.Any(Awaiting(depth - 1), Item(depth)) is not { Ok: true, Index: 0, Value: not "done" });
                break;
            default:
                var child = Runner.StartChild(Awaiting(depth - 1));
                Check(await child.Join() == "done" == (child.State == CoroutineState.Completed));
                break;
        }
    }

    private async Routine Holding()
    {
        using var guard = await _door.Acquire();
        Check(++_inside <= Permits);
        try
        {
            await Wait.NextFrame();
        }
        finally
        {
            _inside--;
        }
    }
}
