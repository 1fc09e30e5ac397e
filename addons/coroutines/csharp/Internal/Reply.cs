#nullable enable
using System;
using System.Diagnostics;
using System.Linq;
using Godot;

namespace GodotCoroutines.Internal;

/// <summary>In the order in which <c>stepper/reply.rs</c> numbers them.</summary>
internal enum Timing
{
    Frames,
    PhysicsFrames,
    EndOfFrame,
    Seconds,
    RealSeconds,
    Interval,
    IntervalCatchingUp,
}

/// <summary>The answers to a step, as <c>stepper/reply.rs</c> reads them. Null is the next frame, and a Signal is itself.</summary>
internal static class Reply
{
    /// <summary>A nested call has returned, which is where a stop from inside takes hold.</summary>
    public static Variant GoOn => true;

    /// <summary>No other Variant holds a kind and a double without making garbage.</summary>
    public static Variant Timed(Timing kind, double number)
    {
        long bits = BitConverter.DoubleToInt64Bits(number);
        return new Vector3I((int)kind, unchecked((int)bits), (int)(bits >> 32));
    }

    public static Variant Rung(Signal bell, string words) => ArrayOf(bell, words);

    public static Variant Returned(Variant value) => ArrayOf(value);

    /// <summary>It closes with the game's line that threw, as a script error does, so that the debugger can open that.</summary>
    public static string Failed(Exception error)
    {
        var places = new StackTrace(error, fNeedFileInfo: true).GetFrames()
            .Select(frame => $"{ProjectSettings.LocalizePath(frame.GetFileName() ?? "")}:{frame.GetFileLineNumber()}");
        string? place = places.FirstOrDefault(it => it.StartsWith("res://", StringComparison.Ordinal) && !it.Contains("/coroutines/csharp/"));
        return place == null ? error.ToString() : $"{error} ({place})";
    }

    /// <summary>It takes the elements over.</summary>
    public static Variant ArrayOf(params Variant[] elements)
    {
        using var array = new Godot.Collections.Array(elements);
        foreach (var element in elements)
        {
            element.Dispose();
        }
        return array;
    }
}
