#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

/// <summary>
/// What an await is to give or throw. These fields are set just before a method goes on, and the method's first act is
/// to take them. So a Wait has no state, and any number of coroutines can share one.
/// </summary>
internal static class Resumption
{
    /// <summary>As the value, this object stands for <see cref="Delta"/>, which so needs no box.</summary>
    public static readonly object OfDelta = new();

    public static double Delta;
    public static object? Value;
    public static Exception? Error;

    public static T Take<T>()
    {
        Library.RequireMainThread("await");
        var (value, error) = (Value, Error);
        (Value, Error) = (null, null);
        if (error is CoroutineStoppedException)
        {
            throw error;
        }
        if (error != null)
        {
            ExceptionDispatchInfo.Throw(error);
        }
        if (value == OfDelta && typeof(T) == typeof(double))
        {
            return Unsafe.As<double, T>(ref Delta);
        }
        return Cast<T>(value);
    }

    public static T Cast<T>(object? value) => value is T typed ? typed : default!;
}
