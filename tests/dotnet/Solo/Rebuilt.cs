using System;
using System.Collections;
using System.Runtime.Loader;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests;

/// <summary>What <c>scripts/rebuild.gd</c> has pending as the assembly is replaced.</summary>
[Tool]
public partial class Rebuilt : Node
{
    private static bool _hasStarted;

    public bool CanUnload() => AssemblyLoadContext.GetLoadContext(GetType().Assembly)!.IsCollectible;

    /// <summary>A static field goes with its assembly.</summary>
    public bool HasStarted() => _hasStarted;

    public Godot.Collections.Array Start()
    {
        _hasStarted = true;
        var door = new CoroutineLock();
        Coroutine[] all =
        [
            this.StartCoroutine(Holding(door)),
            this.StartCoroutine(Yielding(Task.Delay(TimeSpan.FromHours(1)))),
            this.StartCoroutine(Yielding(Wait.Any(Yielding(Wait.Until(() => door.Permits == 0)), door.Acquire()))),
            Runner.Global.Enqueue(this, nameof(Holding), Yielding(null)),
        ];
        _ = Outside();
        all[0].Ended += _ => Note();
        all[1].CancellationToken.Register(Note);
        Runner.Global.CoroutineFailed += _ => Note();
        return [.. Array.ConvertAll(all, it => Variant.From(it.Native))];
    }

    private static async Task Outside() => await Wait.Frames(5);

    private void Note() => SetMeta("cleanups", (int)GetMeta("cleanups", 0) + 1);

    private async Routine Holding(CoroutineLock door)
    {
        using var guard = await door.Acquire();
        Runner.Global.OnExit(Note);
        try
        {
            await ToSignal(this, Node.SignalName.Renamed);
        }
        finally
        {
            Note();
            this.StartCoroutine(Yielding(null));
        }
    }

    private IEnumerator Yielding(object? wait)
    {
        try
        {
            yield return wait;
        }
        finally
        {
            Note();
        }
    }
}
