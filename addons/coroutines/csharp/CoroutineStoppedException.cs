#nullable enable
namespace GodotCoroutines;

using System;

/// <summary>Thrown at the await of a Routine that is being stopped, so that its finally blocks run. Let this exception pass.</summary>
public sealed class CoroutineStoppedException : OperationCanceledException
{
    internal CoroutineStoppedException()
        : base("The coroutine was stopped.")
    {
    }
}
