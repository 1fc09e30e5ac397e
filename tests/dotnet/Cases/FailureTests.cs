using System;
using System.Collections;
using System.Linq;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests.Cases;

/// <summary>"Failure" and "Warnings" of docs/lifetime.md.</summary>
public class FailureTests : CaseOfBothKinds
{
    public async Task AnExceptionFailsItsCoroutineAloneAndItsCallersDoNotGoOn()
    {
        ExpectError("out of potions");
        Runner.CoroutineFailed += failed => Note($"failed:{failed.Exception!.Message}");
        var (coroutine, bystander) = (Start(Steps("caller", Drink())), Start(Steps("bystander", Wait.Frames(2))));
        await Frames(2);
        Failed(coroutine, "InvalidOperationException: out of potions");
        Contains(coroutine.Error, "FailureTests.cs:line");
        Contains(coroutine.Error, "(res://Cases/FailureTests.cs:");
        Same(coroutine.GetStack().Count, 1);
        Completed(bystander);
        Traced("~caller failed:out of potions bystander@2 ~bystander");

        static IEnumerator Drink()
        {
            yield return null;
            throw new InvalidOperationException("out of potions");
        }
    }

    public void ABadArgumentOfAWaitFailsTheCoroutine()
    {
        ExpectError("wait_seconds: the length is NaN");
        ExpectError("move_to: the node");
        var node = new Node2D();
        var move = Wait.MoveTo(node, Vector2.One, 1);
        node.Free();
        Failed(Start(Steps("a", Wait.Seconds(double.NaN))), "NaN");
        Failed(Start(Steps("b", move)), "freed");
        Traced("~a ~b");
    }

    public async Task APredicateThatThrowsFailsTheCoroutineAndIsNotAskedAgain()
    {
        ExpectError("bad condition");
        ExpectError("bad item");
        ExpectError("bad filter");
        int asked = 0;
        Coroutine[] all =
        [
            Start(Steps("a", Wait.While(() => ++asked < 2 ? true : throw new InvalidOperationException("bad condition")))),
            Start(Steps("b", Wait.All(Wait.Seconds(9), Wait.Until(() => throw new InvalidOperationException("bad item"))))),
            Start(Steps("c", Wait.Signal(Actor, Actor.SignalName.Hit, filter: _ => throw new InvalidOperationException("bad filter")))),
        ];
        Actor.Strike();
        await Frames(3);
        Check(all.All(it => it.State == CoroutineState.Failed && it.Exception is InvalidOperationException));
        Same(asked, 2);
        Traced("~b ~c ~a");
    }

    public async Task ACoroutineThatHoldsItselfIsWarnedOf()
    {
        ExpectError("PROCESS_MODE_ALWAYS");
        var coroutine = Start(Body);
        coroutine.Name = $"menu {AsRoutines}";
        await Frames(5);
        Check(coroutine.GetInfo().Held);

        IEnumerator Body()
        {
            Tree.Paused = true;
            yield return Wait.Frames(1);
        }
    }

    public async Task AnOwnerThatWasNeverInTheTreeIsWarnedOf()
    {
        ExpectError("has never been in the");
        var owner = new Actor();
        var coroutine = Start(owner, Body);
        owner.Strike();
        await Frames(5);
        Check(coroutine.GetInfo().Held);
        owner.Free();

        IEnumerator Body()
        {
            yield return owner.HitSignal;
        }
    }

    public void ASkipThatStopsAtAPlainTimerIsWarnedOf()
    {
        ExpectError("drives_sources");
        Runner.DrivesSources = false;
        var coroutine = Start(Steps("a", new Signal(Tree.CreateTimer(0.01), SceneTreeTimer.SignalName.Timeout)));
        coroutine.Skip();
        Same(coroutine.State, CoroutineState.Running);
    }

    public void ASkipThatStopsAtAnotherCoroutineIsWarnedOf()
    {
        ExpectError("start_child");
        var coroutine = Start(Steps("joiner", Start(Steps("other", Wait.Seconds(9)))));
        coroutine.Name = $"joiner {AsRoutines}";
        coroutine.Skip();
        Same(Runner.Count, 2);
    }
}
