#nullable enable
namespace GodotCoroutines;

using System;
using System.Collections;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines.Internal;

public partial class Wait
{
    /// <summary>
    /// Asks the predicate now, and then once a frame, until the answer is true. Gives false after <paramref name="timeout"/>
    /// game seconds. An exception in the predicate fails the coroutine.
    /// </summary>
    public static Wait<bool> Until(
        Func<bool> predicate, double timeout = double.PositiveInfinity, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(new ConditionPlan(predicate, ending: true, timeout), file, line);

    /// <summary>Like <see cref="Until"/>, until the predicate is false.</summary>
    public static Wait<bool> While(
        Func<bool> predicate, double timeout = double.PositiveInfinity, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(new ConditionPlan(predicate, ending: false, timeout), file, line);

    /// <summary>Gives true at the next press of an input action, and false after <paramref name="timeout"/> game seconds.</summary>
    public static Wait<bool> Action(
        StringName action, double timeout = double.PositiveInfinity, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(null, "wait_action", Plans.Boxed<bool>, action, timeout), file, line);

    /// <summary>
    /// Ends at the first emission that <paramref name="filter"/> accepts, at the timeout, or when the emitter is freed.
    /// The value is null, the one argument, or an Array of them.
    /// </summary>
    public static Wait<CoroutineResult<Variant>> Signal(
        GodotObject source, StringName signal, double timeout = double.PositiveInfinity, Func<Variant[], bool>? filter = null,
        [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        var awaited = new SignalSource(source, signal);
        int count = filter == null ? 0 : ArgumentCount(source, signal);
        return new(new NativePlan(Open), file, line);

        Opened Open(Scope scope)
        {
            if (filter == null)
            {
                return new(scope.Runner.Invoke("wait_signal", awaited.Send(), timeout), Plans.ResultOf<Variant>);
            }
            Variant[] emitted = [];
            var condition = new Condition(scope.Fiber, () => filter(emitted), ending: true);
            var wait = scope.Runner.Invoke("wait_signal", awaited.Send(), timeout, Taking(count, Ask));
            return new(wait, result => condition.Passing(Plans.ResultOf<Variant>(result)));

            bool Ask(Variant[] args)
            {
                emitted = args;
                return condition.Ask();
            }
        }
    }

    /// <summary>
    /// Awaits a signal as GDScript's plain <c>await</c> does: if the emitter is freed, the coroutine stops, and with
    /// <see cref="Coroutine.DrivesSources"/> a timer or a tween follows the coroutine. <c>ToSignal</c> can do neither.
    /// </summary>
    public static Wait<Variant> For(
        GodotObject source, StringName signal, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Plainly(new(source, signal)), file, line);

    /// <summary>Runs an enumerator as a part of this coroutine, which lets a Routine await one.</summary>
    public static Wait For(IEnumerator enumerator, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.OfItem(enumerator, "Wait.For"), file, line);

    /// <summary>Waits for a Task and gives its result, also as an item of a group. A stop does not cancel the Task.</summary>
    public static Wait<T> For<T>(Task<T> task, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        ArgumentNullException.ThrowIfNull(task);
        return new(Plans.Awaiting(task), file, line);
    }

    private static int ArgumentCount(GodotObject source, string signal)
    {
        int count = 0;
        foreach (var declared in source.Invoke("get_signal_list").TakeEach(static it => it))
        {
            if (declared.Invoke("get", "name").Take<string>() == signal)
            {
                var arguments = declared.Invoke("get", "args");
                count = (int)arguments.Invoke("size");
                arguments.Drop();
            }
            declared.Drop();
        }
        return count <= 6 ? count : throw new ArgumentException($"a filter takes up to 6 arguments, and {signal} has {count}", nameof(signal));
    }

    // Only unsafe code could make a Callable for any number of arguments.
    private static Callable Taking(int count, Func<Variant[], bool> filter) => count switch
    {
        0 => Callable.From(() => filter([])),
        1 => Callable.From((Variant a) => filter([a])),
        2 => Callable.From((Variant a, Variant b) => filter([a, b])),
        3 => Callable.From((Variant a, Variant b, Variant c) => filter([a, b, c])),
        4 => Callable.From((Variant a, Variant b, Variant c, Variant d) => filter([a, b, c, d])),
        5 => Callable.From((Variant a, Variant b, Variant c, Variant d, Variant e) => filter([a, b, c, d, e])),
        _ => Callable.From((Variant a, Variant b, Variant c, Variant d, Variant e, Variant f) => filter([a, b, c, d, e, f])),
    };
}
