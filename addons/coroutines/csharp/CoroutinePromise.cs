#nullable enable
using System.Runtime.CompilerServices;
using Godot;
using GodotCoroutines.Internal;

namespace GodotCoroutines;

/// <summary>A result that comes once, for early and late waiters of any language. Any thread may settle it.</summary>
public sealed class CoroutinePromise<[MustBeVariant] T>
{
    private const string Class = "CoroutinePromise";

    /// <summary>Makes one that is not settled.</summary>
    public CoroutinePromise() => Native = Calls.Instantiate(Class);

    /// <summary>Wraps a CoroutinePromise of GDScript or Rust.</summary>
    public CoroutinePromise(GodotObject native) => Native = Calls.Expect(native, Class);

    /// <summary>The object that GDScript sees.</summary>
    public GodotObject Native { get; }

    /// <summary>Whether it has been resolved or rejected.</summary>
    public bool IsSettled => (bool)Native.InvokeAnywhere("is_settled");

    /// <summary>Settles it with a value. False if it was settled already.</summary>
    public bool Resolve(T value)
    {
        using var native = Variant.From(value);
        return (bool)Native.InvokeAnywhere("resolve", native);
    }

    /// <summary>Settles it with an error. False if it was settled already.</summary>
    public bool Reject(string error) => (bool)Native.InvokeAnywhere("reject", error);

    /// <summary>Waits until it is settled, or for <paramref name="timeout"/> game seconds.</summary>
    public Wait<CoroutineResult<T>> Wait(
        double timeout = double.PositiveInfinity, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(Native, "wait", Plans.ResultOf<T>, timeout), file, line);
}
