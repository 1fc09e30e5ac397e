#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Collections.Concurrent;
using Godot;

/// <summary>What C# can ask of the library. <c>script/csharp/requests.rs</c> has the same list, and explains it.</summary>
internal enum Request
{
    Call,
    Keep,
    Drop,
    Clear,
    NewArray,
    NewBody,
    NewSignal,
    Fail,
    Resume,
    Watch,
    IsShared,
}

/// <summary>Calls the addon's classes, for which C# has no bindings.</summary>
internal static class Library
{
    private const string RunnerClass = "CoroutineRunner";

    // No name is ever freed, so none can be collected during a call.
    private static readonly ConcurrentDictionary<string, StringName> Names = new();
    private static int _mainThread = -1;

    public static bool OnMainThread => System.Environment.CurrentManagedThreadId == _mainThread || FindsMainThread();

    public static void RequireMainThread(string call)
    {
        if (!OnMainThread)
        {
            throw OffThread(call);
        }
    }

    public static void RequireMainThread(string? type, string method)
    {
        if (!OnMainThread)
        {
            throw OffThread($"{type}.{method}");
        }
    }

    /// <summary>Calls a method of an object, an Array, a Dictionary or a Signal. The target's key stays valid.</summary>
    public static Value Invoke(this Value target, string method, params Value[] args) => Invoke(target, null, method, args);

    /// <inheritdoc cref="Invoke(Value, string, Value[])"/>
    public static Value Invoke(this GodotObject target, string method, params Value[] args) =>
        OnMainThread ? Invoke(target, null, method, args) : throw OffThread($"{target.GetClass()}.{method}");

    /// <inheritdoc cref="Invoke(Value, string, Value[])"/>
    public static Value Invoke(Value target, string? type, string method, ReadOnlySpan<Value> args)
    {
        RequireMainThread(type, method);
        Peer.ReleaseCollected();
        Span<Word> words = stackalloc Word[6];
        words[0] = target.Word;
        for (int index = 0; index < args.Length; index++)
        {
            words[1 + index] = args[index].Send();
        }
        var result = Interop.Pass(Request.Call, method, words[..(1 + args.Length)]);
        target.KeepAlive();
        foreach (ref readonly var argument in args)
        {
            argument.KeepAlive();
        }
        return new(result);
    }

    /// <summary>Calls a method that any thread may call, and that gives no more than a bool or a number.</summary>
    public static Variant InvokeAnywhere(this GodotObject target, string method, ReadOnlySpan<Variant> args = default)
    {
        var result = target.Call(NameOf(method), args);
        GC.KeepAlive(target);
        return result;
    }

    /// <summary>Passes a value to a method that any thread may call, and that gives a bool or nothing.</summary>
    public static bool PassAnywhere<[MustBeVariant] T>(this GodotObject target, string method, T argument)
    {
        if (OnMainThread)
        {
            return (bool)Invoke(target, null, method, [Value.Of(argument)]);
        }
        using var converted = Variant.From(argument);
        GC.KeepAlive(argument);
        return (bool)target.InvokeAnywhere(method, [converted]);
    }

    /// <summary>The caller has made sure that this is the main thread.</summary>
    public static Value Ask(Request request, in Value first = default, in Value second = default, string text = "")
    {
        var result = Interop.Pass(request, text, [first.Send(), second.Send()]);
        first.KeepAlive();
        second.KeepAlive();
        return new(result);
    }

    /// <summary>Calls a static method of the runner's class. The caller owns the result.</summary>
    public static Variant CallStatic(string method, ReadOnlySpan<Variant> args, bool mayBeMissing = false) =>
        ClassDB.ClassCallStatic(mayBeMissing ? Loaded(RunnerClass) : NameOf(RunnerClass), NameOf(method), args);

    public static T Instantiate<[MustBeVariant] T>(string type)
    {
        var name = Loaded(type);
        if (OnMainThread)
        {
            return ClassDB.Singleton.Invoke("instantiate", name).Take<T>();
        }
        using var made = ClassDB.Instantiate(name);
        return made.As<T>();
    }

    public static Node GlobalRunner()
    {
        using var runner = CallStatic("get_global", [], mayBeMissing: true);
        return runner.As<Node>();
    }

    public static T Expect<T>(T? native, string type)
        where T : GodotObject
    {
        ArgumentNullException.ThrowIfNull(native);
        return native.IsClass(type) ? native : throw new ArgumentException($"it is no {type}, but a {native.GetClass()}", nameof(native));
    }

    public static StringName NameOf(string text) => Names.GetOrAdd(text, static text => new(text));

    private static InvalidOperationException OffThread(string call) => new($"{call}: it was called from another thread; use CallDeferred");

    private static StringName Loaded(string type) => ClassDB.ClassExists(NameOf(type))
        ? NameOf(type)
        : throw new InvalidOperationException($"{type} is unknown: Godot has not loaded the library of addons/coroutines");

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
