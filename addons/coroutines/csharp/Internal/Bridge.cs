#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Collections.Generic;
using System.Linq;
using Godot;

/// <summary>
/// The library's one way into C#. The other side is <c>script/csharp</c> in the Rust source.
/// The library gets only numbers, so that nothing in the engine keeps this assembly from unloading.
/// </summary>
internal static class Bridge
{
    private static readonly List<Fiber?> Fibers = [];
    private static readonly Stack<int> FreeIds = new();

    // The references are weak, since a body holds its node, which may well hold the handle. See Peer.
    private static readonly Dictionary<long, WeakReference<Body>> Bodies = new();
    private static int _sweepAt = 64;

    private enum Order
    {
        Begin,
        Step,
        End,
        Stack,
        Ask,
    }

    /// <summary>Whether this assembly is about to be unloaded.</summary>
    public static bool IsClosed { get; private set; }

    /// <summary>Makes a Callable that the runner takes in place of a function. The caller has to keep the body alive.</summary>
    public static Value CallableOf(Body body, Value owner)
    {
        if (Bodies.Count >= _sweepAt)
        {
            Sweep();
        }
        Bodies.Add(body.Id, new(body));
        return Library.Ask(Request.NewBody, body.Id, owner, body.Name);
    }

    public static void Forget(Body body) => Bodies.Remove(body.Id);

    /// <summary>An exception must not pass into the library, where it would end the process.</summary>
    public static Word Enter(long code, Word value)
    {
        try
        {
            return Obey((Order)(code & 7), code >> 3, new(value));
        }
        catch (Exception error)
        {
            GD.PushError(error.ToString());
            return Reply.Failed(error.Message);
        }
    }

    /// <summary>Stops every coroutine of C#, and lets go of all that C# has made.</summary>
    public static void Close()
    {
        IsClosed = true;
        foreach (var peer in Peer.All().Where(peer => peer.Body != null).OrderBy(peer => (long)peer.Invoke("get_id")).ToList())
        {
            peer.Invoke("stop");
        }
        Callbacks.Clear();
        Peer.Clear();
        Interop.Close();
    }

    private static void Sweep()
    {
        foreach (var (id, body) in Bodies)
        {
            if (!body.TryGetTarget(out _))
            {
                Bodies.Remove(id);
            }
        }
        _sweepAt = 2 * Bodies.Count + 64;
    }

    private static Word Obey(Order order, long id, Value value)
    {
        switch (order)
        {
            case Order.Step:
                return Fibers[(int)id]!.Step(value);
            case Order.Ask:
                return ((Value)Fibers[(int)id]!.Predicate!.Ask()).Word;
            case Order.Begin:
                return Begin(id, Peer.Of(value)!);
            case Order.End:
                Fibers[(int)id]!.End((CoroutineState)(int)value);
                Fibers[(int)id] = null;
                FreeIds.Push((int)id);
                return default;
            default:
                return Value.Of(Fibers[(int)id]!.Stack()).Send();
        }
    }

    private static Word Begin(long bodyId, Peer peer)
    {
        if (IsClosed || !Bodies.TryGetValue(bodyId, out var weak) || !weak.TryGetTarget(out var body))
        {
            return Reply.Failed("its C# code is gone, as after a rebuild of the assembly");
        }
        try
        {
            var fiber = new Fiber(body, peer);
            if (!FreeIds.TryPop(out int id))
            {
                id = Fibers.Count;
                Fibers.Add(null);
            }
            Fibers[id] = fiber;
            return new(Code.Int, id);
        }
        catch (InvalidOperationException error)
        {
            peer.Thrown = error;
            return Reply.Failed(error.Message);
        }
    }
}
