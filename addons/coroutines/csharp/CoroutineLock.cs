#nullable enable
namespace GodotCoroutines;

using System;
using System.Collections;
using System.Runtime.CompilerServices;
using Godot;
using GodotCoroutines.Internal;

/// <summary>Lets a number of coroutines, of any language, do something at a time. Waiters are served in their order.</summary>
public sealed class CoroutineLock
{
    /// <summary>Makes a lock with this many permits.</summary>
    public CoroutineLock(int permits = 1)
    {
        Native = Library.Instantiate<GodotObject>(nameof(CoroutineLock));
        Permits = permits;
    }

    /// <summary>Wraps a CoroutineLock of GDScript or Rust.</summary>
    public CoroutineLock(GodotObject native) => Native = Library.Expect(native, nameof(CoroutineLock));

    /// <summary>The object that GDScript sees.</summary>
    public GodotObject Native { get; }

    /// <summary>How many coroutines may hold the lock at a time.</summary>
    public int Permits
    {
        get => (int)Native.InvokeAnywhere("get_permits");
        set => Native.PassAnywhere("set_permits", value);
    }

    /// <summary>Waits for a permit: <c>using var guard = await door.Acquire();</c>. An enumerator cannot get the guard, so use <c>Run</c> there.</summary>
    public Wait<CoroutineGuard> Acquire([CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(Native, "acquire", CoroutineGuard.OrNull), file, line);

    /// <summary>Gives the guard, or null if no permit is free.</summary>
    public CoroutineGuard? TryAcquire() => CoroutineGuard.OrNull(Native.Invoke("try_acquire"));

    /// <summary>Waits for a permit, runs the body as a child, and gives the permit back however the body ends.</summary>
    public Wait Run(Routine body, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) => new(Running(body), file, line);

    /// <inheritdoc cref="Run(Routine, string, int)"/>
    public Wait Run(IEnumerator body, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) => new(Running(body), file, line);

    /// <summary>Like <see cref="Run(Routine, string, int)"/>, and gives the result, or the default if the body was stopped or has failed.</summary>
    public Wait<T?> Run<T>(Routine<T> body, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) => new(Running(body), file, line);

    private NativePlan Running(object body)
    {
        ArgumentNullException.ThrowIfNull(body);
        var plan = new NestedPlan(body);
        return new(scope =>
        {
            var opened = plan.Open(scope);
            return opened with { Item = Native.Invoke("run", opened.Item) };
        });
    }
}
