#nullable enable
namespace GodotCoroutines;

using Godot;

/// <summary>Where a coroutine is in its life.</summary>
public enum CoroutineState
{
    /// <summary>The coroutine has been created or enqueued, and has not started.</summary>
    Ready,

    /// <summary>The coroutine is stepping, waiting or held.</summary>
    Running,

    /// <summary><see cref="Coroutine.Pause"/> has been called.</summary>
    Paused,

    /// <summary>The coroutine has returned.</summary>
    Completed,

    /// <summary>The coroutine was ended early; <see cref="Coroutine.StopReason"/> says why.</summary>
    Stopped,

    /// <summary>The coroutine has thrown, or was refused; <see cref="Coroutine.Error"/> says why.</summary>
    Failed,
}

/// <summary>Why a coroutine was stopped.</summary>
public enum StopReason
{
    /// <summary>The coroutine was not stopped.</summary>
    None,

    /// <summary>Someone called a method that stops the coroutine, or the assembly was rebuilt.</summary>
    Requested,

    /// <summary>The coroutine was replaced or restarted.</summary>
    Replaced,

    /// <summary>The coroutine's owner was freed.</summary>
    OwnerFreed,

    /// <summary>The coroutine was a child, and its parent ended.</summary>
    ParentEnded,

    /// <summary>What the coroutine awaited can never resume it.</summary>
    SourceFreed,

    /// <summary>The coroutine's runner was freed, or the game quit.</summary>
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
/// <param name="Held">Whether the owner, the runner or a paused parent keeps the coroutine from stepping.</param>
/// <param name="HeldBy">The cause of the hold in words, or empty.</param>
/// <param name="WaitingOn">The present wait, in words.</param>
/// <param name="WaitTime">The game seconds spent in that wait.</param>
/// <param name="Steps">How many steps the coroutine has taken.</param>
/// <param name="ParentId">The id of the parent, or 0.</param>
/// <param name="CpuUsec">The microseconds spent in the steps while <see cref="Runner.Profiling"/> was on.</param>
/// <param name="StartedAt">The file and line that started the coroutine, if profiling was on then.</param>
public sealed record CoroutineInfo(
    bool Held, string HeldBy, string WaitingOn, double WaitTime, long Steps, long ParentId, long CpuUsec, string StartedAt);

/// <summary>One suspended call of a coroutine.</summary>
/// <param name="Source">The call's file.</param>
/// <param name="Function">The call's method.</param>
/// <param name="Line">The line of the <see cref="Wait"/>; 0 if the call waits for anything else.</param>
public sealed record CoroutineFrame(string Source, string Function, int Line);

/// <summary>A waiting function of GDScript that no runner has started.</summary>
/// <param name="Target">The object whose function this is.</param>
/// <param name="WaitingOn">The function's wait, in words.</param>
/// <param name="Held">Whether <see cref="Runner.PausesAwaits"/> holds the function.</param>
/// <param name="Place">Where the function waits. Only debug builds know that.</param>
public sealed record UnstartedAwait(GodotObject? Target, string WaitingOn, bool Held, CoroutineFrame? Place);
