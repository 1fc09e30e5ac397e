using System;
using System.Collections;
using System.Threading.Tasks;
using GodotCoroutines;

namespace Tests.Cases;

/// <summary>"Stopping", "Cleanup", "Scopes" and "Children" of docs/lifetime.md.</summary>
public class StopTests : CaseOfBothKinds
{
    public async Task AStopRunsFinallyBlocksInnermostFirstThenCleanups()
    {
        var coroutine = Start(Body);
        coroutine.Stop();
        await Frames(2);
        Stopped(coroutine);
        Traced("~inner ~outer second first");

        IEnumerator Body()
        {
            Runner.OnExit(() => Note("first"));
            Runner.OnExit(() => Note("second"));
            yield return Steps("outer", Steps("inner", Wait.Frames(1))())();
            Note("too far");
        }
    }

    public void AStopFromInsideEndsAtTheNextWaitOrReturn()
    {
        Stopped(Start(() => Body(Wait.Until(() => true))));
        Stopped(Start(Steps("caller", Returning())));
        Traced("ran on ran on ~caller");

        IEnumerator Body(Wait wait)
        {
            Runner.Current!.Stop();
            Note("ran on");
            yield return wait;
            Note("too far");
        }

        IEnumerator Returning()
        {
            Runner.Current!.Stop();
            Note("ran on");
            yield break;
        }
    }

    public async Task FreeingTheOwnerFromInsideStopsIt()
    {
        var coroutine = Start(Body);
        await Frames(2);
        Stopped(coroutine, StopReason.OwnerFreed);
        Traced("~a");

        IEnumerator Body()
        {
            yield return null;
            Actor.Free();
            yield return Steps("a", Wait.Frames(1))();
        }
    }

    public void AReplacementWaitsForTheCleanupEvenOfItsCaller()
    {
        var old = Replace(Steps("old", Wait.Seconds(9)));
        Replace(Replacing);
        Stopped(old, StopReason.Replaced);
        Traced("~old began ran on ~caller ~new");

        IEnumerator Replacing()
        {
            Note("began");
            Replace(Steps("new"));
            Note("ran on");
            yield return Steps("caller", Wait.Frames(1))();
        }
    }

    public void StopsAndSearchesLookAtOneRunner()
    {
        var (named, tagged, unowned) = (Replace(EachFrame("a")), Start(EachFrame("b")), Start(null, EachFrame("c")));
        tagged.Tags = ["enemy"];
        Same((Runner.Global.Find(Actor, "job"), Runner.Global.StopOwnedBy(Actor)), (null, 0));
        Same((Runner.Find(Actor, "job"), Runner.GetTagged("enemy")[0], tagged.Tags[0]), (named, tagged, "enemy"));
        Same((Runner.GetOwnedBy(Actor).Count, Runner.GetCoroutines()[2]), (2, unowned));
        Same((Runner.StopNamed(Actor, "job"), Runner.StopOwnedBy(Actor), Runner.StopAll()), (1, 1, 1));
        Traced("~a ~b ~c");
    }

    public async Task ARestartRunsTheMethodAgainWithItsArgumentsAndSettings()
    {
        var first = Start(() => CountDown(2));
        first.Priority = 7;
        await Frames(1);
        var second = first.Restart();
        Stopped(first, StopReason.Replaced);
        await Frames(2);
        Completed(second);
        Same((second.Restart().Priority, second.Owner), (7, Actor));
        Traced("2@0 1@1 2@1 1@2 2@3");

        IEnumerator CountDown(int from)
        {
            while (from > 0)
            {
                Stamp(from--);
                yield return null;
            }
        }
    }

    public void ACleanupThatThrowsIsLoggedAndTheOthersRun()
    {
        ExpectError("bad finally");
        var coroutine = Start(Steps("outer", Inner()));
        coroutine.Stop();
        Stopped(coroutine);
        Traced("~outer");

        static void Throw() => throw new InvalidOperationException("bad finally");

        static IEnumerator Inner()
        {
            try
            {
                yield return null;
            }
            finally
            {
                Throw();
            }
        }
    }

    public void ACleanupMayStartAndStopOthers()
    {
        var other = Start(EachFrame("other"));
        Start(Body).Stop();
        Traced("~other ~started");

        IEnumerator Body()
        {
            try
            {
                yield return null;
            }
            finally
            {
                other.Stop();
                Start(Steps("started"));
            }
        }
    }

    public async Task AGuardRunsOnceAtItsScopeItsReleaseOrTheEnd()
    {
        var coroutine = Start(Body);
        await Frames(1);
        coroutine.Stop();
        Runner.OnScopeExit(() => Note("outside")).Dispose();
        Traced("scope@1 released after kept before outside");

        IEnumerator Body()
        {
            using (Runner.OnScopeExit(() => Stamp("scope")))
            {
                yield return null;
            }
            using var released = Runner.OnScopeExit(() => Note("released"));
            released.Release();
            Runner.OnExit(() => Note("before"));
            var kept = Runner.OnScopeExit(() => Note("kept"));
            Runner.OnExit(() => Note("after"));
            yield return null;
            GC.KeepAlive(kept);
        }
    }

    public async Task AChildFollowsItsParentAndIsCleanedUpFirst()
    {
        Coroutine? child = null, independent = null;
        var parent = Start(Parent);
        parent.Pause();
        await Frames(2);
        parent.Resume();
        parent.SpeedScale = 2;
        await Frames(3);
        parent.Stop();
        Stopped(child!, StopReason.ParentEnded);
        Same((independent!.State, child!.ProcessCallback), (CoroutineState.Running, ProcessCallback.Physics));
        Traced("child@5 ~child ~parent");

        IEnumerator Parent()
        {
            Runner.Current!.ProcessCallback = ProcessCallback.Physics;
            child = StartChild(Steps("child", Wait.Seconds(0.1), Wait.Seconds(9)));
            independent = Start(Steps("independent", Wait.Seconds(9)));
            yield return Steps("parent", Wait.Seconds(9))();
        }
    }

    public async Task AChildsFailureLeavesItsParent()
    {
        ExpectError("bad child");
        var parent = Start(Parent);
        await Frames(1);
        Completed(parent);

        IEnumerator Parent()
        {
            yield return StartChild(Child);
        }

        static IEnumerator Child()
        {
            yield return null;
            throw new InvalidOperationException("bad child");
        }
    }

    public void TheTokenIsCancelledAtTheEnd()
    {
        var coroutine = Start(EachFrame("a"));
        var token = coroutine.CancellationToken;
        token.Register(() => Note("cancelled"));
        Collect();
        Check(!token.IsCancellationRequested);
        coroutine.Stop();
        Traced("~a cancelled");
        Check(Start(Steps("b")).CancellationToken.IsCancellationRequested);
    }
}
