#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Threading;
using Godot;

namespace GodotCoroutines.Internal;

/// <summary>Turns the end of a Task, a <c>ToSignal</c> or any other awaiter into a signal for the library.</summary>
internal sealed class Bell : IDisposable
{
    private static readonly StringName Ring = "ring";

    private readonly RefCounted _emitter = new();
    private CancellationTokenRegistration _registration;
    private bool _isArming;

    public Bell() => _emitter.AddUserSignal(Ring);

    public Variant RingAfter(INotifyCompletion awaiter)
    {
        // Nobody can take a continuation back. This one holds nothing of the game's once we have let go.
        var ended = new CancellationTokenSource();
        _registration = ended.Token.UnsafeRegister(static bell => ((Bell)bell!).Sound(), this);
        _isArming = true;
        try
        {
            awaiter.OnCompleted(ended.Cancel);
        }
        finally
        {
            _isArming = false;
        }
        return Reply.Rung(new Signal(_emitter, Ring), awaiter is SignalAwaiter ? "signal, through ToSignal" : "Task");
    }

    public void Dispose()
    {
        // This waits for another thread that is ringing.
        _registration.Dispose();
        _emitter.Dispose();
    }

    private void Sound()
    {
        // The library listens only once the step has returned.
        if (Calls.OnMainThread && !_isArming)
        {
            // The coroutine may end during the emission, and let go of the emitter.
            using Variant kept = _emitter;
            _emitter.EmitSignal(Ring);
        }
        else
        {
            _emitter.CallDeferred(GodotObject.MethodName.EmitSignal, Ring);
        }
    }
}
