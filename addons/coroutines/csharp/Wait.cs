#nullable enable
namespace GodotCoroutines;

using System;
using System.ComponentModel;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using GodotCoroutines.Internal;
using GodotCoroutines.Unity;

/// <summary>
/// Something to <c>yield return</c> or <c>await</c>. A wait begins only then, and follows the clock, the pauses and the
/// lifetime of that coroutine. A wait may be kept, shared and used again.
/// </summary>
/// <remarks>The compiler fills in each <c>file</c> and <c>line</c>, for the debugger.</remarks>
[SuppressMessage("Performance", "CA1822", Justification = "The compiler needs an awaiter's members on its instance.")]
public partial class Wait : YieldInstruction, INotifyCompletion
{
    internal Wait(Plan plan, string file = "", int line = 0) => (Plan, File, Line) = (plan, file, line);

    /// <summary>For the compiler. On another thread this is true, so that the await throws.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public bool IsCompleted => !Library.OnMainThread;

    internal Plan Plan { get; private protected init; }

    internal string File { get; }

    internal int Line { get; }

    /// <summary>For the compiler.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public Wait GetAwaiter() => this;

    /// <summary>For the compiler.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public void GetResult() => Resumption.Take<object>();

    /// <summary>For the compiler. Only an async Task or async void comes here, where the wait belongs to no coroutine.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public void OnCompleted(Action continuation) => Outside.Await(Plan, continuation);
}

/// <summary>A <see cref="Wait"/> whose <c>await</c> gives a value.</summary>
[SuppressMessage("Performance", "CA1822", Justification = "The compiler needs an awaiter's members on its instance.")]
public class Wait<T> : Wait
{
    internal Wait(Plan plan, string file, int line)
        : base(plan, file, line)
    {
    }

    /// <summary>For the compiler.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public new Wait<T> GetAwaiter() => this;

    /// <summary>For the compiler.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public new T GetResult() => Resumption.Take<T>();
}
