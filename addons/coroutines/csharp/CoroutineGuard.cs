#nullable enable
using System;
using Godot;
using GodotCoroutines.Internal;

namespace GodotCoroutines;

/// <summary>A permit or a cleanup, to keep in a <c>using</c>. At the latest, the end of its coroutine releases it.</summary>
public sealed class CoroutineGuard : IDisposable
{
    /// <summary>Wraps a CoroutineGuard of GDScript.</summary>
    public CoroutineGuard(GodotObject native) => Native = Calls.Expect(native, nameof(CoroutineGuard));

    /// <summary>The object that GDScript sees.</summary>
    public GodotObject Native { get; }

    /// <summary>Gives the permit back or runs the cleanup, unless that has happened.</summary>
    public void Release() => Native.Invoke("release");

    /// <inheritdoc cref="Release"/>
    public void Dispose() => Release();

    internal static CoroutineGuard? OrNull(Variant guard) => guard.Take<GodotObject>() is { } native ? new(native) : null;
}
