using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;
using static Tests.Cases.RoutineTests;

namespace Tests.Cases;

/// <summary>What GDScript and the debugger see of C#, and the other way round.</summary>
public class GDScriptTests : Case
{
    public async Task EachJoinsTheOther()
    {
        var script = GDScript();
        var joining = new Coroutine(script.Call("start_joining", Runner.Start(Actor, After(2, "C#")).Native).AsGodotObject());
        var answer = Runner.Start(Actor, Joining(new(script.Call("start_answer", 3).AsGodotObject())));
        await Frames(3);
        Same((joining.Result.AsString(), answer.Result), ("C#", 42));

        static async Routine<int> Joining(Coroutine other) => (int)await other.Join();
    }

    public async Task AStartAdoptsTheHandleThatAMethodReturns()
    {
        var adopted = new Coroutine(GDScript().Call("start_method", Actor, "StartCounting", new Godot.Collections.Array()).AsGodotObject());
        Same(Runner.Global.Find(Actor, "Count"), adopted);
        await Frames(3);
        Same((int)adopted.Result, 3);
    }

    public void AScriptErrorBelowCSharpFailsItsCoroutine()
    {
        ExpectError("Invalid access");
        ExpectError("Invalid access");
        Failed(new(Runner.Native.Call("start", new Callable(GDScript(), "crash")).AsGodotObject()), "other_language.gd:");
    }

    public void DelegatesAreOrdinaryCallables()
    {
        int captured = 5;
        var closure = new Coroutine(Runner.Native.Call("start", Callable.From(() => captured)).AsGodotObject());
        var method = new Coroutine(Runner.Native.Call("start", Callable.From(Actor.Plain)).AsGodotObject());
        Same(((int)closure.Result, closure.Owner), (5, null));
        Same(((int)method.Result, method.Owner), (1, Actor));
    }

    public async Task GDScriptRestartsOneThatCSharpHasLetGoOf()
    {
        var script = GDScript();
        HandOver();
        await Frames(2);
        Collect();
        var again = new Coroutine(script.Call("restart", script.GetMeta("handle")).AsGodotObject());
        await Frames(1);
        Same((int)again.Result, 7);

        void HandOver() => script.SetMeta("handle", Runner.Start(Actor, After(1, 7)).Native);
    }

    public async Task AHandleThatCSharpNeverWrappedCanBeRestartedTwice()
    {
        var script = GDScript();
        StartAndForget();
        script.Call("keep_first");
        await Frames(2);
        for (int restart = 0; restart < 2; restart++)
        {
            Collect();
            Same(Runner.Count, 0);
            script.Call("restart_kept");
        }
        Traced("1 2 3");

        void StartAndForget() => Runner.Start(Actor, Body());

        IEnumerator Body()
        {
            Note(Actor.Plain());
            if (Actor.Calls == 1)
            {
                yield return null;
            }
        }
    }

    public void AHandleThatCSharpHasStoppedAndForgottenCanBeRestarted()
    {
        var script = GDScript();
        StartAndStop();
        Collect();
        Same(Runner.Count, 0);
        script.Call("restart_kept");
        Same(Runner.Count, 1);

        void StartAndStop()
        {
            var coroutine = Runner.Start(Actor, After(9, 0));
            script.Call("keep_first");
            coroutine.Stop();
        }
    }

    public void UnstartedAwaitsAreListedHeldAndStopped()
    {
        var script = GDScript();
        Runner.PausesAwaits = true;
        script.Call("call_plainly", Actor.HitSignal);
        script.ProcessMode = Node.ProcessModeEnum.Disabled;
        var waiting = Runner.GetAwaits(script).Single();
        Same((waiting.Target, waiting.Held, waiting.Place?.Function), (script, true, "wait_plainly"));
        Contains(waiting.WaitingOn, "Hit");
        var coroutine = Runner.Start(script, After(9, 0));
        Same((Runner.StopAwaits(script), Runner.GetAwaits().Count, coroutine.IsDone), (2, 0, true));
    }

    public async Task LocksChannelsAndPromisesAreShared()
    {
        var (door, channel, promise) = (new CoroutineLock(), new CoroutineChannel<int>(), new CoroutinePromise<int>());
        GDScript().Call("start_relay", door.Native, channel.Native, promise.Native);
        Same(new CoroutineLock(door.Native).TryAcquire(), null);
        Runner.Start(Actor, Body());
        await Frames(1);
        Traced("42");

        async Routine Body()
        {
            await channel.Send(21);
            Note((await promise.Wait()).Value);
        }
    }

    public void TheStackAndTheDumpShowTheMethodAndTheLineOfItsWait()
    {
        const string File = "res://Cases/GDScriptTests.cs";
        int[] lines = [0, 0];
        var coroutine = Runner.Start(Actor, Patrol());
        Same(coroutine.Name, "Patrol");
        Same(string.Join(" ", coroutine.GetStack()), $"{new CoroutineFrame(File, "Rest", lines[1])} {new CoroutineFrame(File, "Patrol", lines[0])}");
        Contains(Runner.Dump(), $"Patrol #{coroutine.Id} of Actor");
        Contains(Runner.Dump(), $"in Rest ({File}:{lines[1]})");
        Contains(coroutine.GetInfo().WaitingOn, "9");
        Check(Runner.IsInternalNode(Actor.GetChild(0, includeInternal: true)));
        coroutine.Stop();
        Same(coroutine.GetStack().Count, 0);

        async Routine Patrol()
        {
            lines[0] = Line() + 1;
            await Wait.For(Rest());
        }

        IEnumerator Rest()
        {
            lines[1] = Line() + 1;
            yield return Wait.Seconds(9);
        }
    }

    public async Task TheMonitorShowsThePlaceAsTheTabDoes()
    {
        Runner.Start(Actor, Actor.Count()).Pause();
        var monitor = ClassDB.Instantiate("CoroutineMonitor").As<Control>();
        // An engine that has no font logs an error for each cell that it cuts short with dots.
        var font = new FontFile { FixedSize = 16 };
        foreach (char glyph in " .")
        {
            font.SetGlyphAdvance(0, font.FixedSize, glyph, Vector2.One);
        }
        monitor.Theme = new Theme { DefaultFont = font };
        Add(monitor);
        await Eventually(() => monitor.FindChildren("*", "Tree", owned: false).Any(tree => Shows(((Tree)tree).GetRoot())));

        static bool Shows(TreeItem? row) => row != null && (row.GetChildren().Any(Shows)
            || (Cells(row).Any(it => it.Contains("Count")) && Cells(row).Any(it => it.Contains("Actor.cs:"))));

        static IEnumerable<string> Cells(TreeItem row) => Enumerable.Range(0, row.GetTree().Columns).Select(row.GetText);
    }

    public void WithoutAWaitTheStackHasNoLine()
    {
        var coroutine = Runner.Start(Actor, Fetch());
        Same(coroutine.GetStack()[0], new("Tests.Cases.GDScriptTests", "Fetch", 0));
        Same(coroutine.GetInfo().WaitingOn, "a Task");
        Contains(Runner.Dump(), "in Fetch (Tests.Cases.GDScriptTests)");

        static IEnumerator Fetch()
        {
            yield return new TaskCompletionSource().Task;
        }
    }
}
