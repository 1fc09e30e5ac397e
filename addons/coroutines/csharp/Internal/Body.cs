#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Collections;
using System.Runtime.CompilerServices;

/// <summary>What a coroutine was started with, and can be restarted with.</summary>
internal sealed class Body
{
    /// <summary>This is a copy of the code from before its first step. Only code that the compiler has written can be copied.</summary>
    private readonly object? _pristine;
    private readonly string? _refusal;
    private Frame? _first;

    /// <summary>A refusal is told only when the body is to begin, so that a group can go on making its other items.</summary>
    public Body(Scope scope, NestedPlan plan)
    {
        Scope = scope with { Fiber = null };
        try
        {
            _first = plan.Enter();
        }
        catch (InvalidOperationException error)
        {
            _refusal = error.Message;
            return;
        }
        (Source, Name) = (_first.Routine ?? _first.Code, _first.Method.Name);
        _pristine = _first.Method.IsGenerated ? Clone(_first.Code) : null;
    }

    /// <summary>The scope of the body's own waits, but for their fiber.</summary>
    public Scope Scope { get; }

    /// <summary>The library knows the body by this number.</summary>
    public long Id { get; } = Callbacks.NextId();

    /// <summary>Whether a wait runs the body as a child, and so no start returns its handle.</summary>
    public bool IsItem { get; init; }

    /// <summary>The enumerator or the Routine.</summary>
    public object? Source { get; }

    public string Name { get; } = "<refused>";

    /// <summary>The coroutine that has run the body first.</summary>
    public Peer? First { get; private set; }

    /// <summary>The coroutine that has run the body last. So a restart's peer lives until its caller has the new handle.</summary>
    public Peer? Latest { get; private set; }

    public Frame Begin(Peer peer)
    {
        (First, Latest, peer.Body) = (First ?? peer, peer, this);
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
