#nullable enable
namespace GodotCoroutines;

using System.Runtime.CompilerServices;
using Godot;
using GodotCoroutines.Internal;

/// <summary>A result that comes once, for early and late waiters of any language. Any thread may settle a promise.</summary>
public sealed class CoroutinePromise<[MustBeVariant] T>
{
    private const string Class = "CoroutinePromise";

    /// <summary>Makes a promise that is not settled.</summary>
    public CoroutinePromise() => Native = Library.Instantiate<GodotObject>(Class);

    /// <summary>Wraps a CoroutinePromise of GDScript or Rust.</summary>
    public CoroutinePromise(GodotObject native) => Native = Library.Expect(native, Class);

    /// <summary>The object that GDScript sees.</summary>
    public GodotObject Native { get; }

    /// <summary>Whether the promise has been resolved or rejected.</summary>
    public bool IsSettled => (bool)Native.InvokeAnywhere("is_settled");

    /// <summary>Settles the promise with a value. Gives false if the promise was settled already.</summary>
    public bool Resolve(T value) => Native.PassAnywhere("resolve", value);

    /// <summary>Settles the promise with an error. Gives false if the promise was settled already.</summary>
    public bool Reject(string error) => Native.PassAnywhere("reject", error);

    /// <summary>Waits until the promise is settled, or for <paramref name="timeout"/> game seconds.</summary>
    public Wait<CoroutineResult<T>> Wait(
        double timeout = double.PositiveInfinity, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(Native, "wait", Plans.ResultOf<T>, timeout), file, line);
}
