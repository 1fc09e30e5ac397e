#nullable enable
namespace GodotCoroutines;

using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Godot;
using GodotCoroutines.Internal;
using GodotCoroutines.Unity;

/// <summary>A handle to a coroutine of any language. Its members belong on the main thread, and throw on others.</summary>
public class Coroutine : YieldInstruction
{
    /// <summary>Wraps a CoroutineHandle of GDScript or Rust.</summary>
    public Coroutine(GodotObject native) => Peer = Peer.Of(Library.Expect(native, "CoroutineHandle"));

    internal Coroutine(Peer peer) => Peer = peer;

    /// <summary>Raised once, after the coroutine's cleanups, however the coroutine has ended.</summary>
    public event Action<Coroutine>? Ended
    {
        add
        {
            Peer.Listen("ended");
            Peer.Listeners += value;
        }
        remove => Peer.Listeners -= value;
    }

    /// <summary>The CoroutineHandle that GDScript sees. Others share this object, so do not dispose it.</summary>
    public GodotObject Native => Peer.Native;

    /// <summary>Where the coroutine is in its life.</summary>
    public CoroutineState State => Peer.State;

    /// <summary>Whether the coroutine has completed, been stopped or failed.</summary>
    public bool IsDone => (bool)Peer.Invoke("is_done");

    /// <summary>Whether the coroutine is being skipped.</summary>
    public bool IsSkipping => (bool)Peer.Invoke("is_skipping");

    /// <summary>What the coroutine has returned, as GDScript sees the value; null unless the coroutine has completed.</summary>
    public Variant Result => Peer.Invoke("get_result").Take<Variant>();

    /// <summary>Why the coroutine has failed, or empty.</summary>
    public string Error => Peer.Invoke("get_error").Take<string>();

    /// <summary>The exception that has failed the coroutine, if one has.</summary>
    public Exception? Exception => Peer.Thrown;

    /// <summary>Why the coroutine was stopped.</summary>
    public StopReason StopReason => (StopReason)(int)Peer.Invoke("get_stop_reason");

    /// <summary>A number that no other coroutine has.</summary>
    public long Id => (long)Peer.Invoke("get_id");

    /// <summary>The game seconds for which the coroutine has run.</summary>
    public double Elapsed => (double)Peer.Invoke("get_elapsed");

    /// <summary>The coroutine's name; by default the name of its method.</summary>
    public string Name
    {
        get => Peer.Invoke("get_name").Take<string>();
        set => Peer.Invoke("set_name", value);
    }

    /// <summary>The object whose free stops the coroutine. A Node that cannot process also holds the coroutine.</summary>
    public GodotObject? Owner
    {
        get => Peer.Invoke("get_owner").Take<GodotObject>();
        set => Peer.Invoke("set_owner", value);
    }

    /// <summary>The tags by which <see cref="Runner.GetTagged"/> finds the coroutine.</summary>
    public IReadOnlyList<string> Tags
    {
        get => Peer.Invoke("get_tags").Take<string[]>();
        set => Peer.Invoke("set_tags", Value.Of(value.ToArray()));
    }

    /// <summary>Higher priorities step earlier in a frame; the default is 0.</summary>
    public int Priority
    {
        get => (int)Peer.Invoke("get_priority");
        set => Peer.Invoke("set_priority", value);
    }

    /// <summary>The factor on the game time of the coroutine and of its children.</summary>
    public double SpeedScale
    {
        get => (double)Peer.Invoke("get_speed_scale");
        set => Peer.Invoke("set_speed_scale", value);
    }

    /// <summary>Whether the coroutine's game time leaves out <c>Engine.TimeScale</c>.</summary>
    public bool IgnoreTimeScale
    {
        get => (bool)Peer.Invoke("is_ignoring_time_scale");
        set => Peer.Invoke("set_ignore_time_scale", value);
    }

    /// <summary>When the coroutine is held. With the default, its parent or its owner decides.</summary>
    public Node.ProcessModeEnum ProcessMode
    {
        get => (Node.ProcessModeEnum)(int)Peer.Invoke("get_process_mode");
        set => Peer.Invoke("set_process_mode", (int)value);
    }

    /// <summary>The kind of frame that moves the coroutine.</summary>
    public ProcessCallback ProcessCallback
    {
        get => (ProcessCallback)(int)Peer.Invoke("get_process_callback");
        set => Peer.Invoke("set_process_callback", (int)value);
    }

    /// <summary>Whether a timer, tween, animation or sound whose signal the coroutine awaits is paused, scaled and skipped with the coroutine.</summary>
    public bool DrivesSources
    {
        get => (bool)Peer.Invoke("is_driving_sources");
        set => Peer.Invoke("set_drives_sources", value);
    }

