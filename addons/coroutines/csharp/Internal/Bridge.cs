#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Godot;

namespace GodotCoroutines.Internal;

/// <summary>
/// The library's one way into C#. Its other side is <c>driver/stepper</c> in the Rust source.
/// The engine gets only numbers, so that nothing in it keeps this assembly from unloading.
/// </summary>
internal static class Bridge
{
    private static readonly Variant Entry = Callable.From<long, Variant, Variant>(Enter);
    private static readonly List<Fiber?> Fibers = [];
    private static readonly Stack<int> FreeIds = new();

    // Weak, since a body holds its node, which may well hold the handle. See Peer.
    private static readonly Dictionary<long, WeakReference<Body>> Bodies = new();
    private static int _sweepAt = 64;

    private enum Order
    {
        Begin,
        Step,
        End,
        Stack,
    }

    /// <summary>Whether this assembly is about to be unloaded.</summary>
    public static bool IsClosed { get; private set; }

    /// <summary>A Callable that the runner takes in place of a function. The caller has to keep the body alive.</summary>
    public static Variant CallableOf(Body body, GodotObject? owner)
    {
        if (Bodies.Count >= _sweepAt)
        {
            foreach (var (gone, _) in Bodies.Where(entry => !entry.Value.TryGetTarget(out _)))
            {
                Bodies.Remove(gone);
            }
            _sweepAt = 2 * Bodies.Count + 64;
        }
        long id = Callbacks.NextId();
        Bodies.Add(id, new(body));
        using Variant name = body.Name, target = owner!;
        return body.Runner.Native.Invoke("_foreign_body", Entry, id, name, target);
    }

    /// <summary>Stops every coroutine of C#, and lets go of all that it has made.</summary>
    public static void Close()
    {
        IsClosed = true;
        foreach (var peer in Peer.All().Where(peer => peer.Body != null).OrderBy(peer => peer.Id).ToList())
        {
            peer.Native.Invoke("stop");
        }
        Callbacks.Clear();
        Peer.Clear();
    }

    private static Variant Enter(long code, Variant value)
    {
        long id = code >> 2;
        switch ((Order)(code & 3))
        {
            case Order.Step:
                return Fibers[(int)id]!.Step(value);
            case Order.Begin:
                return Begin(id, value.Take<GodotObject>());
            case Order.End:
                Fibers[(int)id]!.End();
                Fibers[(int)id] = null;
                FreeIds.Push((int)id);
                return default;
            default:
                return Fibers[(int)id]!.Stack();
        }
    }

    private static Variant Begin(long bodyId, GodotObject handle)
    {
        if (IsClosed || !Bodies.TryGetValue(bodyId, out var weak) || !weak.TryGetTarget(out var body))
        {
            return "its C# code is gone, as after a rebuild of the assembly";
        }
        try
        {
            var fiber = new Fiber(body, Peer.Of(handle));
            if (!FreeIds.TryPop(out int id))
            {
                id = Fibers.Count;
                Fibers.Add(null);
            }
            Fibers[id] = fiber;
            return id;
        }
        catch (InvalidOperationException error)
        {
            return error.Message;
        }
    }
}
