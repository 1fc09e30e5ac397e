#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.ExceptionServices;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines.Unity;

namespace GodotCoroutines.Internal;

/// <summary>The plans that several waits share.</summary>
internal static class Plans
{
    /// <summary>The wait for whatever may be yielded or be an item; null for anything else.</summary>
    public static Wait? WaitFor(object? item) => item switch
    {
        Wait wait => wait,
        CustomYieldInstruction custom => new(Condition("wait_while", () => custom.keepWaiting, double.PositiveInfinity)),
        IEnumerator enumerator => new(new NestedPlan(() => new(enumerator))),
        Coroutine coroutine => new(Join(coroutine.Native)),
        Signal signal => new(Plainly(signal)),
        Task task => new(new NestedPlan(() => Await(task).Enter())),
        SignalAwaiter awaiter => new(new NestedPlan(() => Await(awaiter).Enter())),
        _ => null,
    };

    /// <summary>Completes the sentence "… yielded".</summary>
    public static string Refusal(object? item) => item switch
    {
        Tween => "a Tween; use Wait.Tween(tween)",
        SceneTreeTimer or Godot.Timer => "a timer; use Wait.Seconds, or its Timeout signal",
        _ => $"{(item == null ? "null" : $"a {item.GetType()}")}, which is no Wait, enumerator, Routine, Coroutine, Signal or Task",
    };

    public static Plan OfItem(object item, string call) =>
        WaitFor(item)?.Plan ?? throw new ArgumentException($"{call} was given {Refusal(item)}", nameof(item));

    public static async Routine Await(Task task) => await task;

    public static async Routine<T> Await<T>(Task<T> task) => await task;

    /// <summary>A method that gives a wait. Without a target, it is the runner's.</summary>
    public static Plan Method(GodotObject? target, string method, Func<Variant, object?> read, params Variant[] args) =>
        new NativePlan(scope => new((target ?? scope.Runner.Native).Invoke(method, args), read));

    public static object Boxed<[MustBeVariant] T>(Variant value) => value.Take<T>()!;

    public static object ResultOf<[MustBeVariant] T>(Variant result) => Result<T>(result, static (_, value) => value.Take<T>());

    public static Plan Plainly(Signal signal)
    {
        Variant kept = signal;
        return new NativePlan(_ => new(Variant.From(kept), static value => value));
    }

    public static Plan Join(GodotObject handle)
    {
        return new NativePlan(_ => new(handle.Invoke("join"), Read), _ => new(handle, Read));

        object? Read(Variant value) => Peer.Of(handle) is { Body: not null } peer ? Discarding(value, peer.Result) : value;
    }

    public static Plan Condition(string method, Func<bool> predicate, double timeout)
    {
        ArgumentNullException.ThrowIfNull(predicate);
        return new NativePlan(scope =>
        {
            var judge = new Judge(scope, ending: method == "wait_until");
            using Variant callable = Callable.From(() => judge.Ask(predicate));
            return new(scope.Runner.Native.Invoke(method, callable, timeout), value => judge.Passing(value.AsBool()));
        });
    }

    /// <summary>Reads a CoroutineResult, and its value only if it is ok.</summary>
    public static CoroutineResult<T> Result<T>(Variant result, Func<int, Variant, object?> read, bool always = false)
    {
        // Nobody else has seen this object.
        using var native = result.Take<GodotObject>() ?? throw new InvalidOperationException("the wait was refused; the log says why");
        var (ok, index) = ((bool)native.Invoke("is_ok"), (int)native.Invoke("get_index"));
        var value = ok || always ? read(index, native.Invoke("get_value")) : null;
        return new(ok, Resumption.Cast<T>(value), index, (bool)native.Invoke("is_timed_out"), native.Invoke("get_error").Take<string>());
    }

    public static Plan Group(string method, IEnumerable<object> items, string call, Func<Variant, Opened[], object?> read)
    {
        ArgumentNullException.ThrowIfNull(items);
        var plans = items.Select(item => OfItem(item, call)).ToArray();
        return new NativePlan(scope =>
        {
            var opened = Array.ConvertAll(plans, plan => plan.OpenItem(scope));
            using var array = Reply.ArrayOf(Array.ConvertAll(opened, it => it.Item));
            return new(scope.Runner.Native.Invoke(method, array), result => read(result, opened));
        });
    }

    /// <summary>For an async Task or async void. As in a plain GDScript function, the wait belongs to no coroutine.</summary>
    public static void AwaitOutside(Plan plan, Action continuation)
    {
        var opened = plan.OpenItem(new Scope(Runner.Global, null));
        using var items = Reply.ArrayOf(opened.Item);
        using var wait = Runner.Global.Native.Invoke("wait_any", items);
        Callbacks.After(wait, Resume);

        void Resume(Variant ended)
        {
            try
            {
                var result = Result<object>(ended, (_, value) => opened.Read(value));
                Resumption.Value = result.Value;
                Resumption.Error = result.Ok ? null : opened.Body?.Latest?.Thrown ?? new CoroutineStoppedException();
            }
            catch (Exception error)
            {
                (Resumption.Value, Resumption.Error) = (null, error);
            }
            continuation();
        }
    }

    private static async Routine<Variant[]> Await(SignalAwaiter awaiter) => await awaiter;

    private static object? Discarding(Variant value, object? kept)
    {
        value.Dispose();
        return kept;
    }
}

/// <summary>Asks a predicate. Godot would only log its exception, and ask again in the next frame.</summary>
/// <param name="scope">Whose wait it is.</param>
/// <param name="ending">The answer that ends the wait.</param>
internal sealed class Judge(Scope scope, bool ending)
{
    private ExceptionDispatchInfo? _thrown;

    public bool Ask(Func<bool> predicate)
    {
        try
        {
            return predicate();
        }
        catch (Exception error)
        {
            _thrown = ExceptionDispatchInfo.Capture(error);
            if (scope.Fiber is { } fiber)
            {
                fiber.Fail(error);
            }
            else
            {
                GD.PushError($"A predicate outside any coroutine failed: {error}");
            }
            return ending;
        }
    }

    public object Passing(object value)
    {
        _thrown?.Throw();
        return value;
    }
}