    /// <summary>A token for other libraries, which is cancelled when the coroutine has ended in any way.</summary>
    public CancellationToken CancellationToken
    {
        get
        {
            if (IsDone)
            {
                return new(canceled: true);
            }
            Peer.Listen("ended");
            return (Peer.Cancellation ??= new()).Token;
        }
    }

    internal Peer Peer { get; }

    /// <summary>Whether both stand for the same coroutine.</summary>
    public static bool operator ==(Coroutine? left, Coroutine? right) => left?.Peer == right?.Peer;

    /// <summary>Whether they stand for different coroutines.</summary>
    public static bool operator !=(Coroutine? left, Coroutine? right) => !(left == right);

    /// <summary>Starts a coroutine that <see cref="Runner.Create(GodotObject, Routine)"/> has made.</summary>
    public Coroutine Start()
    {
        Peer.Invoke("start").Drop();
        return this;
    }

    /// <summary>Keeps the coroutine and its children from stepping, and freezes their game time.</summary>
    public void Pause() => Peer.Invoke("pause");

    /// <summary>Ends a pause.</summary>
    public void Resume() => Peer.Invoke("resume");

    /// <summary>Ends the coroutine, and runs its finally blocks. A coroutine that stops itself ends at its next wait.</summary>
    public void Stop() => Peer.Invoke("stop");

    /// <summary>Stops the coroutine, and runs its method again with the same arguments and settings. Gives the new coroutine.</summary>
    public Coroutine Restart() => new(Restarted());

    /// <summary>Plays the coroutine and its children to their end at once. The code between the waits runs.</summary>
    public void Skip() => Peer.Invoke("skip");

    /// <summary>Has the rest of the coroutine play at its normal pace.</summary>
    public void EndSkip() => Peer.Invoke("end_skip");

    /// <summary>Waits for the coroutine's end, however the end comes, and gives <see cref="Result"/>.</summary>
    public Wait<Variant> Join([CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(new JoinPlan(Peer, typed: false), file, line);

    /// <summary>Tells what the coroutine waits for, what holds it, and more.</summary>
    public CoroutineInfo GetInfo()
    {
        var info = Peer.Invoke("get_info");
        CoroutineInfo typed = new(
            (bool)Field(info, "held"), Field(info, "held_by").Take<string>(), Field(info, "waiting_on").Take<string>(), (double)Field(info, "wait_time"),
            (long)Field(info, "steps"), (long)Field(info, "parent_id"), (long)Field(info, "cpu_usec"), Field(info, "started_at").Take<string>());
        info.Drop();
        return typed;
    }

    /// <summary>Gives the suspended calls, the innermost first. A coroutine that has failed keeps the calls that awaited then.</summary>
    public IReadOnlyList<CoroutineFrame> GetStack() => Peer.Invoke("get_stack").TakeEach(static call =>
    {
        var frame = FrameOf(call);
        call.Drop();
        return frame;
    });

    /// <inheritdoc/>
    public override bool Equals(object? obj) => this == obj as Coroutine;

    /// <inheritdoc/>
    public override int GetHashCode() => Peer.GetHashCode();

    internal static Coroutine? OrNull(Value handle) => Peer.Of(handle) is { } peer ? new(peer) : null;

    internal static CoroutineFrame FrameOf(Value call) =>
        new(Field(call, "source").Take<string>(), Field(call, "function").Take<string>(), (int)Field(call, "line"));

    private protected Peer Restarted()
    {
        var next = Peer.Of(Peer.Invoke("restart"))!;
        if (next.Body == null && Peer.Body != null)
        {
            // The new coroutine has to wait for its turn, and this handle may be gone by then.
            next.Body = Peer.Body;
            next.Share();
        }
        return next;
    }

    private static Value Field(Value dictionary, string key) => dictionary.Invoke("get", key);
}

/// <summary>A handle to a <see cref="Routine{T}"/>, which has its result as C# does.</summary>
public sealed class Coroutine<T> : Coroutine
{
    internal Coroutine(Peer peer)
        : base(peer)
    {
    }

    /// <summary>What the coroutine has returned; the default unless the coroutine has completed.</summary>
    public new T? Result => Resumption.Cast<T>(Peer.Result);

    /// <inheritdoc cref="Coroutine.Restart"/>
    public new Coroutine<T> Restart() => new(Restarted());

    /// <inheritdoc cref="Coroutine.Join"/>
    public new Wait<T?> Join([CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(new JoinPlan(Peer, typed: true), file, line);
}
