using System;
using System.Collections;
using System.Collections.Generic;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests.Cases;

/// <summary>What only an async method has: results, catch blocks, and the awaiters of other libraries.</summary>
public class RoutineTests : Case
{
    public async Task AResultHasAnyTypeAndGDScriptSeesItIfItCan()
    {
        var list = Runner.Start(Actor, After(1, new List<int> { 7 }));
        var vector = Runner.Start(Actor, After(1, Vector2.Up));
        var stopped = Runner.Start(Actor, After(9, 5.0));
        Runner.Start(Actor, Joiner());
        stopped.Stop();
        await Frames(2);
        Same((((Coroutine)list).Result.VariantType, ((Coroutine)vector).Result.AsVector2()), (Variant.Type.Nil, Vector2.Up));
        Traced("7 0 nested");

        async Routine Joiner() => Note($"{(await list.Join())![0]} {await stopped.Join()} {await After(1, "nested")}");
    }

    public async Task ItRunsOnlyOnceItIsStartedAndMixesWithEnumerators()
    {
        var routine = Outer();
        await Frames(1);
        Runner.Start(Actor, routine);
        await Frames(2);
        Traced("began@1 0.0167@3");

        async Routine Outer()
        {
            Stamp("began");
            await Wait.For(Middle());
            Stamp(FormattableString.Invariant($"{await Wait.NextFrame():F4}"));
        }

        static IEnumerator Middle()
        {
            yield return After(1, 0);
        }
    }

    public async Task ACallerCatchesWhatACalleeOrATaskThrows()
    {
        var coroutine = Runner.Start(Actor, Body());
        await Eventually(() => coroutine.IsDone);
        Traced("callee task thread");
        Completed(coroutine);

        async Routine Body()
        {
            Wait[] waits = [Wait.For(Throwing()), Wait.For(Task.Run(() => Throw("task"))), Wait.Thread(() => Throw("thread"))];
            foreach (var wait in waits)
            {
                try
                {
                    await wait;
                }
                catch (InvalidOperationException error)
                {
                    Note(error.Message);
                }
            }
        }

        static int Throw(string message) => throw new InvalidOperationException(message);

        static IEnumerator Throwing()
        {
            yield return null;
            Throw("callee");
        }
    }

    public async Task AnItemsExceptionIsInTheResult()
    {
        Array.ForEach(["in time", "first", "second", "winner", "joined", "job", "task", "locked"], ExpectError);
        var coroutine = Runner.Start(Actor, Body());
        await Eventually(() => coroutine.IsDone);
        Traced("in time first 7 winner 1 joined job task locked");

        async Routine Body()
        {
            Failure(await Wait.Timeout(Throwing("in time"), 9));
            Note(Failure(await Wait.All(After(1, 7), Throwing("first"), Throwing("second"))).Value[0]);
            Note(Failure(await Wait.Any(Wait.Seconds(9), Throwing("winner"))).Index);
            Failure(await Wait.Timeout(Runner.Start(Actor, Throwing("joined")), 9));
            Failure(await Wait.All([Wait.Thread(() => Throw("job"))]));
            Failure(await Wait.All([Task.Run(() => Throw("task"))]));
            Failure(await Wait.Timeout(new CoroutineLock().Run(Throwing("locked")), 9));
            Check(await Wait.Timeout(Throwing("never"), 0, realTime: false) is { Exception: null, Error: "", TimedOut: true });
        }

        CoroutineResult<T> Failure<T>(CoroutineResult<T> result)
        {
            Check(result is { Ok: false, TimedOut: false, Exception: InvalidOperationException });
            Note(result.Error);
            return result;
        }

        static int Throw(string message) => throw new InvalidOperationException(message);

        static async Routine<int> Throwing(string message)
        {
            await Wait.Frames(2);
            return Throw(message);
        }
    }

    public async Task ACallOrAJoinKeepsItsValueWhenTheLoopGuardTakesAFrame()
    {
        ExpectError("nested calls in one step");
        var coroutine = Runner.Start(Actor, Body());
        Check(!coroutine.IsDone);
        await Frames(1);
        Check(!coroutine.IsDone);
        await Frames(1);
        Same(coroutine.Result, 0);

        async Routine<int> Body()
        {
            var (wrong, ended) = (0, Runner.Start(Actor, AtOnce(0.5)));
            for (int call = 0; call < 101_000; call++)
            {
                wrong += await AtOnce("grass") == "grass" ? 0 : 1;
            }
            for (int join = 0; join < 101_000; join++)
            {
                wrong += await ended.Join() == 0.5 ? 0 : 1;
            }
            return wrong;
        }

        static async Routine<T> AtOnce<T>(T value) => await Task.FromResult(value);
    }

