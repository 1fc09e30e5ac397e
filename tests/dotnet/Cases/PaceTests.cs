using System.Collections;
using System.Linq;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests.Cases;

/// <summary>"Pausing", "Skipping", "Freed sources", "Order" and "Time" of docs/lifetime.md.</summary>
public class PaceTests : CaseOfBothKinds
{
    public async Task APauseFreezesTimeAndKeepsTheFirstEmission()
    {
        Coroutine[] both = [Start(Steps("timed", Wait.Seconds(0.1))), Start(Steps("signal", Actor.HitSignal, Actor.HitSignal))];
        await Frames(2);
        System.Array.ForEach(both, it => it.Pause());
        Actor.Strike();
        Actor.Strike();
        await Frames(10);
        Near(both[0].Elapsed, 2 / 60.0);
        System.Array.ForEach(both, it => it.Resume());
        await Frames(5);
        Traced("signal@13 timed@16 ~timed");
    }

    public async Task AFrameSignalIsAwaitedAnewAfterAPause()
    {
        var coroutine = Start(Body);
        coroutine.Pause();
        await Frames(2);
        coroutine.Resume();
        await Frames(2);
        Traced("True");

        IEnumerator Body()
        {
            yield return new Signal(Tree, SceneTree.SignalName.PhysicsFrame);
            Note(Engine.IsInPhysicsFrame());
        }
    }

    public async Task APauseFromInsideTakesHoldAtTheNextWait()
    {
        var coroutine = Start(Body);
        await Frames(2);
        Traced("ran on");
        coroutine.Resume();
        await Frames(1);
        Completed(coroutine);

        IEnumerator Body()
        {
            Runner.Current!.Pause();
            Note("ran on");
            yield return Wait.Until(() => true);
        }
    }

    public async Task APlainTimerRunsOnInAPauseUnlessItIsDriven()
    {
        SceneTreeTimer plain = Tree.CreateTimer(0.1), driven = Tree.CreateTimer(0.1);
        Runner.DrivesSources = false;
        Start(Steps("plain", new Signal(plain, SceneTreeTimer.SignalName.Timeout))).Pause();
        Runner.DrivesSources = true;
        var driver = Start(Steps("driven", new Signal(driven, SceneTreeTimer.SignalName.Timeout)));
        driver.Pause();
        await Frames(20);
        Check(driver.DrivesSources && plain.TimeLeft <= 0 && driven.TimeLeft > 0.05);
        driver.Resume();
        await Frames(8);
        Completed(driver);
    }

    public async Task ADrivenTweenIsPausedAndStoppedWithIt()
    {
        var tween = Actor.CreateTween();
        tween.TweenProperty(Actor, "position:x", 60, 1);
        var coroutine = Start(Body);
        coroutine.Pause();
        await Frames(5);
        Same(Actor.Position.X, 0);
        coroutine.Stop();
        Check(!tween.IsValid());

        IEnumerator Body()
        {
            Same(Runner.Drive(tween), tween);
            yield return Wait.Seconds(9);
        }
    }

    public async Task ASkipEndsTimedWaitsInTheirOrderAndStillWaitsForSignals()
    {
        var coroutine = Start(Body);
        coroutine.Skip();
        await Frames(2);
        Check(coroutine.IsSkipping);
        Same(Actor.Position, new(30, 0));
        Actor.Strike();
        await Frames(1);
        Traced("a@0 child@0 ~child a@0 a@0 a@0 a@2 a@2 ~a");

        IEnumerator Body()
        {
            StartChild(Steps("child", Wait.Seconds(2)));
            yield return Steps("a", Wait.Seconds(1), Wait.Seconds(2), null, Wait.MoveTo(Actor, new Vector2(30, 0), 5), Actor.HitSignal, Wait.Frames(99))();
        }
    }

    public async Task ASkipCanBeAwaitedAndEnded()
    {
        var coroutine = Start(Body);
        await Frames(1);
        coroutine.Skip();
        await Frames(2);
        Traced("a@1 ~a b@3 ~b");

        IEnumerator Body()
        {
            yield return Steps("a", Wait.Skip())();
            Runner.Current!.EndSkip();
            yield return Steps("b", Wait.Frames(2))();
        }
    }

    public async Task AFastForwardPlaysTheGameFasterUntilItsItemEnds()
    {
        var forward = Runner.FastForward(Item(Steps("a", Wait.Seconds(2))), 4);
        Collect();
        await Frames(10);
        Near(Runner.GetGameSpeed(), 4);
        await Frames(30);
        Completed(forward);
        Same((Trace.Count, Engine.TimeScale), (2, 1));
    }

    public async Task AFastForwardGivesUpAtItsLimit()
    {
        ExpectError("given up after 0.5");
        var forward = Runner.FastForward(Actor.HitSignal, limit: 0.5);
        await Eventually(() => forward.IsDone);
        Check((bool)forward.Result.AsGodotObject().Get("timed_out"));
    }

