using System;
using System.Collections;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests.Cases;

/// <summary>No more of a freed object's method runs.</summary>
public partial class FreedObjectTests : Case
{
    private const string Warning = "the object of one of its functions was freed";

    public async Task ANestedMethodStopsItsCoroutineWithoutWaitingForItsWait()
    {
        Func<Unit, object>[] calls =
        [
            unit => unit.Yielding(Wait.Seconds(999)),
            unit => unit.Awaiting(Wait.Seconds(999)),
            unit => unit.Yielding(Calling(Wait.Seconds(999))),
            unit => unit.InAClosure(Wait.Seconds(999)),
        ];
        foreach (var call in calls)
        {
            ExpectError(Warning);
            var unit = Add(new Unit(Note));
            var coroutine = Runner.Start(Actor, Calling(call(unit)));
            unit.Free();
            await Frames(1);
            Stopped(coroutine, StopReason.SourceFreed);
        }
        Traced("~unit ~caller ~unit ~caller ~caller ~unit ~caller ~unit ~caller");
    }

    public void AStepThatComesRightAfterTheFreeIsNotTaken()
    {
        ExpectError(Warning);
        var unit = Add(new Unit(Note));
        var coroutine = Runner.Start(Actor, unit.Yielding(Actor.HitSignal));
        unit.Free();
        Actor.Strike();
        Stopped(coroutine, StopReason.SourceFreed);
        Traced("~unit");
    }

    public void AMethodDoesNotGoOnAfterItsCalleeHasFreedItsObject()
    {
        ExpectError(Warning);
        var unit = Add(new Unit(Note));
        Stopped(Runner.Start(Actor, unit.Yielding(Freeing())), StopReason.SourceFreed);
        Traced("~unit");

        IEnumerator Freeing()
        {
            unit.Free();
            yield break;
        }
    }

    public void AMethodOfAnObjectThatIsGoneDoesNotBegin()
    {
        ExpectError(Warning);
        var unit = new Unit(Note);
        unit.Free();
        Stopped(Runner.Start(Actor, Calling(unit.Awaiting(Wait.NextFrame()))), StopReason.SourceFreed);
        Traced("~caller");
    }

    public async Task AnItemIsLostAloneAndAFreeAfterTheReturnDoesNothing()
    {
        ExpectError(Warning);
        Unit early = Add(new Unit(Note)), late = Add(new Unit(Note));
        var coroutine = Runner.Start(Actor, Body());
        early.Free();
        await Frames(6);
        Completed(coroutine);
        Traced("~unit False struck ~unit");

        async Routine Body()
        {
            Note((await Wait.All([early.Yielding(Wait.Seconds(999))])).Ok);
            await late.Awaiting(Wait.NextFrame());
            late.Free();
            await Wait.Frames(2);
        }
    }

    public async Task AnAsyncVoidMethodDoesNotGoOn()
    {
        var (unit, survivor, door) = (Add(new Unit(Note)), Add(new Unit(Stamp)), new CoroutineLock());
        var held = door.TryAcquire()!;
        Wait[] waits =
        [
            Wait.Frames(2),
            Wait.Until(() => true),
            door.Acquire(),
            unit.Awaiting(Wait.Frames(2)),
            Runner.Start(Actor, RoutineTests.After(2, 0)).Join(),
        ];
        Array.ForEach(waits, unit.Outside);
        survivor.Outside(Wait.Frames(2));
        unit.Free();
        await Frames(1);
        held.Release();
        await Frames(4);
        Traced("~unit went on@2");
        Check(door.TryAcquire() != null);
    }

    private IEnumerator Calling(object callee)
    {
        try
        {
            yield return callee;
            Note("too far");
        }
        finally
        {
            Note("~caller");
        }
    }

    private sealed partial class Unit(Action<object?> note) : Node2D
    {
        public IEnumerator Yielding(object wait)
        {
            try
            {
                yield return wait;
                note("struck");
            }
            finally
            {
                note("~unit");
                Position = Vector2.One;
            }
        }

        public async Routine Awaiting(Wait wait)
        {
            try
            {
                await wait;
                note("struck");
            }
            finally
            {
                note("~unit");
            }
        }

        public Routine InAClosure(Wait wait) => new Func<Routine>(async () =>
        {
            try
            {
                await wait;
                note("struck");
            }
            finally
            {
                note("~unit");
            }
        })();

        public async void Outside(Wait wait)
        {
            await wait;
            note("went on");
        }
    }
}
