#nullable enable
namespace GodotCoroutines;

using System;

/// <summary>What a wait gives if the wait can end in several ways.</summary>
/// <param name="Ok">Whether the awaited thing has happened.</param>
/// <param name="Value">What the awaited thing gave; the default if the result is not ok. <c>Wait.All</c> always has its array.</param>
/// <param name="Index">The winner of <c>Wait.Any</c>, and else -1.</param>
/// <param name="TimedOut">Whether the time ran out.</param>
/// <param name="Error">Why an item has failed, or why a promise was rejected; else empty.</param>
public readonly record struct CoroutineResult<T>(bool Ok, T Value, int Index, bool TimedOut, string Error)
{
    /// <summary>The exception that has failed an item. Of several items of <c>Wait.All</c>, the earliest in the list counts.</summary>
    public Exception? Exception { get; init; }
}
