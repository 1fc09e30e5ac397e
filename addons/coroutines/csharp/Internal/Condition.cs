#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Runtime.ExceptionServices;
using Godot;

/// <summary>Asks a predicate, and ends its wait if it throws. Godot would only log the exception, and ask again in the next frame.</summary>
/// <param name="fiber">The coroutine that waits, if any does.</param>
/// <param name="predicate">The game's function.</param>
/// <param name="ending">The answer that ends the wait.</param>
internal sealed class Condition(Fiber? fiber, Func<bool> predicate, bool ending)
{
    private ExceptionDispatchInfo? _thrown;

    public bool Ask()
    {
        try
        {
            return predicate();
        }
        catch (Exception error)
        {
            _thrown = ExceptionDispatchInfo.Capture(error);
            if (fiber != null)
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

    /// <summary>Gives the wait's value back, unless the predicate has thrown.</summary>
    public object Passing(object value)
    {
        _thrown?.Throw();
        return value;
    }
}
