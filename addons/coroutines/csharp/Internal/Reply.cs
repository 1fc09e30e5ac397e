#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Diagnostics;
using System.Linq;
using Godot;

/// <summary>The answers to a step that take more than a code. <c>script/csharp/reply.rs</c> reads them.</summary>
internal static class Reply
{
    public static Word Failed(string message) => new(Code.Failed, Value.Of(message).Keep());

    /// <summary>The text closes with the game's line that threw, as a script error does, so that the debugger can open that line.</summary>
    public static string Describe(Exception error)
    {
        var places = new StackTrace(error, fNeedFileInfo: true).GetFrames()
            .Select(frame => $"{ProjectSettings.LocalizePath(frame.GetFileName() ?? "")}:{frame.GetFileLineNumber()}");
        string? place = places.FirstOrDefault(it => it.StartsWith("res://", StringComparison.Ordinal) && !it.Contains("/coroutines/csharp/"));
        return place == null ? error.ToString() : $"{error} ({place})";
    }
}
