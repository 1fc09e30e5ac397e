#nullable enable
using System;

namespace GodotCoroutines;

/// <summary>Thrown at the await of a Routine that is being stopped, so that its finally blocks run. Let it pass.</summary>
public sealed class CoroutineStoppedException : OperationCanceledException
{
    internal CoroutineStoppedException()
        : base("The coroutine was stopped.")
    {
    }
}
