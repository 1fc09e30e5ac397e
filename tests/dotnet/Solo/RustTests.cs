using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests.Rust;

/// <summary>These run on the library of <c>tests/game</c>.</summary>
public class RustTests : Case
{
    public async Task StartedInCSharpPausedFromGDScriptAndJoinedFromRust()
    {
        var script = GDScript();
        var counting = Runner.Start(Actor, Actor.Count());
        var joining = new Coroutine(ClassDB.ClassCallStatic("SampleWaits", "join", script, counting.Native).AsGodotObject());
        await Frames(1);
        script.Call("pause_for", counting.Native, 5);
        await Frames(4);
        Same((counting.State, Actor.Calls), (CoroutineState.Paused, 1));
        await Frames(3);
        // The result, and the frame in which Rust got it.
        Same(joining.Result.ToString(), "[3, 8]");
    }

    public async Task StartedInRustPausedFromGDScriptAndJoinedFromCSharp()
    {
        var script = GDScript();
        var answering = new Coroutine(ClassDB.ClassCallStatic("SampleControl", "restartable", script).AsGodotObject());
        Runner.Start(Actor, Joining());
        await Frames(1);
        script.Call("pause_for", answering.Native, 5);
        await Frames(4);
        Same(answering.State, CoroutineState.Paused);
        await Frames(4);
        Traced("42@8");

        async Routine Joining() => Stamp(await answering.Join());
    }
}
