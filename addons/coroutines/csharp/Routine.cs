#nullable enable
namespace GodotCoroutines;

using System;
using System.ComponentModel;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Godot;
using GodotCoroutines.Internal;

/// <summary>
/// The return type of an async method whose every await the runner owns, <c>ToSignal</c> and Tasks included. Like an
/// enumerator, a Routine runs only once it is started, awaited or yielded, and only once.
/// </summary>
[AsyncMethodBuilder(typeof(RoutineBuilder))]
public class Routine : Wait
{
    private bool _isTaken;

    internal Routine()
        : base(null!) => Plan = new NestedPlan(this);

    internal IAsyncStateMachine Machine { get; set; } = null!;

    internal void RequireFresh()
    {
        if (_isTaken)
        {
            throw new InvalidOperationException(
                $"this Routine of {MethodFacts.Of(Machine.GetType()).Name} has been run already; call the method again, or join its Coroutine");
        }
    }

    internal Frame Enter()
    {
        RequireFresh();
        _isTaken = true;
        return new(Machine, this);
    }

    /// <summary>Hands the result to the library, for other languages to see, and gives its key or 0.</summary>
    internal virtual long Export(object? result) => 0;
}

/// <summary>A <see cref="Routine"/> with a result of any type. GDScript sees the result if it fits a Variant, and else null.</summary>
[AsyncMethodBuilder(typeof(RoutineBuilder<>))]
[SuppressMessage("Performance", "CA1822", Justification = "The compiler needs an awaiter's members on its instance.")]
public sealed class Routine<T> : Routine
{
    private static bool _fitsVariant = true;

    internal Routine()
    {
    }

    /// <summary>For the compiler.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public new Routine<T> GetAwaiter() => this;

    /// <summary>For the compiler.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public new T GetResult() => Resumption.Take<T>();

    [SuppressMessage("Usage", "GD0302", Justification = "Trying is the only way to ask Godot.")]
    internal override long Export(object? result)
    {
        switch (result)
        {
            case CoroutineGuard guard:
                // This is how the guard of an item passes to the coroutine that awaits the group.
                return ((Value)guard.Native).Keep();
            case GodotObject native:
                return GodotObject.IsInstanceValid(native) ? ((Value)native).Keep() : 0;
            case T value when _fitsVariant:
                try
                {
                    return Value.Of(value).Keep();
                }
                catch (InvalidOperationException error)
                {
                    _fitsVariant = error is ObjectDisposedException;
                }
                break;
        }
        return 0;
    }
}
