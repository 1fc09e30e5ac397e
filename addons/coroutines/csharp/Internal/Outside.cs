#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using Godot;

/// <summary>Lets an async Task or async void await a Wait. As in a plain GDScript function, that wait belongs to no coroutine.</summary>
internal static class Outside
{
    /// <summary>As after <c>ToSignal</c>, the method never goes on if its object is freed meanwhile.</summary>
    public static void Await(Plan plan, Action continuation)
    {
        var self = SelfOf(continuation);
        if (self != null && !GodotObject.IsInstanceValid(self))
        {
            return;
        }
        var items = Group.Open(new Scope(Runner.Global, null, self, IsOutside: true), [plan], out var opened);
        Callbacks.After(Runner.Global.Invoke("wait_any", items), self, Resume);

        void Resume(Value ended)
        {
            try
            {
                var result = Plans.Result(ended, (_, value) => opened[0].Read(value));
                Resumption.Value = result.Value;
                // A join goes on however the coroutine has ended.
                Resumption.Error = result.Ok || opened[0].Joined != null ? null : opened[0].Peer?.Thrown ?? new CoroutineStoppedException();
            }
            catch (Exception error)
            {
                (Resumption.Value, Resumption.Error) = (null, error);
            }
            continuation();
        }
    }

    /// <summary>The continuation belongs to the Task that holds the state machine. A debugger puts a wrapper around that continuation.</summary>
    [UnconditionalSuppressMessage("Trimming", "IL2075", Justification = "Without the fields, the method just has no known object.")]
    private static GodotObject? SelfOf(Delegate continuation)
    {
        const BindingFlags Members = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        var type = continuation.Target?.GetType();
        return (type?.GetField("StateMachine", Members) ?? type?.GetField("_continuation", Members))?.GetValue(continuation.Target) switch
        {
            null => null,
            Delegate wrapped => SelfOf(wrapped),
            var machine => MethodFacts.Of(machine.GetType()).SelfOf(machine),
        };
    }
}
