#nullable enable
using System;
using System.Collections;
using System.Runtime.CompilerServices;

namespace GodotCoroutines.Internal;

/// <summary>What a coroutine was started with, and can be restarted with.</summary>
internal sealed class Body
{
    /// <summary>A copy from before its first step, if the compiler has written it and so it can be copied.</summary>
    private readonly object? _pristine;
    private readonly string? _refusal;
    private Frame? _first;

    /// <summary>The cause is told when it is to begin, so that a group can go on making its other items.</summary>
    public Body(Runner runner, Func<Frame> enter)
    {
        Runner = runner;
        try
        {
            _first = enter();
        }
        catch (InvalidOperationException error)
        {
            _refusal = error.Message;
            return;
        }
        (Source, Name) = (_first.Routine ?? _first.Code, _first.Method.Name);
        _pristine = _first.Method.IsGenerated ? Clone(_first.Code) : null;
    }

    public Runner Runner { get; }

    /// <summary>The enumerator or the Routine.</summary>
    public object? Source { get; }

    public string Name { get; } = "<refused>";

    /// <summary>The coroutine that has run it last.</summary>
    public Peer? Latest { get; set; }

    public Frame Begin()
    {
        if (_first is { } first)
        {
            _first = null;
            return first;
        }
        return _pristine != null
            ? new Frame(Clone(_pristine), Source as Routine)
            : throw new InvalidOperationException(_refusal
                ?? $"{Name} cannot be restarted, since it is an {nameof(IEnumerator)} that was written by hand");
    }

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "MemberwiseClone")]
    private static extern object Clone(object original);
}
