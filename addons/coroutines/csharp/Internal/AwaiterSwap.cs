#nullable enable
using System;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;
using Godot;

namespace GodotCoroutines.Internal;

/// <summary>
/// Only an exception runs the finally blocks of an async method, and another library's awaiter cannot be told to
/// throw. So its copy in the state machine is swapped for one of the same type that does.
/// </summary>
[UnconditionalSuppressMessage("Trimming", "IL2060", Justification = "Godot keeps the game's assembly whole.")]
[UnconditionalSuppressMessage("Trimming", "IL2075", Justification = "Godot keeps the game's assembly whole.")]
[UnconditionalSuppressMessage("AOT", "IL3050", Justification = "Where it cannot work, the fiber warns.")]
internal static class AwaiterSwap
{
    /// <summary>False if there is no such awaiter.</summary>
    public static bool MakeThrow(object machine, object awaiter)
    {
        if (Throwers(awaiter).FirstOrDefault(it => it.GetType() == awaiter.GetType() || awaiter is SignalAwaiter) is not { } thrower)
        {
            return false;
        }
        var fields = machine.GetType().GetFields(BindingFlags.Instance | BindingFlags.NonPublic);
        var field = fields.FirstOrDefault(it => it.Name.StartsWith("<>u__", StringComparison.Ordinal)
            && it.FieldType.IsInstanceOfType(thrower) && awaiter.Equals(it.GetValue(machine)));
        field?.SetValue(machine, thrower);
        return field != null;
    }

    private static object[] Throwers(object awaiter)
    {
        if (awaiter is SignalAwaiter)
        {
            return [new SignalThrower()];
        }
        if (awaiter.GetType().GenericTypeArguments is not [var result])
        {
            var task = Task.FromException(new CoroutineStoppedException());
            ValueTask value = new(task), configured = new(task);
            return [task.GetAwaiter(), task.ConfigureAwait(false).GetAwaiter(), value.GetAwaiter(), configured.ConfigureAwait(false).GetAwaiter()];
        }
        try
        {
            var generic = typeof(AwaiterSwap).GetMethod(nameof(ThrowersOf), BindingFlags.Static | BindingFlags.NonPublic)!;
            return (object[])generic.MakeGenericMethod(result).Invoke(null, null)!;
        }
        catch (NotSupportedException)
        {
            // Ahead-of-time code lacks the method for this type.
            return [];
        }
    }

    private static object[] ThrowersOf<T>()
    {
        var task = Task.FromException<T>(new CoroutineStoppedException());
        ValueTask<T> value = new(task), configured = new(task);
        return [task.GetAwaiter(), task.ConfigureAwait(false).GetAwaiter(), value.GetAwaiter(), configured.ConfigureAwait(false).GetAwaiter()];
    }

    private sealed class SignalThrower : IAwaiter<Variant[]>
    {
        public bool IsCompleted => true;

        public Variant[] GetResult() => throw new CoroutineStoppedException();

        public void OnCompleted(Action continuation) => continuation();
    }
}
