#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Godot;

namespace GodotCoroutines.Internal;

/// <summary>
/// What C# keeps about a handle or a runner. It hangs on the engine's wrapper, which lives for as long as any
/// language holds the object. So a node that keeps its own coroutine is no leak.
/// </summary>
internal sealed class Peer(GodotObject native)
{
    private static readonly ConditionalWeakTable<GodotObject, Peer> Table = new();
    private (StringName Signal, Callable Relay)? _connection;

    public GodotObject Native { get; } = native;

    public long Id => (long)Native.Invoke("get_id");

    /// <summary>What it runs, if it is a coroutine of C#.</summary>
    public Body? Body { get; set; }

    /// <summary>Whatever else has to live as long as it does.</summary>
    public object? Kept { get; set; }

    public object? Returned { get; set; }

    public Exception? Thrown { get; set; }

    public CancellationTokenSource? Cancellation { get; set; }

    /// <summary>Those of its one signal.</summary>
    public Action<Coroutine>? Listeners { get; set; }

    /// <summary>One that was stopped from inside may have returned all the same.</summary>
    public object? Result => (int)Native.Invoke("get_state") == (int)CoroutineState.Completed ? Returned : null;

    public static Peer Of(GodotObject native) => Table.GetValue(native, static native => new(native));

    public static IEnumerable<Peer> All() =>
        Table.Select(entry => entry.Value).Where(peer => GodotObject.IsInstanceValid(peer.Native));

    /// <summary>A connection that outlasts a rebuild gets another hash, and the engine can no longer find it.</summary>
    public static void Clear()
    {
        foreach (var peer in All())
        {
            if (peer._connection is var (signal, relay) && peer.Native.IsConnected(signal, relay))
            {
                peer.Native.Disconnect(signal, relay);
            }
        }
        Table.Clear();
    }

    public void Listen(string signal)
    {
        Calls.RequireMainThread(signal);
        if (_connection == null)
        {
            CoroutineRebuildWatch.Ensure();
            _connection = (signal, Relay(Native.GetInstanceId()));
            Native.Connect(signal, _connection.Value.Relay);
        }
    }

    // It holds only a number, for the reason given at Callbacks.
    private static Callable Relay(ulong id) => Callable.From((Variant value) => Hear(id, value));

    private static void Hear(ulong id, Variant value)
    {
        using (value)
        {
            if (GodotObject.InstanceFromId(id) is not { } native || !Table.TryGetValue(native, out var peer))
            {
                return;
            }
            try
            {
                peer.Cancellation?.Cancel();
            }
            finally
            {
                // A runner tells of the handle that has failed, and a handle of its result.
                peer.Listeners?.Invoke(new Coroutine(native is Node ? value.AsGodotObject() : native));
            }
        }
    }
}
