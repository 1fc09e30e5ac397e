#nullable enable
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using Godot;
using GodotCoroutines.Internal;

namespace GodotCoroutines;

public partial class Wait
{
    /// <summary>
    /// Ends when the first item has ended, and gives its index and value. A tie goes to the earlier item.
    /// </summary>
    /// <remarks>
    /// An enumerator or a Routine runs as a child, and is stopped if it loses. A Wait that loses did not happen.
    /// A Coroutine, a Signal or a Task is only observed.
    /// </remarks>
    public static Wait<CoroutineResult<object?>> Any(
        IEnumerable<object> items, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Group("wait_any", items, "Wait.Any", ReadAny), file, line);

    /// <inheritdoc cref="Any(IEnumerable{object}, string, int)"/>
    public static Wait<CoroutineResult<object?>> Any(
        object first, object second, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        Any(new[] { first, second }, file, line);

    /// <inheritdoc cref="Any(IEnumerable{object}, string, int)"/>
    public static Wait<CoroutineResult<object?>> Any(
        object first, object second, object third, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        Any(new[] { first, second, third }, file, line);

    /// <summary>Ends when every item has ended, and gives their values in order. It is ok if all have completed.</summary>
    /// <inheritdoc cref="Any(IEnumerable{object}, string, int)" path="/remarks"/>
    public static Wait<CoroutineResult<object?[]>> All(
        IEnumerable<object> items, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Group("wait_all", items, "Wait.All", ReadAll), file, line);

    /// <inheritdoc cref="All(IEnumerable{object}, string, int)"/>
    public static Wait<CoroutineResult<object?[]>> All(
        object first, object second, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        All(new[] { first, second }, file, line);

    /// <inheritdoc cref="All(IEnumerable{object}, string, int)"/>
    public static Wait<CoroutineResult<object?[]>> All(
        object first, object second, object third, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        All(new[] { first, second, third }, file, line);

    /// <summary>
    /// Puts a limit in game seconds, or in wall-clock seconds, on any item of <see cref="Any(IEnumerable{object}, string, int)"/>.
    /// One that times out is treated as the loser of a race.
    /// </summary>
    public static Wait<CoroutineResult<object?>> Timeout(
        object item, double seconds, bool realTime = false, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Limited<object?>(item, seconds, realTime), file, line);

    /// <inheritdoc cref="Timeout(object, double, bool, string, int)"/>
    public static Wait<CoroutineResult<T>> Timeout<T>(
        Wait<T> item, double seconds, bool realTime = false, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Limited<T>(item, seconds, realTime), file, line);

    /// <inheritdoc cref="Timeout(object, double, bool, string, int)"/>
    public static Wait<CoroutineResult<T>> Timeout<T>(
        Routine<T> item, double seconds, bool realTime = false, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Limited<T>(item, seconds, realTime), file, line);

    private static object ReadAny(Variant result, Opened[] items) =>
        Plans.Result<object?>(result, (index, value) => items[index].Read(value));

    private static object ReadAll(Variant result, Opened[] items)
    {
        return Plans.Result<object?[]>(result, Read, always: true);

        object Read(int _, Variant array)
        {
            using var values = array.Take<Godot.Collections.Array>();
            return items.Select((item, index) => item.Read(values[index])).ToArray();
        }
    }

    private static NativePlan Limited<T>(object item, double seconds, bool realTime)
    {
        var plan = Plans.OfItem(item, "Wait.Timeout");
        return new(scope =>
        {
            var opened = plan.OpenItem(scope);
            using var inner = opened.Item;
            var wait = scope.Runner.Native.Invoke("wait_timeout", inner, seconds, realTime);
            return new(wait, result => Plans.Result<T>(result, (_, value) => opened.Read(value)));
        });
    }
}
