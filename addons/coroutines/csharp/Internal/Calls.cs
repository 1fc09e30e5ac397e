#nullable enable
using System;
using System.Collections.Concurrent;
using Godot;

namespace GodotCoroutines.Internal;

/// <summary>Calls of the addon's classes, which C# has no bindings for.</summary>
internal static class Calls
{
    private static readonly ConcurrentDictionary<string, StringName> Names = new();
    private static int _mainThread = -1;

    public static bool OnMainThread => System.Environment.CurrentManagedThreadId == _mainThread || FindsMainThread();

    public static InvalidOperationException OffThread(string call) =>
        new($"{call}: it was called from another thread; use CallDeferred");

    public static void RequireMainThread(string call)
    {
        if (!OnMainThread)
        {
            throw OffThread(call);
        }
    }

    /// <summary>The caller owns what it gives.</summary>
    public static Variant Invoke(this GodotObject target, string method, params Variant[] args) =>
        OnMainThread ? target.InvokeAnywhere(method, args) : throw OffThread($"{target.GetClass()}.{method}");

    public static Variant InvokeAnywhere(this GodotObject target, string method, params Variant[] args) =>
        target.Call(Names.GetOrAdd(method, static name => name), args);

    /// <summary>Converts a value that the caller owns, and lets go of it now instead of at a collection.</summary>
    public static T Take<[MustBeVariant] T>(this Variant value)
    {
        var converted = value.As<T>();
        value.Dispose();
        return converted;
    }

    public static GodotObject Instantiate(string type) => ClassDB.Instantiate(Loaded(type)).Take<GodotObject>();

    public static string Loaded(string type) => ClassDB.ClassExists(type)
        ? type
        : throw new InvalidOperationException($"{type} is unknown: Godot has not loaded the library of addons/coroutines");

    public static T Expect<T>(T? native, string type)
        where T : GodotObject
    {
        ArgumentNullException.ThrowIfNull(native);
        return native.IsClass(type) ? native : throw new ArgumentException($"it is no {type}, but a {native.GetClass()}", nameof(native));
    }

    private static bool FindsMainThread()
    {
        if (_mainThread != -1 || OS.GetThreadCallerId() != OS.GetMainThreadId())
        {
            return false;
        }
        _mainThread = System.Environment.CurrentManagedThreadId;
        return true;
    }
}
