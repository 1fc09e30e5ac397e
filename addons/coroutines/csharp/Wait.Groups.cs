#nullable enable
namespace GodotCoroutines;

using System.Collections.Generic;
using System.Runtime.CompilerServices;
using GodotCoroutines.Internal;

public partial class Wait
{
    /// <summary>
    /// Ends when the first item has ended, and gives its index and value. A tie goes to the earlier item.
    /// </summary>
    /// <remarks>
    /// An enumerator or a Routine runs as a child, and is stopped if it loses. A Wait that loses did not happen.
    /// A Coroutine, a Signal or a Task is only observed. An item's exception is logged, and is in the result.
    /// </remarks>
    public static Wait<CoroutineResult<object?>> Any(
        IEnumerable<object> items, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Group.Any(items), file, line);

    /// <inheritdoc cref="Any(IEnumerable{object}, string, int)"/>
    public static Wait<CoroutineResult<object?>> Any(
        object first, object second, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        Any(new[] { first, second }, file, line);

    /// <inheritdoc cref="Any(IEnumerable{object}, string, int)"/>
    public static Wait<CoroutineResult<object?>> Any(
        object first, object second, object third, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        Any(new[] { first, second, third }, file, line);

    /// <summary>Ends when every item has ended, and gives their values in order. The result is ok if all have completed.</summary>
    /// <inheritdoc cref="Any(IEnumerable{object}, string, int)" path="/remarks"/>
    public static Wait<CoroutineResult<object?[]>> All(
        IEnumerable<object> items, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Group.All(items), file, line);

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
    /// An item that times out is treated as the loser of a race.
    /// </summary>
    public static Wait<CoroutineResult<object?>> Timeout(
        object item, double seconds, bool realTime = false, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Group.Timeout<object?>(item, seconds, realTime), file, line);

    /// <inheritdoc cref="Timeout(object, double, bool, string, int)"/>
    public static Wait<CoroutineResult<T>> Timeout<T>(
        Wait<T> item, double seconds, bool realTime = false, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Group.Timeout<T>(item, seconds, realTime), file, line);

    /// <inheritdoc cref="Timeout(object, double, bool, string, int)"/>
    public static Wait<CoroutineResult<T>> Timeout<T>(
        Routine<T> item, double seconds, bool realTime = false, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Group.Timeout<T>(item, seconds, realTime), file, line);
}
