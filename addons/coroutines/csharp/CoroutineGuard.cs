#nullable enable
namespace GodotCoroutines;

using System;
using Godot;
using GodotCoroutines.Internal;

/// <summary>A permit or a cleanup, to keep in a <c>using</c>. At the latest, the end of its coroutine releases a guard.</summary>
public sealed class CoroutineGuard : IDisposable
{
    /// <summary>Wraps a CoroutineGuard of GDScript.</summary>
    public CoroutineGuard(GodotObject native) => Native = Library.Expect(native, nameof(CoroutineGuard));

    /// <summary>The object that GDScript sees.</summary>
    public GodotObject Native { get; }

    /// <summary>Gives the permit back or runs the cleanup, unless the guard has been released.</summary>
    public void Release() => Native.Invoke("release");

    /// <inheritdoc cref="Release"/>
    public void Dispose() => Release();

    internal static CoroutineGuard? OrNull(Value guard) => guard.Take<GodotObject>() is { } native ? new(native) : null;
}
