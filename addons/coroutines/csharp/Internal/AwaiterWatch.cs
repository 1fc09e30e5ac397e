#nullable enable
namespace GodotCoroutines.Internal;

using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
using System.Threading;
using Godot;

/// <summary>Resumes one coroutine at the end of a Task, a <c>ToSignal</c> or any other awaiter.</summary>
internal sealed class AwaiterWatch(Peer peer)
{
    private static readonly ConcurrentQueue<AwaiterWatch> Deferred = new();

    private CancellationTokenRegistration _registration;
    private INotifyCompletion? _awaiter;
    private CancellationToken _ended;
    private bool _isBeginning, _isClosed;

    public Word Begin(INotifyCompletion awaiter)
    {
        // Nobody can take a continuation back. This one holds nothing of the game's once the watch is closed.
        var ended = new CancellationTokenSource();
        (_awaiter, _ended) = (awaiter, ended.Token);
        _registration = _ended.UnsafeRegister(static watch => ((AwaiterWatch)watch!).Hear(), this);
        _isBeginning = true;
        try
        {
            awaiter.OnCompleted(ended.Cancel);
        }
        finally
        {
            _isBeginning = false;
        }
        return new(awaiter is SignalAwaiter ? Code.Emission : Code.Task);
    }

    /// <summary>Gives a token that is cancelled at the awaiter's end, if this watch has taken the awaiter's one continuation.</summary>
    public CancellationToken? EndOf(INotifyCompletion awaiter) => awaiter == _awaiter ? _ended : null;

    public void Close()
    {
        _isClosed = true;
        // This waits for another thread that is in Hear.
        _registration.Dispose();
    }

    private static void ResumeDeferred()
    {
        // Each deferred call takes one watch, so that a loop on Task.Yield cannot keep one call going.
        if (Deferred.TryDequeue(out var watch))
        {
            watch.Resume();
        }
    }

    private void Hear()
    {
        // The library listens only once the step has returned.
        if (Library.OnMainThread && !_isBeginning)
        {
            Resume();
        }
        else
        {
            Deferred.Enqueue(this);
            Callable.From(ResumeDeferred).CallDeferred();
        }
    }

    private void Resume()
    {
        if (!_isClosed)
        {
            Library.Ask(Request.Resume, peer.Value);
        }
    }
}