    public async Task AStopInterruptsEveryCommonAwaiter()
    {
        var never = new TaskCompletionSource<string>();
        Func<Routine>[] awaits =
        [
            async Routine () => { using var _ = Noting(); await Actor.ToSignal(Actor, Actor.SignalName.Hit); Note("too far"); },
            async Routine () => { using var _ = Noting(); await Actor.HitSignal; Note("too far"); },
            async Routine () => { using var _ = Noting(); await never.Task; Note("too far"); },
            async Routine () => { using var _ = Noting(); await (Task)never.Task; Note("too far"); },
            async Routine () => { using var _ = Noting(); await never.Task.ConfigureAwait(false); Note("too far"); },
            async Routine () => { using var _ = Noting(); await ((Task)never.Task).ConfigureAwait(false); Note("too far"); },
            async Routine () => { using var _ = Noting(); await new ValueTask<string>(never.Task); Note("too far"); },
            async Routine () => { using var _ = Noting(); await new ValueTask(never.Task).ConfigureAwait(false); Note("too far"); },
        ];
        Array.ForEach(awaits, make => Runner.Start(Actor, make()).Stop());
        never.SetResult("late");
        Actor.Strike();
        await Frames(2);
        Traced("~ ~ ~ ~ ~ ~ ~ ~");
    }

    public async Task AnAwaiterThatCannotBeInterruptedIsWarnedOfOnce()
    {
        ExpectError("cannot be interrupted");
        Runner.Start(Actor, Outer()).Stop();
        Runner.Start(Actor, Outer()).Stop();
        await Frames(2);
        Traced("~ ~");

        async Routine Outer()
        {
            using var _ = Noting();
            await Yielding();
        }

        async Routine Yielding()
        {
            using var _ = Noting();
            await Task.Yield();
            Note("too far");
        }
    }

    public void ACatchCannotKeepAStoppedRoutineAlive()
    {
        ExpectError("keeps catching");
        var coroutine = Runner.Start(Actor, Outer());
        coroutine.Stop();
        Stopped(coroutine);
        Traced("caught ~");

        async Routine Outer()
        {
            using var _ = Noting();
            await Stubborn();
            Note("too far");
        }

        async Routine Stubborn()
        {
            while (true)
            {
                try
                {
                    await Wait.NextFrame();
                }
                catch (OperationCanceledException)
                {
                    Note("caught");
                }
            }
        }
    }

    public async Task ToSignalResumesDuringTheEmissionAndKeepsOneForAPause()
    {
        var coroutine = Runner.Start(Actor, Body());
        Actor.Strike(1);
        Actor.Strike(2);
        coroutine.Pause();
        Actor.Strike(3);
        Actor.Strike(4);
        await Frames(2);
        coroutine.Resume();
        await Frames(1);
        Traced("1@0 2@0 3@3");

        async Routine Body()
        {
            while (true)
            {
                Stamp((await Actor.ToSignal(Actor, Actor.SignalName.Hit))[0]);
            }
        }
    }

    public async Task ATaskResumesOnTheMainThreadAndNotInAPause()
    {
        var (source, main) = (new TaskCompletionSource<int>(), System.Environment.CurrentManagedThreadId);
        Coroutine[] both = [Runner.Start(Actor, Body()), Runner.Start(Actor, Yielding())];
        Runner.Paused = true;
        Task.Run(() => source.SetResult(7)).Wait();
        await Frames(5);
        Traced("");
        Runner.Paused = false;
        await Eventually(() => both[0].IsDone && both[1].IsDone);
        Traced("7 True yielded");

        async Routine Body() => Note($"{await source.Task.ConfigureAwait(false)} {System.Environment.CurrentManagedThreadId == main}");

        IEnumerator Yielding()
        {
            yield return source.Task;
            Note("yielded");
        }
    }

    public async Task AnAsyncTaskCanAwaitWaitsAndRoutines()
    {
        ExpectError("from a routine");
        var door = new CoroutineLock();
        await Wait.Frames(2);
        Stamp(await After(1, "routine"));
        using (await door.Acquire())
        {
            await Wait.NextFrame();
            Same(door.TryAcquire(), null);
        }
        try
        {
            await Throwing();
        }
        catch (InvalidOperationException error)
        {
            Note(error.Message);
        }
        Check(door.TryAcquire() != null && Runner.Current == null);
        Traced("routine@3 from a routine");

        static async Routine Throwing()
        {
            await Wait.NextFrame();
            throw new InvalidOperationException("from a routine");
        }
    }

    internal static async Routine<T> After<T>(int frames, T value)
    {
        await Wait.Frames(frames);
        return value;
    }

    private Noter Noting() => new(Trace);

    private sealed class Noter(List<string> trace) : IDisposable
    {
        public void Dispose() => trace.Add("~");
    }
}
