using System.Collections;
using System.Collections.Generic;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests.Quit;

public class QuitTests : Case
{
    private static readonly List<object> Kept = [];

    /// <summary>xtask looks for the three lines that the finally blocks print.</summary>
    public async Task WithEverythingPending()
    {
        LastsUntilQuit = true;
        var (door, script) = (new CoroutineLock(), GDScript());
        Actor.StartCoroutine(Holding());
        Runner.Global.Start(null, Yielding(new TaskCompletionSource().Task));
        new RefCounted().StartCoroutine(Yielding(Wait.Any(door.Acquire(), Wait.Until(() => false))));
        Runner.Global.Enqueue(Actor, "Holding", Yielding(null));
        // Their records hold lambdas of GDScript, which shuts down before C# lets go of them.
        Kept.Add(new Coroutine(script.Call("start_answer", 1).AsGodotObject()));
        Kept.Add(new Coroutine(script.Call("start_answer", 999).AsGodotObject()));
        Kept.Add(Runner.Create(Actor, Yielding(null)));
        Kept.Add(Outside());
        await Frames(2);
        Same(Runner.Global.Count, 4);

        async Routine Holding()
        {
            try
            {
                using var guard = await door.Acquire();
                await Actor.ToSignal(Actor, Actor.SignalName.Hit);
            }
            finally
            {
                GD.Print("cleaned up at the quit");
            }
        }

        static async Task Outside() => await Wait.Seconds(999);
    }

    private static IEnumerator Yielding(object? wait)
    {
        try
        {
            yield return wait;
        }
        finally
        {
            GD.Print("cleaned up at the quit");
        }
    }
}
