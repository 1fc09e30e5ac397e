#nullable enable
namespace GodotCoroutines;

using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using Godot;
using GodotCoroutines.Internal;

public sealed partial class Runner
{
    /// <summary>Runs the body now, up to its first wait. Freeing the owner stops the coroutine. The owner may be null.</summary>
    public Coroutine Start(GodotObject? owner, Routine body) => new(Launch("start", owner, null, body));

    /// <inheritdoc cref="Start(GodotObject, Routine)"/>
    public Coroutine Start(GodotObject? owner, IEnumerator body) => new(Launch("start", owner, null, body));

    /// <inheritdoc cref="Start(GodotObject, Routine)"/>
    public Coroutine<T> Start<T>(GodotObject? owner, Routine<T> body) => new(Launch("start", owner, null, body));

    /// <summary>Makes a coroutine that waits for <see cref="Coroutine.Start"/>, so that its settings can come first.</summary>
    public Coroutine Create(GodotObject? owner, Routine body) => new(Launch("create", owner, null, body));

    /// <inheritdoc cref="Create(GodotObject, Routine)"/>
    public Coroutine Create(GodotObject? owner, IEnumerator body) => new(Launch("create", owner, null, body));

    /// <inheritdoc cref="Create(GodotObject, Routine)"/>
    public Coroutine<T> Create<T>(GodotObject? owner, Routine<T> body) => new(Launch("create", owner, null, body));

    /// <summary>Stops the owner's coroutines of this name, lets them clean up, and starts the body under that name.</summary>
    public Coroutine Replace(GodotObject owner, StringName name, Routine body) => new(Launch("replace", owner, Named(name), body));

    /// <inheritdoc cref="Replace(GodotObject, StringName, Routine)"/>
    public Coroutine Replace(GodotObject owner, StringName name, IEnumerator body) => new(Launch("replace", owner, Named(name), body));

    /// <inheritdoc cref="Replace(GodotObject, StringName, Routine)"/>
    public Coroutine<T> Replace<T>(GodotObject owner, StringName name, Routine<T> body) => new(Launch("replace", owner, Named(name), body));

    /// <summary>Starts the body once the owner's earlier coroutines of this name have ended.</summary>
    public Coroutine Enqueue(GodotObject owner, StringName name, Routine body) => new(Launch("enqueue", owner, Named(name), body));

    /// <inheritdoc cref="Enqueue(GodotObject, StringName, Routine)"/>
    public Coroutine Enqueue(GodotObject owner, StringName name, IEnumerator body) => new(Launch("enqueue", owner, Named(name), body));

    /// <inheritdoc cref="Enqueue(GodotObject, StringName, Routine)"/>
    public Coroutine<T> Enqueue<T>(GodotObject owner, StringName name, Routine<T> body) => new(Launch("enqueue", owner, Named(name), body));

    /// <summary>Gives the owner's live coroutine of this name, or else starts the body under that name.</summary>
    public Coroutine StartIfIdle(GodotObject owner, StringName name, Routine body) => new(Launch("start_if_idle", owner, Named(name), body));

    /// <inheritdoc cref="StartIfIdle(GodotObject, StringName, Routine)"/>
    public Coroutine StartIfIdle(GodotObject owner, StringName name, IEnumerator body) => new(Launch("start_if_idle", owner, Named(name), body));

    /// <summary>Starts a child of the current coroutine, with the same owner. The child is paused, skipped and stopped with its parent.</summary>
    public Coroutine StartChild(Routine body) => new(Launch("start_child", Current?.Owner, null, body));

    /// <inheritdoc cref="StartChild(Routine)"/>
    public Coroutine StartChild(IEnumerator body) => new(Launch("start_child", Current?.Owner, null, body));

    /// <inheritdoc cref="StartChild(Routine)"/>
    public Coroutine<T> StartChild<T>(Routine<T> body) => new(Launch("start_child", Current?.Owner, null, body));

    /// <summary>Stops the coroutines that were started with this very Routine or enumerator, and gives how many.</summary>
    public int Stop(Routine body) => StopStartedWith(body);

    /// <inheritdoc cref="Stop(Routine)"/>
    public int Stop(IEnumerator body) => StopStartedWith(body);

    internal static int StopStartedWith(object body, IEnumerable<Coroutine> among)
    {
        ArgumentNullException.ThrowIfNull(body);
        var found = among.Where(coroutine => coroutine.Peer.Body?.Source == body).ToList();
        found.ForEach(coroutine => coroutine.Stop());
        return found.Count;
    }

    private static StringName Named(StringName name) => name ?? throw new ArgumentNullException(nameof(name));

    private int StopStartedWith(object body) => StopStartedWith(body, GetCoroutines());

    private Peer Launch(string method, GodotObject? owner, StringName? name, object body)
    {
        Library.RequireMainThread(Class, method);
        ArgumentNullException.ThrowIfNull(body);
        // These checks come before anything is replaced for the body.
        ObjectDisposedException.ThrowIf(owner != null && !GodotObject.IsInstanceValid(owner), owner!);
        (body as Routine)?.RequireFresh();

        var started = new Body(new(this, null, owner is RefCounted ? null : owner), (body as Routine)?.Plan as NestedPlan ?? new(body));
        if (Bridge.IsClosed)
        {
            // A finally block has started the body, as the assembly is being unloaded.
            var never = Peer.Of(Invoke("create", Bridge.CallableOf(started, owner)))!;
            never.Invoke("stop");
            never.Share();
            return never;
        }
        var callable = Bridge.CallableOf(started, owner);
        var peer = Peer.Of(name is null ? Invoke(method, callable) : Invoke(method, owner, name, callable))!;
        // The body may begin later. A namesake that was running already may have begun with a body of its own.
        if (started.First == null && (peer.Body == null || method != "start_if_idle"))
        {
            peer.Kept ??= started;
            peer.Body = method == "start_if_idle" ? null : started;
            peer.Share();
        }
        return peer;
    }
}