    public async Task AFreedEmitterOrAKilledTweenStopsAPlainAwait()
    {
        ExpectError("the signal's object was freed");
        ExpectError("the Tween was killed");
        var (emitter, tween) = (Add(new Actor()), Actor.CreateTween());
        tween.TweenInterval(9);
        var plain = Start(Steps("plain", emitter.HitSignal));
        var tweening = Start(Steps("tween", new Signal(tween, Tween.SignalName.Finished)));
        Coroutine[] surviving = [Start(Steps("waiting", Wait.Signal(emitter, Actor.SignalName.Hit))), Start(Steps("joiner", plain))];
        emitter.Free();
        tween.Kill();
        await Frames(3);
        Stopped(plain, StopReason.SourceFreed);
        Stopped(tweening, StopReason.SourceFreed);
        Check(surviving.All(it => it.State == CoroutineState.Completed));
    }

    public async Task HigherPrioritiesComeFirstThenStartOrder()
    {
        Start(EachFrame("a"));
        Start(EachFrame("b")).Priority = 1;
        Start(EachFrame("c"));
        await Frames(1);
        Traced("b@1 a@1 c@1");
    }

    public async Task WhatABudgetCarriesOverComesFirst()
    {
        Runner.MaxStepsPerFrame = 2;
        foreach (char label in "abc")
        {
            Start(EachFrame($"{label}"));
        }
        await Frames(2);
        Traced("a@1 b@1 c@2 a@2");
    }

    public void ASignalResumesDuringTheEmissionInTheOrderOfConnection()
    {
        Start(Steps("a", Actor.HitSignal));
        Actor.Connect(Actor.SignalName.Hit, Callable.From((int _) => Note("listener")));
        Start(Steps("b", Actor.HitSignal));
        Actor.Strike();
        Traced("a@0 ~a listener b@0 ~b");
    }

    public async Task AnEmissionFromAnotherThreadResumesOnTheMainOne()
    {
        var (emitter, main) = (new RefCounted(), System.Environment.CurrentManagedThreadId);
        var coroutine = Start(Body);
        Task.Run(emitter.NotifyPropertyListChanged).Wait();
        await Eventually(() => coroutine.IsDone);
        Traced("True");
        emitter.Dispose();

        IEnumerator Body()
        {
            yield return new Signal(emitter, GodotObject.SignalName.PropertyListChanged);
            Note(System.Environment.CurrentManagedThreadId == main);
        }
    }

    public async Task GameTimeIsTheProductOfAllScales()
    {
        (Engine.TimeScale, Runner.SpeedScale) = (0.5, 2);
        await Frames(1);
        Start(Steps("plain", Wait.Seconds(0.2)));
        Start(Steps("fast", Wait.Seconds(0.2))).SpeedScale = 3;
        Start(Steps("unscaled", Wait.Seconds(0.2))).IgnoreTimeScale = true;
        await Frames(12);
        Traced("fast@5 ~fast unscaled@7 ~unscaled plain@13 ~plain");
    }

    public async Task AWaitCountsFromTheEndOfItsFrameWhicheverCallbackBeganIt()
    {
        await Actor.ToSignal(Tree, SceneTree.SignalName.PhysicsFrame);
        Start(Steps("early", Wait.Seconds(0.05)));
        await Frames(1);
        Start(Steps("late", Wait.Seconds(0.05)));
        await Frames(4);
        Traced("early@4 ~early late@4 ~late");
    }

    public async Task EachTimedWaitEndsInItsFrameAloneAndAsAnItem()
    {
        Wait[] waits = [Wait.Seconds(0), Wait.Seconds(-1), Wait.Frames(-1), Wait.Seconds(0.11), Wait.Frames(2), Wait.PhysicsFrames(3), Wait.EndOfFrame(), Wait.NextFrame()];
        Start(Steps("", waits.ToArray<object>()));
        await Frames(16);
        Start(Steps("", waits.Select(it => Wait.All([it])).ToArray<object>()));
        await Frames(16);
        Traced("@1 @2 @3 @10 @12 @15 @15 @16 ~ @17 @18 @19 @26 @28 @31 @31 @32 ~");
    }

    public async Task IntervalsKeepTheirGridAndRealSecondsTheWallClock()
    {
        Start(Steps("", Wait.Interval(0.025), Wait.Interval(0.025), Wait.Interval(0.005, catchUp: true), Wait.Interval(0.005, catchUp: true)));
        await Frames(4);
        Traced("@2 @3 @4 @4 ~");
        ulong began = Time.GetTicksMsec();
        var real = Start(Steps("real", Wait.RealSeconds(0.05)));
        await Eventually(() => real.IsDone);
        Check(Time.GetTicksMsec() - began >= 49);
    }

    public async Task ALoserIsStoppedBeforeTheRacerGoesOn()
    {
        Start(Steps("racer", Wait.Any(Item(EachFrame("loser")), Item(Steps("winner", Wait.Frames(2))))));
        await Frames(3);
        Traced("loser@1 loser@2 winner@2 ~winner ~loser racer@2 ~racer");
    }
}
