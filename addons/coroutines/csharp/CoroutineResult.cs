#nullable enable
namespace GodotCoroutines;

/// <summary>What a wait gives if it can end in several ways.</summary>
/// <param name="Ok">Whether what it waited for has happened.</param>
/// <param name="Value">What that gave; the default if it is not ok. <c>Wait.All</c> always has its array.</param>
/// <param name="Index">The winner of <c>Wait.Any</c>, and else -1.</param>
/// <param name="TimedOut">Whether the time ran out.</param>
/// <param name="Error">The error that a promise was rejected with, and else empty.</param>
public readonly record struct CoroutineResult<T>(bool Ok, T Value, int Index, bool TimedOut, string Error);
