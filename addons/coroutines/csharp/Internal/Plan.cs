#nullable enable
using System;
using System.Runtime.CompilerServices;
using Godot;

namespace GodotCoroutines.Internal;

/// <summary>Who begins a wait. It has no fiber in an async Task.</summary>
internal readonly record struct Scope(Runner Runner, Fiber? Fiber)
{
    /// <summary>A child has its parent's owner.</summary>
    public GodotObject? Owner => Fiber?.Peer.Native.Invoke("get_owner").Take<GodotObject>();
}

/// <summary>A wait that has begun.</summary>
/// <param name="Item">What GDScript would await, or pass to a group. The receiver owns it.</param>
/// <param name="Read">Takes over what the wait has ended with, and gives its value for C#.</param>
/// <param name="Body">The body that the item stands for, if it does.</param>
internal readonly record struct Opened(Variant Item, Func<Variant, object?> Read, Body? Body = null);

/// <summary>How a <see cref="Wait"/> begins, each time that it is used.</summary>
internal abstract class Plan
{
    public abstract Opened Open(Scope scope);

    /// <summary>Opens it as an item of a group.</summary>
    public virtual Opened OpenItem(Scope scope) => Open(scope);
}

/// <summary>A wait that the library makes.</summary>
internal sealed class NativePlan(Func<Scope, Opened> open, Func<Scope, Opened>? openItem = null) : Plan
{
    public override Opened Open(Scope scope) => open(scope);

    public override Opened OpenItem(Scope scope) => (openItem ?? open)(scope);
}

/// <summary>A wait that a step can ask for with a plain value. Without a kind, it is the next frame.</summary>
internal sealed class TimedPlan(Timing? kind, double number) : Plan
{
    public readonly Variant Request = kind is { } timing ? Reply.Timed(timing, number) : default;

    /// <summary>Otherwise the runner's method has to refuse it.</summary>
    public readonly bool IsValid = !double.IsNaN(number);

    public override Opened Open(Scope scope)
    {
        var runner = scope.Runner.Native;
        var item = kind switch
        {
            null => runner.Invoke("wait_next_frame"),
            Timing.Frames => runner.Invoke("wait_frames", (long)number),
            Timing.PhysicsFrames => runner.Invoke("wait_physics_frames", (long)number),
            Timing.EndOfFrame => runner.Invoke("wait_end_of_frame"),
            Timing.Seconds => runner.Invoke("wait_seconds", number),
            Timing.RealSeconds => runner.Invoke("wait_real_seconds", number),
            _ => runner.Invoke("wait_interval", number, kind == Timing.IntervalCatchingUp),
        };
        return new(item, static value => value.Obj);
    }
}

/// <summary>An enumerator or a Routine. It runs on the stack of whoever awaits it, and as an item in a child.</summary>
internal sealed class NestedPlan(Func<Frame> enter) : Plan
{
    public Frame Enter() => enter();

    public override Opened Open(Scope scope)
    {
        var body = new Body(scope.Runner, enter);
        return new(Bridge.CallableOf(body, scope.Owner), Read, body);

        object? Read(Variant value)
        {
            value.Dispose();
            return body.Latest?.Result;
        }
    }
}

/// <summary>Another library's awaiter, on which a Routine has suspended.</summary>
internal sealed class AwaiterPlan(INotifyCompletion awaiter) : Plan
{
    public INotifyCompletion Awaiter { get; } = awaiter;

    public override Opened Open(Scope scope) => throw new InvalidOperationException("only its own Routine waits for an awaiter");
}
