#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Collections;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines.Unity;

/// <summary>The plans that several waits share.</summary>
internal static class Plans
{
    /// <summary>Gives the wait for whatever may be yielded or be an item, and null for anything else.</summary>
    public static Wait? WaitFor(object? item) => item switch
    {
        Wait wait => wait,
        Coroutine coroutine => new(new JoinPlan(coroutine.Peer, typed: coroutine.Peer.Body != null)),
        CustomYieldInstruction custom => new(While(custom)),
        IEnumerator => new(new NestedPlan(item)),
        Signal signal => new(Plainly(new(signal.Owner, signal.Name))),
        Task task => new(Awaiting(task)),
        SignalAwaiter awaiter => new(Awaiting(awaiter)),
        YieldInstruction => new(new TimedPlan(null, 0)),
        _ => null,
    };

    /// <summary>Completes the sentence "… yielded".</summary>
    public static string Refusal(object? item) => item switch
    {
        Tween => "a Tween; use Wait.Tween(tween)",
        SceneTreeTimer or Timer => "a timer; use Wait.Seconds, or its Timeout signal",
        _ => $"{(item == null ? "null" : $"a {item.GetType()}")}, which is no Wait, enumerator, Routine, Coroutine, Signal or Task",
    };

    public static Plan OfItem(object item, string call) =>
        WaitFor(item)?.Plan ?? throw new ArgumentException($"{call} was given {Refusal(item)}", nameof(item));

    public static NestedPlan Awaiting<T>(Task<T> task) => new(new Func<Routine>(() => Await(task)));

    /// <summary>A method that gives a wait. Without a target, the method is the runner's.</summary>
    public static Plan Method(GodotObject? target, string method, Func<Value, object?> read, params Value[] args) =>
        new NativePlan(scope => new(target == null ? scope.Runner.Invoke(method, args) : target.Invoke(method, args), read));

    public static object Boxed<[MustBeVariant] T>(Value value) => value.Take<T>()!;

    public static object ResultOf<[MustBeVariant] T>(Value result) => Result(result, static (_, value) => value.Take<T>());

    public static Plan Plainly(SignalSource signal) => new NativePlan(_ => new(signal.Send(), Boxed<Variant>));

    /// <summary>Takes over a CoroutineResult. Its value is read if it is ok, or <paramref name="always"/>.</summary>
    public static CoroutineResult<T> Result<T>(Value result, Func<int, Value, T> read, bool hasIndex = false, bool always = false)
    {
        if (result.IsNull)
        {
            throw new InvalidOperationException("the wait was refused; the log says why");
        }
        try
        {
            bool ok = (bool)result.Invoke("is_ok");
            int index = hasIndex ? (int)result.Invoke("get_index") : -1;
            var value = ok || always ? read(index, result.Invoke("get_value")) : default!;
            bool timedOut = !ok && (bool)result.Invoke("is_timed_out");
            return new(ok, value, index, timedOut, ok || timedOut ? "" : result.Invoke("get_error").Take<string>());
        }
        finally
        {
            result.Drop();
        }
    }

    private static ConditionPlan While(CustomYieldInstruction custom) => new(() => custom.keepWaiting, ending: false);

    private static NestedPlan Awaiting(Task task) => new(new Func<Routine>(() => Await(task)));

    private static NestedPlan Awaiting(SignalAwaiter awaiter) => new(new Func<Routine>(() => Await(awaiter)));

    private static async Routine Await(Task task) => await task;

    private static async Routine<T> Await<T>(Task<T> task) => await task;

    private static async Routine<Variant[]> Await(SignalAwaiter awaiter) => await awaiter;
}
