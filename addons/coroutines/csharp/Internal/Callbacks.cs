#nullable enable
using System;
using System.Collections.Generic;
using Godot;

namespace GodotCoroutines.Internal;

/// <summary>
/// Callables that are called once. As a rebuild begins, the engine releases each delegate that it cannot
/// serialise, so these hold nothing but a number.
/// </summary>
internal static class Callbacks
{
    private static readonly Dictionary<long, Action<Variant>> Pending = new();

    private static readonly Dictionary<long, (Signal Signal, Callable Callable)> Connected = new();

    // The numbers of an earlier assembly must not be taken for ours.
    private static long _lastId = DateTime.UtcNow.Ticks - DateTime.UnixEpoch.Ticks;

    public static long NextId()
    {
        CoroutineRebuildWatch.Ensure();
        return ++_lastId;
    }

    public static Variant Once(Action action) => WithoutArgument(Add(_ => action()));

    /// <summary>Gives the action the value of a wait, as a method of the addon has returned that.</summary>
    public static void After(Variant wait, Action<Variant> action)
    {
        long id = Add(action);
        var callable = WithArgument(id);
        if (wait.VariantType == Variant.Type.Signal)
        {
            var port = wait.AsSignal();
            Connected.Add(id, (port, callable));
            port.Owner.Connect(port.Name, callable, (uint)GodotObject.ConnectFlags.OneShot);
        }
        else
        {
            // Called from here, a loop of such waits would overflow the stack.
            callable.CallDeferred(wait);
        }
    }

    public static void Clear()
    {
        foreach (var (port, callable) in Connected.Values)
        {
            if (GodotObject.IsInstanceValid(port.Owner) && port.Owner.IsConnected(port.Name, callable))
            {
                port.Owner.Disconnect(port.Name, callable);
            }
        }
        Connected.Clear();
        Pending.Clear();
    }

    private static Callable WithoutArgument(long id) => Callable.From(() => Run(id, default));

    private static Callable WithArgument(long id) => Callable.From((Variant value) => Run(id, value));

    private static long Add(Action<Variant> action)
    {
        long id = NextId();
        Pending.Add(id, action);
        return id;
    }

    private static void Run(long id, Variant value)
    {
        Connected.Remove(id);
        if (Pending.Remove(id, out var action))
        {
            action(value);
        }
    }
}
