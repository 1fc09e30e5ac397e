#nullable enable
namespace GodotCoroutines;

using System;
using System.ComponentModel;
using System.Runtime.CompilerServices;
using GodotCoroutines.Internal;

// The compiler dictates these members and their shape. The members report to the running fiber and not to the Routine, so
// that a restart can run a copy of the state machine.
#pragma warning disable CS1591, CA1000, CA1822

/// <summary>For the compiler, which builds an <c>async Routine</c> with this type.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public readonly struct RoutineBuilder
{
    public Routine Task { get; private init; }

    public static RoutineBuilder Create() => new() { Task = new() };

    public void Start<TMachine>(ref TMachine machine)
        where TMachine : IAsyncStateMachine => Task.Machine = machine;

    public void SetStateMachine(IAsyncStateMachine machine) => Task.Machine = machine;

    public void SetResult() => Fiber.Current!.Return(null);

    public void SetException(Exception error) => Fiber.Current!.Throw(error);

    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : INotifyCompletion
        where TMachine : IAsyncStateMachine => Suspend(awaiter);

    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : ICriticalNotifyCompletion
        where TMachine : IAsyncStateMachine => Suspend(awaiter);

    internal static void Suspend(INotifyCompletion awaiter) => Fiber.Current!.Await(awaiter as Wait ?? new(new AwaiterPlan(awaiter)));
}

/// <summary>For the compiler, which builds an <c>async Routine&lt;T&gt;</c> with this type.</summary>
[EditorBrowsable(EditorBrowsableState.Never)]
public readonly struct RoutineBuilder<T>
{
    public Routine<T> Task { get; private init; }

    public static RoutineBuilder<T> Create() => new() { Task = new() };

    public void Start<TMachine>(ref TMachine machine)
        where TMachine : IAsyncStateMachine => Task.Machine = machine;

    public void SetStateMachine(IAsyncStateMachine machine) => Task.Machine = machine;

    public void SetResult(T result) => Fiber.Current!.Return(result);

    public void SetException(Exception error) => Fiber.Current!.Throw(error);

    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : INotifyCompletion
        where TMachine : IAsyncStateMachine => RoutineBuilder.Suspend(awaiter);

    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : ICriticalNotifyCompletion
        where TMachine : IAsyncStateMachine => RoutineBuilder.Suspend(awaiter);
}
