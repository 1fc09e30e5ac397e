#nullable enable
namespace GodotCoroutines.Internal;

using System.Collections;
using System.Globalization;
using System.Runtime.CompilerServices;
using Godot;

/// <summary>One call on a fiber's stack: an enumerator, or the state machine of a Routine.</summary>
internal sealed class Frame(object code, Routine? routine = null)
{
    public readonly object Code = code;
    public readonly Routine? Routine = routine;
    public readonly MethodFacts Method = MethodFacts.Of(code.GetType());

    // The code is one of these two. A cast in each step would be slow.
    public readonly IEnumerator? Enumerator = code as IEnumerator;
    public readonly IAsyncStateMachine? Machine = code as IAsyncStateMachine;
    public Frame? Caller;

    /// <summary>What the call is suspended on, unless that is a yielded null.</summary>
    public Wait? Awaited;

    /// <summary>The object whose method this is, if that object can be freed meanwhile.</summary>
    public GodotObject? Self;

    /// <summary>While the library keeps this key, it stops the coroutine at the free of <see cref="Self"/>.</summary>
    public Value Watch;

    public bool IsOrphaned => Self != null && !GodotObject.IsInstanceValid(Self);

    /// <summary>Gives the source, the function and the line. Only a Wait knows its line; otherwise the line is 0.</summary>
    public string[] Describe() => Awaited is { Line: > 0 } wait
        ? [ProjectSettings.LocalizePath(wait.File), Method.Name, wait.Line.ToString(CultureInfo.InvariantCulture)]
        : [Method.Script ?? Method.Class, Method.Name, "0"];
}
