using System;
using System.Collections;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;
using static Tests.Cases.RoutineTests;

namespace Tests.Cases;

public class BadInputTests : Case
{
    public void AnUnknownYieldFailsTheCoroutine()
    {
        ExpectError("Yielding yielded a System.String");
        ExpectError("use Wait.Tween");
        var tween = Actor.CreateTween();
        tween.TweenInterval(1);
        Failed(Runner.Start(Actor, Yielding("soon")), "which is no Wait");
        Failed(Runner.Start(Actor, Yielding(tween)), "a Tween");
        Traced("finally finally");
    }

    public void AnUnknownItemThrowsWhereTheGroupIsMade()
    {
        Throws<ArgumentException>(() => Wait.Any(Wait.Frames(1), "soon"), "Wait.Any was given a System.String");
        Throws<ArgumentException>(() => Wait.Timeout(Tree.CreateTimer(0), 1), "use Wait.Seconds");
        Throws<ArgumentException>(() => Wait.All([null!]), "given null");
    }

    public async Task ARoutineRunsOnce()
    {
        ExpectError("\"Yielding\" failed");
        ExpectError("\"<refused>\" failed");
        var routine = After(2, 1);
        var first = Runner.Replace(Actor, "job", routine);
        Throws<InvalidOperationException>(() => Runner.Replace(Actor, "job", routine), "Routine of After has been run already");
        Failed(Runner.Start(Actor, Yielding(routine)), "has been run already");
        Completed(Runner.Start(Actor, Yielding(Wait.All([routine]))));
        await Frames(2);
        Completed(first);
    }

    public void CallsFromAnotherThreadThrow()
    {
        var coroutine = Runner.Start(Actor, After(9, 1));
        Task.Run(() =>
        {
            Throws<InvalidOperationException>(() => Actor.StartCoroutine(After(1, 1)), "CoroutineRunner.start: it was called from another thread");
            Throws<InvalidOperationException>(coroutine.Stop, "CoroutineHandle.stop: it was called from another thread");
            Throws<InvalidOperationException>(() => Runner.OnExit(() => { }), "another thread");
            Throws<InvalidOperationException>(() => Awaiting().GetAwaiter().GetResult(), "await: it was called from another thread");
        }).Wait();
        Same((coroutine.State, Runner.Global.Count), (CoroutineState.Running, 0));

        static async Task Awaiting() => await Wait.NextFrame();
    }

    public void MissingAndFreedArgumentsThrow()
    {
        var freed = new Node();
        freed.Free();
        Throws<ObjectDisposedException>(() => freed.StartCoroutine(Yielding(null)), "Godot.Node");
        Throws<ArgumentNullException>(() => Actor.StartCoroutine((IEnumerator)null!), "body");
        Throws<ArgumentException>(() => Actor.StartCoroutine("Plain"), "has no method Plain");
        Throws<ArgumentException>(() => _ = new Coroutine(Actor), "it is no CoroutineHandle, but a Node2D");
        Throws<InvalidOperationException>(() => Runner.OnExit(() => { }), "no coroutine is running");
    }

    public void AChildNeedsAParent()
    {
        ExpectError("no coroutine is running");
        Failed(Runner.StartChild(Yielding(null)), "use start (res://Cases/BadInputTests.cs:");
        Traced("");
    }

    public void AnEnumeratorThatWasWrittenByHandCannotBeRestarted()
    {
        ExpectError("cannot be restarted");
        Failed(Runner.Start(Actor, Array.Empty<Wait>().GetEnumerator()).Restart(), "written by hand");
    }

    public void AStartRefusesAsyncMethodsAndDoesNotRunThem()
    {
        ExpectError("AsyncVoid is an async method");
        ExpectError("AsyncVoid is an async method");
        ExpectError("DoesNotRunThem is an async method");
        ExpectError("has no such method");
        var script = GDScript();
        Failed(Wrap(script.Call("start_method", Actor, "AsyncVoid", new Godot.Collections.Array { 1 })), "return Routine");
        Failed(Wrap(Runner.Native.Call("start", Callable.From<int>(Actor.AsyncVoid))), "async method");
        Failed(Wrap(Runner.Native.Call("start", Callable.From(new Action(async () => await Actor.AsyncTask())))), "async method");
        // Godot does not expose a method that returns a Task.
        Failed(Wrap(script.Call("start_method", Actor, "AsyncTask", new Godot.Collections.Array())), "invalid");
        Same(Actor.Calls, 0);
    }

    private static Coroutine Wrap(Variant handle) => new(handle.AsGodotObject());

    private IEnumerator Yielding(object? value)
    {
        try
        {
            yield return value;
        }
        finally
        {
            Note("finally");
        }
    }
}
