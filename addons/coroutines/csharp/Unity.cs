#nullable enable
namespace GodotCoroutines.Unity;

using System;
using System.Collections;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using GodotCoroutines.Internal;

/// <summary>As in Unity, the base of every <see cref="Wait"/> and <see cref="Coroutine"/>. A bare instance waits for the next frame.</summary>
public class YieldInstruction
{
}

/// <summary>Unity's name for <see cref="Wait.Seconds"/>.</summary>
public sealed class WaitForSeconds(float seconds, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    : Wait(new TimedPlan(Code.Seconds, Durations.AsWritten(seconds)), file, line);

/// <summary>Unity's name for <see cref="Wait.RealSeconds"/>.</summary>
public sealed class WaitForSecondsRealtime(float time, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    : Wait(new TimedPlan(Code.RealSeconds, time), file, line);

/// <summary>Unity's name for <see cref="Wait.EndOfFrame"/>. The frame has not been drawn by then.</summary>
public sealed class WaitForEndOfFrame([CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    : Wait(new TimedPlan(Code.EndOfFrame, 0), file, line);

/// <summary>Unity's name for <see cref="Wait.PhysicsFrames"/> with a count of one.</summary>
public sealed class WaitForFixedUpdate([CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    : Wait(new TimedPlan(Code.PhysicsFrames, 1), file, line);

/// <summary>Unity's name for <see cref="Wait.Until"/>.</summary>
public sealed class WaitUntil(Func<bool> predicate, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    : Wait(new ConditionPlan(predicate, ending: true), file, line);

/// <summary>Unity's name for <see cref="Wait.While"/>.</summary>
public sealed class WaitWhile(Func<bool> predicate, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    : Wait(new ConditionPlan(predicate, ending: false), file, line);

/// <summary>A wait of your own. Yielding it is a <see cref="Wait.While"/> on <see cref="keepWaiting"/>.</summary>
public abstract class CustomYieldInstruction : IEnumerator
{
    /// <summary>Whether to go on waiting. The property is read at once, and then once a frame.</summary>
    [SuppressMessage("Style", "IDE1006", Justification = "This is Unity's name.")]
    public abstract bool keepWaiting { get; }

    /// <inheritdoc/>
    public object? Current => null;

    /// <inheritdoc/>
    public bool MoveNext() => keepWaiting;

    /// <inheritdoc/>
    public virtual void Reset()
    {
    }
}

file static class Durations
{
    /// <summary>0.1f is a little more than a tenth, which would take one frame more. A decimal keeps seven digits.</summary>
    public static double AsWritten(float seconds) => Math.Abs(seconds) < 1e9f ? (double)(decimal)seconds : seconds;
}
