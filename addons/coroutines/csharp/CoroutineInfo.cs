#nullable enable
namespace GodotCoroutines;

/// <summary>Where a coroutine is in its life.</summary>
public enum CoroutineState
{
    /// <summary>It has been created or enqueued, and has not started.</summary>
    Ready,

    /// <summary>It is stepping, waiting or held.</summary>
    Running,

    /// <summary><see cref="Coroutine.Pause"/> has been called.</summary>
    Paused,

    /// <summary>It has returned.</summary>
    Completed,

    /// <summary>It was ended early; <see cref="Coroutine.StopReason"/> says why.</summary>
    Stopped,

    /// <summary>It has thrown, or was refused; <see cref="Coroutine.Error"/> says why.</summary>
    Failed,
}

/// <summary>Why a coroutine was stopped.</summary>
public enum StopReason
{
    /// <summary>It was not stopped.</summary>
    None,

    /// <summary>Someone called a method that stops it, or its assembly was rebuilt.</summary>
    Requested,

    /// <summary>It was replaced or restarted.</summary>
    Replaced,

    /// <summary>Its owner was freed.</summary>
    OwnerFreed,

    /// <summary>It was a child, and its parent ended.</summary>
    ParentEnded,

    /// <summary>What it awaited can never resume it.</summary>
    SourceFreed,

    /// <summary>Its runner was freed, or the game quit.</summary>
    RunnerFreed,
}

/// <summary>The kind of frame that moves a coroutine.</summary>
public enum ProcessCallback
{
    /// <summary>Physics ticks.</summary>
    Physics,

    /// <summary>Drawn frames, as <c>_Process</c> gets them.</summary>
    Idle,

    /// <summary>Calls of <see cref="Runner.Advance"/>.</summary>
    Manual,
}

/// <summary>What a coroutine tells for debugging, beyond its properties.</summary>
/// <param name="Held">Whether its owner, its runner or a paused parent keeps it from stepping.</param>
/// <param name="HeldBy">The cause of that in words, or empty.</param>
/// <param name="WaitingOn">Its wait, in words.</param>
/// <param name="WaitTime">The game seconds spent in that wait.</param>
/// <param name="Steps">How many steps it has taken.</param>
/// <param name="ParentId">The id of its parent, or 0.</param>
/// <param name="CpuUsec">The microseconds spent in its steps while <see cref="Runner.Profiling"/> was on.</param>
/// <param name="StartedAt">The file and line that started it, if profiling was on then.</param>
public sealed record CoroutineInfo(
    bool Held, string HeldBy, string WaitingOn, double WaitTime, long Steps, long ParentId, long CpuUsec, string StartedAt);

/// <summary>One suspended call of a coroutine.</summary>
/// <param name="Source">Its file.</param>
/// <param name="Function">Its method.</param>
/// <param name="Line">The line of its <see cref="Wait"/>; 0 if it waits for anything else.</param>
public sealed record CoroutineFrame(string Source, string Function, int Line);
