#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Collections.Generic;
using Godot;

/// <summary>
/// Callables that are called once. As a rebuild begins, the engine releases each delegate that it cannot
/// serialise, so these Callables hold nothing but a number.
/// </summary>
internal static class Callbacks
{
    private static readonly Dictionary<long, Callback> Pending = new();
    private static int _sweepAt = 64;

    // The numbers of an earlier assembly must not be taken for ours.
    private static long _lastId = DateTime.UtcNow.Ticks - DateTime.UnixEpoch.Ticks;

    public static long NextId()
    {
        CoroutineRebuildWatch.Ensure();
        return ++_lastId;
    }

    public static Callable Once(Action action) => WithoutArgument(Add(new(_ => action(), null)));

    /// <summary>Gives the action the CoroutineResult of a wait that the library has returned, unless the target is freed first.</summary>
    public static void After(Value wait, GodotObject? target, Action<Value> action)
    {
        var callback = new Callback(action, target);
        long id = Add(callback);
        if (!wait.IsSignal)
        {
            callback.Result = wait;
            // If the action were called from here, a loop of such waits would overflow the stack.
            WithoutArgument(id).CallDeferred();
            return;
        }
        var callable = WithArgument(id, target);
        // The name is kept as text, since the wait would go on for as long as anything holds its StringName.
        callback.Connection = (wait.Invoke("get_object").Take<GodotObject>(), wait.Invoke("get_name").Take<string>(), callable);
        wait.Invoke("connect", callable, (long)GodotObject.ConnectFlags.OneShot);
        wait.Drop();
    }

    public static void Clear()
    {
        foreach (var callback in Pending.Values)
        {
            if (!callback.IsOrphaned && callback.Connection is var (emitter, name, callable) && GodotObject.IsInstanceValid(emitter))
            {
                using StringName signal = name;
                if (emitter.HasSignal(signal) && emitter.IsConnected(signal, callable))
                {
                    emitter.Disconnect(signal, callable);
                }
            }
        }
        Pending.Clear();
    }

    private static Callable WithoutArgument(long id) => Callable.From(() => Run(id, null));

    private static Callable WithArgument(long id, GodotObject? target)
    {
        var run = Running(id);
        // A delegate's Callable belongs to the target of its last part, and the library ends a wait that has lost its awaiter.
        return Callable.From(target == null ? run : run + target.Claim);
    }

    private static Action<GodotObject?> Running(long id) => result => Run(id, result);

    private static void Claim(this GodotObject target, GodotObject? result)
    {
    }

    private static long Add(Callback callback)
    {
        if (Pending.Count >= _sweepAt)
        {
            Sweep();
        }
        long id = NextId();
        Pending.Add(id, callback);
        return id;
    }

    /// <summary>Forgets the callbacks that the engine has disconnected with their targets.</summary>
    private static void Sweep()
    {
        foreach (var (id, callback) in Pending)
        {
            if (callback.IsOrphaned && callback.Connection != null)
            {
                Pending.Remove(id);
            }
        }
        _sweepAt = 2 * Pending.Count + 64;
    }

    private static void Run(long id, GodotObject? emitted)
    {
        // Nobody else has seen the result's object.
        using var owned = emitted;
        if (!Pending.Remove(id, out var callback))
        {
            return;
        }
        if (callback.IsOrphaned)
        {
            callback.Result.Drop();
        }
        else
        {
            callback.Action(emitted == null ? callback.Result : emitted);
        }
    }

    private sealed class Callback(Action<Value> action, GodotObject? target)
    {
        public Action<Value> Action { get; } = action;

        public Value Result { get; set; }

        public (GodotObject Emitter, string Name, Callable Callable)? Connection { get; set; }

        public bool IsOrphaned => target != null && !GodotObject.IsInstanceValid(target);
    }
}
