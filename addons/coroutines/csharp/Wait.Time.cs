#nullable enable
namespace GodotCoroutines;

using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
using GodotCoroutines.Internal;

public partial class Wait
{
    /// <summary>These waits are kept by their line, so that a loop makes no garbage.</summary>
    private static readonly ConcurrentDictionary<int, FrameWait> FrameWaits = new();

    /// <summary>Ends in the next frame of the coroutine's <see cref="Coroutine.ProcessCallback"/>, and gives its scaled delta.</summary>
    public static Wait<double> NextFrame([CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        FrameWaits.TryGetValue(line, out var first);
        for (var known = first; known != null; known = known.Next)
        {
            if (known.File == file)
            {
                return known;
            }
        }
        return FrameWaits[line] = new(file, line, first);
    }

    /// <summary>Ends exactly this many frames later.</summary>
    public static Wait Frames(int count, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(new TimedPlan(Code.Frames, count), file, line);

    /// <summary>Ends exactly this many physics ticks later, inside the tick.</summary>
    public static Wait PhysicsFrames(int count, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(new TimedPlan(Code.PhysicsFrames, count), file, line);

    /// <summary>Ends in this frame, after every <c>_Process</c>.</summary>
    public static Wait EndOfFrame([CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(new TimedPlan(Code.EndOfFrame, 0), file, line);

    /// <summary>Ends after this much game time. A length of zero or less waits one frame.</summary>
    public static Wait Seconds(double seconds, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(new TimedPlan(Code.Seconds, seconds), file, line);

    /// <summary>Ends after this much wall-clock time, which counts on while the coroutine is paused or held.</summary>
    public static Wait RealSeconds(double seconds, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(new TimedPlan(Code.RealSeconds, seconds), file, line);

    /// <summary>
    /// Ends one period after this coroutine's previous interval deadline, so that a loop does not drift. Deadlines
    /// that were missed are left out, or with <paramref name="catchUp"/> each end at once.
    /// </summary>
    public static Wait Interval(
        double period, bool catchUp = false, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(new TimedPlan(catchUp ? Code.IntervalCatchingUp : Code.Interval, period), file, line);

    /// <summary>Ends at once while the runner's budget for this frame lasts, and else in the next frame.</summary>
    public static Wait Checkpoint([CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(null, "checkpoint", static _ => null), file, line);

    /// <summary>Ends when the coroutine begins to be skipped; at once if the skip has begun.</summary>
    public static Wait Skip([CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(null, "wait_skip", static _ => null), file, line);

    private sealed class FrameWait(string file, int line, FrameWait? next) : Wait<double>(new TimedPlan(null, 0), file, line)
    {
        /// <summary>The wait on the same line of another file.</summary>
        public FrameWait? Next { get; } = next;
    }
}
