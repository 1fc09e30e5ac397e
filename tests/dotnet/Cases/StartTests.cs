using System.Collections;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests.Cases;

/// <summary>"Starting", "Owners" and "Process mode" of docs/lifetime.md.</summary>
public class StartTests : CaseOfBothKinds
{
    public void AStartRunsUpToTheFirstWait()
    {
        Completed(Start(Steps("instant")));
        Same(Start(Body).State, CoroutineState.Running);
        Traced("~instant first");

        IEnumerator Body()
        {
            Note("first");
            yield return null;
            Note("second");
        }
    }

    public async Task NestedCallsOfAnyDepthAreOneCoroutineAndTakeNoFrame()
    {
        var coroutine = Start(() => Down(20_000));
        Same(Runner.Count, 1);
        await Frames(1);
        Completed(coroutine);

        static IEnumerator Down(int depth)
        {
            yield return depth == 0 ? null : Down(depth - 1);
        }
    }

    public async Task TheEndIsCleanupThenEndedThenJoiners()
    {
        var first = Start(Steps("a", Wait.Frames(2)));
        first.Ended += ended => Note($"ended:{ended == first}");
        Start(Steps("joiner", first));
        await Frames(2);
        first.Stop();
        Traced("a@2 ~a ended:True joiner@2 ~joiner");
        Completed(first);
    }

    public async Task ACreatedOneWaitsForItsStart()
    {
        var coroutine = Create(Steps("a", Wait.Frames(1)));
        Collect();
        await Frames(2);
        Same(coroutine.State, CoroutineState.Ready);
        coroutine.Start();
        await Frames(1);
        Traced("a@3 ~a");
    }

    public async Task AQueueTakesTurnsAndSurvivesCollections()
    {
        var first = Enqueue(Steps("a", Wait.Frames(1)));
        Enqueue(Steps("b", Wait.Frames(1)));
        Enqueue(Steps("never", Wait.Frames(1))).Stop();
        Same(StartIfIdle(Steps("busy")), first);
        Collect();
        await Frames(2);
        Completed(StartIfIdle(Steps("idle")));
        Traced("a@1 ~a b@2 ~b ~idle");
    }

    public void FreeingTheOwnerCleansUpWhileItCanBeUsed()
    {
        var coroutine = Start(Body);
        Actor.Free();
        Stopped(coroutine, StopReason.OwnerFreed);
        Traced("Actor");

        IEnumerator Body()
        {
            try
            {
                yield return Wait.Seconds(9);
            }
            finally
            {
                Actor.Position = Vector2.One;
                Note(Actor.Name);
            }
        }
    }

    public async Task AnOwnerOutsideTheTreeOrDisabledHoldsAllButTheFirstStep()
    {
        Root.RemoveChild(Actor);
        var coroutine = Start(EachFrame("a"));
        Same(coroutine.GetInfo().Steps, 1);
        await Frames(2);
        Contains(coroutine.GetInfo().HeldBy, "Actor");
        Add(Actor);
        await Frames(1);
        Actor.ProcessMode = Node.ProcessModeEnum.Disabled;
        await Frames(2);
        Actor.ProcessMode = Node.ProcessModeEnum.Inherit;
        Actor.SetProcess(false);
        await Frames(1);
        Traced("a@3 a@6");
    }

    public async Task ARefCountedOwnerLivesUntilTheEnd()
    {
        var owner = new RefCounted();
        ulong id = owner.GetInstanceId();
        Start(owner, Steps("a", Wait.Frames(2)));
        owner.Dispose();
        await Frames(1);
        Check(GodotObject.IsInstanceIdValid(id));
        await Frames(1);
        Collect();
        Check(!GodotObject.IsInstanceIdValid(id));
    }

    public async Task WithoutANodeItFollowsTheRunner()
    {
        Actor.ProcessMode = Node.ProcessModeEnum.Always;
        Start(null, EachFrame("unowned"));
        Start(EachFrame("owned"));
        Tree.Paused = true;
        await Frames(1);
        Runner.Native.ProcessMode = Node.ProcessModeEnum.Always;
        await Frames(1);
        Traced("owned@1 unowned@2 owned@2");
    }

    public async Task TheRunnerHoldsOutsideTheTreeOrPausedAndStopsAtItsFree()
    {
        var coroutine = Start(EachFrame("a"));
        Root.RemoveChild(Runner.Native);
        await Frames(2);
        Add(Runner.Native);
        Runner.Paused = true;
        await Frames(2);
        Runner.Paused = false;
        await Frames(1);
        Runner.Native.Free();
        Stopped(coroutine, StopReason.RunnerFreed);
        Traced("a@5 ~a");
    }

    public void AManualOneIsNotHeld()
    {
        Runner.ProcessCallback = ProcessCallback.Manual;
        Root.RemoveChild(Actor);
        var coroutine = Start(Steps("a", Wait.Seconds(1)));
        Runner.Advance(1);
        Completed(coroutine);
        Actor.Free();
    }

    public async Task AProcessModeDecidesAlone()
    {
        Actor.ProcessMode = Node.ProcessModeEnum.Disabled;
        foreach (var mode in System.Enum.GetValues<Node.ProcessModeEnum>())
        {
            Start(EachFrame($"{mode}")).ProcessMode = mode;
        }
        await Frames(1);
        Tree.Paused = true;
        await Frames(1);
        Traced("Pausable@1 Always@1 WhenPaused@2 Always@2");
    }

    public async Task AModeThatIsSetFromInsideReachesTheChildren()
    {
        Start(Menu);
        await Frames(2);
        Traced("child@1 ~child");
        Check(!Tree.Paused);

        IEnumerator Menu()
        {
            Runner.Current!.ProcessMode = Node.ProcessModeEnum.Always;
            Runner.OnExit(() => Tree.Paused = false);
            Tree.Paused = true;
            yield return StartChild(Steps("child", Wait.Frames(1)));
        }
    }
}
