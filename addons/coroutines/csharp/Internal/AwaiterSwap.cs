#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;
using System.Threading.Tasks.Sources;
using Godot;

/// <summary>
/// Only an exception runs the finally blocks of an async method, and another library's awaiter cannot be told to
/// throw. So the awaiter's copy in the state machine is swapped for one of the same type that does throw.
/// </summary>
/// <remarks>
/// Ahead-of-time code cannot make an awaiter for a result's type at run time, and need not. Each awaiter of a Task or a
/// ValueTask is a struct that begins with a reference to its source, and an awaiter that throws never reads a result.
/// </remarks>
[UnconditionalSuppressMessage("Trimming", "IL2067", Justification = "An instance of the type exists.")]
[UnconditionalSuppressMessage("Trimming", "IL2072", Justification = "An instance of the type exists.")]
internal static class AwaiterSwap
{
    private static readonly Type[] ReadingTasks =
    [
        typeof(TaskAwaiter),
        typeof(TaskAwaiter<>),
        typeof(ConfiguredTaskAwaitable.ConfiguredTaskAwaiter),
        typeof(ConfiguredTaskAwaitable<>.ConfiguredTaskAwaiter),
        typeof(ValueTaskAwaiter),
        typeof(ConfiguredValueTaskAwaitable.ConfiguredValueTaskAwaiter),
    ];

    // These two would not take a Task without a result for a Task.
    private static readonly Type[] ReadingSources = [typeof(ValueTaskAwaiter<>), typeof(ConfiguredValueTaskAwaitable<>.ConfiguredValueTaskAwaiter)];

    /// <summary>Gives false if no awaiter of this type can throw.</summary>
    public static bool MakeThrow(Frame frame, object awaiter)
    {
        // The compiler makes one field for each type of struct, and one for all classes.
        var type = awaiter.GetType().IsValueType ? awaiter.GetType() : typeof(object);
        var field = frame.Method.Fields.FirstOrDefault(it => it.Name.StartsWith("<>u__", StringComparison.Ordinal) && it.FieldType == type);
        if (field == null || ThrowerLike(awaiter) is not { } thrower)
        {
            return false;
        }
        field.SetValue(frame.Code, thrower);
        return true;
    }

    /// <summary>
    /// An <c>await foreach</c> disposes its iterator on the way out, and an iterator that is running throws at that.
    /// So the loop loses the iterator, which is disposed when it has come to its next item.
    /// </summary>
    public static void LeaveIterator(Frame frame, INotifyCompletion awaiter, AwaiterWatch? watch)
    {
        if (!ReadingSources.Contains(Definition(awaiter.GetType())) || SourceIn(awaiter) is not IAsyncDisposable iterator
            || watch?.EndOf(awaiter) is { IsCancellationRequested: true })
        {
            return;
        }
        bool wasFound = false;
        foreach (var field in frame.Method.Fields.Where(it => it.Name.StartsWith('<')))
        {
            object? held = field.GetValue(frame.Code);
            if (held == iterator)
            {
                field.SetValue(frame.Code, null);
                wasFound = true;
            }
            else if (Definition(field.FieldType) == typeof(ConfiguredCancelableAsyncEnumerable<>.Enumerator) && SourceIn(held!) == iterator)
            {
                field.SetValue(frame.Code, WithSource(field.FieldType, new DisposedIterator()));
                wasFound = true;
            }
        }
        if (wasFound)
        {
            DisposeAtEnd(iterator, awaiter, watch?.EndOf(awaiter));
        }
    }

    private static void DisposeAtEnd(IAsyncDisposable iterator, INotifyCompletion awaiter, CancellationToken? end)
    {
        if (end is { } token)
        {
            token.Register(Dispose);
        }
        else
        {
            awaiter.OnCompleted(Dispose);
        }

        async void Dispose()
        {
            try
            {
                await iterator.DisposeAsync();
            }
            catch (Exception error)
            {
                GD.PushError($"The iterator of a stopped await foreach failed in its cleanup: {error}");
            }
        }
    }

    private static object? ThrowerLike(object awaiter)
    {
        var type = awaiter.GetType();
        if (awaiter is SignalAwaiter)
        {
            return new SignalThrower();
        }
        if (ReadingTasks.Contains(Definition(type)))
        {
            return WithSource(type, Task.FromException(new CoroutineStoppedException()));
        }
        return ReadingSources.Contains(Definition(type)) && SourceFor(type.GenericTypeArguments) is { } source ? WithSource(type, source) : null;
    }

    [UnconditionalSuppressMessage("AOT", "IL3050", Justification = "Only Mono, which has a JIT, comes to the generic type.")]
    [UnconditionalSuppressMessage("Trimming", "IL2055", Justification = "The type has no demands on its argument.")]
    internal static object? SourceFor(Type[] result)
    {
        object source = new AnySource();
        if (source is IValueTaskSource)
        {
            return source;
        }
        // Mono does not ask an object which interfaces it has.
        return RuntimeFeature.IsDynamicCodeSupported ? Activator.CreateInstance(typeof(TypedSource<>).MakeGenericType(result)) : null;
    }

    private static Type Definition(Type type) => type.IsGenericType ? type.GetGenericTypeDefinition() : type;

    /// <summary>Gives the reference with which a boxed struct begins.</summary>
    private static ref object? SourceIn(object boxed) => ref Unsafe.As<StrongBox<object?>>(boxed).Value;

    private static object WithSource(Type type, object source)
    {
        object boxed = RuntimeHelpers.GetUninitializedObject(type);
        SourceIn(boxed) = source;
        return boxed;
    }

    /// <summary>This object claims every interface, and throws the stop at the first call of one.</summary>
    private sealed class AnySource : IDynamicInterfaceCastable
    {
        public bool IsInterfaceImplemented(RuntimeTypeHandle interfaceType, bool throwIfNotImplemented) => true;

        public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle interfaceType) => throw new CoroutineStoppedException();
    }

    private sealed class TypedSource<T> : IValueTaskSource<T>
    {
        public T GetResult(short token) => throw new CoroutineStoppedException();

        public ValueTaskSourceStatus GetStatus(short token) => ValueTaskSourceStatus.Canceled;

        public void OnCompleted(Action<object?> continuation, object? state, short token, ValueTaskSourceOnCompletedFlags flags) => continuation(state);
    }

    private sealed class DisposedIterator : IAsyncDisposable
    {
        public ValueTask DisposeAsync() => default;
    }

    private sealed class SignalThrower : IAwaiter<Variant[]>
    {
        public bool IsCompleted => true;

        public Variant[] GetResult() => throw new CoroutineStoppedException();

        public void OnCompleted(Action continuation) => continuation();
    }
}
