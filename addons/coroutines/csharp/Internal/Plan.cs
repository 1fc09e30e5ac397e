#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Runtime.CompilerServices;
using Godot;

/// <summary>Who begins a wait.</summary>
/// <param name="Runner">The runner whose clock the wait follows.</param>
/// <param name="Fiber">The coroutine. An async Task has none.</param>
/// <param name="Watched">The object whose free ends the wait in any case: the owner, or the object of the async Task.</param>
/// <param name="IsOutside">Whether an async Task is at the root of the wait.</param>
internal readonly record struct Scope(Runner Runner, Fiber? Fiber, GodotObject? Watched, bool IsOutside = false)
{
    /// <summary>A child has its parent's owner.</summary>
    public Value GetOwner() => Fiber?.Peer.Invoke("get_owner") ?? default;
}

/// <summary>A wait that has begun.</summary>
/// <param name="Item">What GDScript would await, or pass to a group. The receiver has to pass it on or drop it.</param>
/// <param name="Read">Takes over what the wait has ended with, and gives the value for C#.</param>
/// <param name="Body">The body that the wait runs as a child.</param>
/// <param name="Joined">The coroutine that the wait observes.</param>
internal readonly record struct Opened(Value Item, Func<Value, object?> Read, Body? Body = null, Peer? Joined = null)
{
    /// <summary>The coroutine behind the wait, once there is one.</summary>
    public Peer? Peer => Joined ?? Body?.First;
}

/// <summary>How a <see cref="Wait"/> begins, each time that it is used.</summary>
internal abstract class Plan
{
    public abstract Opened Open(Scope scope);

    /// <summary>Opens the wait as an item of a group.</summary>
    public virtual Opened OpenItem(Scope scope) => Open(scope);
}

/// <summary>A wait that the library makes.</summary>
internal sealed class NativePlan(Func<Scope, Opened> open) : Plan
{
    public override Opened Open(Scope scope) => open(scope);
}

/// <summary>A wait that a step can ask for with a plain value. Without a kind, the wait is for the next frame.</summary>
internal sealed class TimedPlan(Code? kind, double number) : Plan
{
    public readonly Word Request = kind is { } code ? Word.Of(code, number) : default;

    /// <summary>The runner's method has to refuse a wait that is not valid.</summary>
    public readonly bool IsValid = !double.IsNaN(number);

    public override Opened Open(Scope scope)
    {
        var runner = scope.Runner;
        var item = kind switch
        {
            null => runner.Invoke("wait_next_frame"),
            Code.Frames => runner.Invoke("wait_frames", (long)number),
            Code.PhysicsFrames => runner.Invoke("wait_physics_frames", (long)number),
            Code.EndOfFrame => runner.Invoke("wait_end_of_frame"),
            Code.Seconds => runner.Invoke("wait_seconds", number),
            Code.RealSeconds => runner.Invoke("wait_real_seconds", number),
            _ => runner.Invoke("wait_interval", number, kind == Code.IntervalCatchingUp),
        };
        return new(item, static value => value.IsNull ? null : (double)value);
    }
}

/// <summary>A wait for a predicate to give <paramref name="ending"/>. A step can ask for it with a plain value.</summary>
internal sealed class ConditionPlan(Func<bool> predicate, bool ending, double timeout = double.PositiveInfinity) : Plan
{
    private readonly Func<bool> _predicate = predicate ?? throw new ArgumentNullException(nameof(predicate));

    /// <inheritdoc cref="TimedPlan.IsValid"/>
    public bool IsValid => !double.IsNaN(timeout);

    public Word Request => Word.Of(ending ? Code.Until : Code.While, timeout);

    public Condition Begin(Scope scope) => new(scope.Fiber, _predicate, ending);

    public override Opened Open(Scope scope)
    {
        var condition = Begin(scope);
        var wait = scope.Runner.Invoke(ending ? "wait_until" : "wait_while", Callable.From(condition.Ask), timeout);
        return new(wait, value => condition.Passing((bool)value));
    }
}

/// <summary>An enumerator or a Routine. It runs on the stack of whoever awaits it, and as an item it runs in a child.</summary>
internal sealed class NestedPlan(object source) : Plan
{
    /// <summary>The source is an enumerator, a Routine, or a function that makes a Routine for each use.</summary>
    public Frame Enter() => source switch
    {
        Routine routine => routine.Enter(),
        Func<Routine> make => make().Enter(),
        _ => new(source),
    };

    public override Opened Open(Scope scope)
    {
        var body = new Body(scope, this) { IsItem = true };
        return new(Bridge.CallableOf(body, scope.GetOwner()), Read, body);

        object? Read(Value exported)
        {
            exported.Drop();
            return body.First?.Result;
        }
    }
}

/// <summary>A wait for a coroutine's end. With <paramref name="typed"/>, it gives the result as C# has it.</summary>
internal sealed class JoinPlan(Peer peer, bool typed) : Plan
{
    public override Opened Open(Scope scope) => new(peer.Invoke("join"), Read, Joined: peer);

    public override Opened OpenItem(Scope scope) => new(peer.Value, Read, Joined: peer);

    private object? Read(Value exported)
    {
        if (!typed)
        {
            return exported.Take<Variant>();
        }
        exported.Drop();
        return peer.Result;
    }
}

/// <summary>Another library's awaiter, on which a Routine has suspended.</summary>
internal sealed class AwaiterPlan(INotifyCompletion awaiter) : Plan
{
    public INotifyCompletion Awaiter { get; } = awaiter;

    public override Opened Open(Scope scope) => throw new InvalidOperationException("only its own Routine waits for an awaiter");
}
