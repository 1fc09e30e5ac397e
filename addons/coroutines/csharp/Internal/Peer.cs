#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Godot;

/// <summary>What C# keeps about a handle or a runner.</summary>
/// <remarks>
/// The engine's wrapper of a handle costs as much as a start, so at first the library keeps the handle until the peer
/// is collected. Once other languages may hold the handle, the peer hangs on the wrapper instead, which lives for as
/// long as any language holds the object. Either way, a node that keeps its own coroutine is no leak.
/// </remarks>
internal sealed class Peer
{
    private const string Class = "CoroutineHandle";

    private static readonly Dictionary<long, WeakReference<Peer>> ById = new();
    private static readonly ConditionalWeakTable<GodotObject, Peer> OnWrappers = new();
    private static readonly ConcurrentQueue<(long Id, bool WasKept)> Collected = new();
    private static volatile bool _hasCollected;

    private readonly long _id;
    private GodotObject? _wrapper;
    private CoroutineState? _finalState;

    /// <summary>This many calls of the handle are in progress. Each holds a reference, which is no sign of another holder.</summary>
    private int _calls;

    /// <summary>Whether the library has given the handle again, for the game to see.</summary>
    private bool _wasAskedFor;
    private (StringName Signal, Callable Relay)? _connection;

    private Peer(long id)
    {
        _id = id;
        ById[id] = new(this);
    }

    ~Peer()
    {
        Collected.Enqueue((_id, _wrapper == null));
        _hasCollected = true;
    }

    /// <summary>The object, as an argument of a call.</summary>
    public Value Value => Value.OfId(_id, this);

    public GodotObject Native => _wrapper ?? (Library.OnMainThread ? Share() : Wrap());

    /// <summary>What the coroutine runs, if it is one of C#.</summary>
    public Body? Body { get; set; }

    /// <summary>Whatever else has to live as long as the handle does.</summary>
    public object? Kept { get; set; }

    public object? Returned { get; set; }

    public Exception? Thrown { get; set; }

    public CancellationTokenSource? Cancellation { get; set; }

    /// <summary>The listeners of the object's one signal.</summary>
    public Action<Coroutine>? Listeners { get; set; }

    /// <summary>Whether the coroutine is between its first step and its end in C#.</summary>
    public bool IsRunning { get; set; }

    public CoroutineState State => _finalState ?? (CoroutineState)(int)Invoke("get_state");

    /// <summary>A coroutine that was stopped from inside may have returned all the same.</summary>
    public object? Result => Returned != null && State == CoroutineState.Completed ? Returned : null;

    /// <summary>Takes over a handle that the library has given.</summary>
    public static Peer? Of(Value handle)
    {
        if (handle.IsNull)
        {
            return null;
        }
        if (Find(handle.Word.Number) is not { } known)
        {
            return new(handle.Word.Number);
        }
        handle.Drop();
        known._wasAskedFor = true;
        return known;
    }

    public static Peer Of(GodotObject native)
    {
        Library.RequireMainThread(nameof(Coroutine));
        long id = Value.IdOf(native);
        var peer = Find(id) ?? new(id) { _wrapper = native };
        OnWrappers.TryAdd(peer.Share(), peer);
        return peer;
    }

    public static List<Peer> All() =>
        ById.Keys.Select(Find).OfType<Peer>().Where(peer => GodotObject.IsInstanceIdValid(unchecked((ulong)peer._id))).ToList();

    /// <summary>Frees the handles of peers that have been collected. A finalizer cannot, since it runs on another thread.</summary>
    public static void ReleaseCollected()
    {
        if (!_hasCollected)
        {
            return;
        }
        _hasCollected = false;
        while (Collected.TryDequeue(out var gone))
        {
            if (Find(gone.Id) == null)
            {
                ById.Remove(gone.Id);
            }
            if (gone.WasKept)
            {
                Release(gone.Id);
            }
        }
    }

    /// <summary>A connection that outlasts a rebuild gets another hash, and the engine can no longer find it.</summary>
    public static void Clear()
    {
        foreach (var peer in All())
        {
            if (peer._connection is var (signal, relay) && peer.Native.IsConnected(signal, relay))
            {
                peer.Native.Disconnect(signal, relay);
            }
        }
        OnWrappers.Clear();
    }

    public Value Invoke(string method, params Value[] args)
    {
        Library.RequireMainThread(Class, method);
        _calls++;
        try
        {
            return Library.Invoke(Value, Class, method, args);
        }
        finally
        {
            _calls--;
        }
    }

    /// <summary>Makes the peer live for as long as any language holds the handle, and gives the wrapper.</summary>
    public GodotObject Share()
    {
        if (_wrapper == null)
        {
            OnWrappers.AddOrUpdate(_wrapper = Wrap(), this);
            Release(_id);
        }
        return _wrapper;
    }

    /// <summary>Comes when the coroutine has ended in C#, and so no longer keeps its peer alive.</summary>
    [SuppressMessage("Usage", "CA1816", Justification = "The finalizer's work is done here.")]
    public void End(CoroutineState state)
    {
        (IsRunning, _finalState) = (false, state);
        if (_wrapper != null)
        {
            return;
        }
        // A restart may be GDScript's, which gets the handle only after this.
        if (Body!.First != this || (bool)Library.Ask(Request.IsShared, Value, _calls))
        {
            Share();
        }
        else if (Body.IsItem && !_wasAskedFor)
        {
            // Nobody can use the handle of this child, so it need not stay until the next collection.
            GC.SuppressFinalize(this);
            ById.Remove(_id);
            Bridge.Forget(Body);
            Release(_id);
        }
    }

    public void Listen(string signal)
    {
        Library.RequireMainThread(signal);
        if (_connection == null)
        {
            CoroutineRebuildWatch.Ensure();
            _connection = (Library.NameOf(signal), Native is Node ? RunnerRelay(_id) : HandleRelay(_id));
            Native.Connect(_connection.Value.Signal, _connection.Value.Relay);
        }
    }

    private static Peer? Find(long id) => ById.TryGetValue(id, out var weak) && weak.TryGetTarget(out var peer) ? peer : null;

    private static void Release(long id) => new Value(new(Code.Kept, id)).Drop();

    // A relay holds only a number, for the reason given at Callbacks.
    private static Callable RunnerRelay(long id) => Callable.From((GodotObject failed) => Find(id)?.Listeners?.Invoke(new(failed)));

    // Any result converts to a bool, and that takes no wrapper.
    private static Callable HandleRelay(long id) => Callable.From((bool _) => Find(id)?.TellOfEnd());

    private GodotObject Wrap()
    {
        var wrapper = GodotObject.InstanceFromId(unchecked((ulong)_id));
        GC.KeepAlive(this);
        return wrapper ?? throw new ObjectDisposedException(Class);
    }

    private void TellOfEnd()
    {
        try
        {
            Cancellation?.Cancel();
        }
        finally
        {
            Listeners?.Invoke(new Coroutine(this));
        }
    }
}
