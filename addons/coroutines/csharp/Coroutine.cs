#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Godot;
using GodotCoroutines.Internal;

namespace GodotCoroutines;

/// <summary>A handle to a coroutine of any language. It belongs on the main thread, and throws on others.</summary>
public class Coroutine
{
    /// <summary>Wraps a CoroutineHandle of GDScript or Rust.</summary>
    public Coroutine(GodotObject native) => Native = Calls.Expect(native, "CoroutineHandle");

    /// <summary>Raised once, after its cleanups, however it has ended.</summary>
    public event Action<Coroutine>? Ended
    {
        add
        {
            Peer.Listen("ended");
            Peer.Listeners += value;
        }
        remove => Peer.Listeners -= value;
    }

    /// <summary>The CoroutineHandle that GDScript sees. Others share it, so do not dispose it.</summary>
    public GodotObject Native { get; }

    /// <summary>Where it is in its life.</summary>
    public CoroutineState State => (CoroutineState)(int)Native.Invoke("get_state");

    /// <summary>Whether it has completed, been stopped or failed.</summary>
    public bool IsDone => (bool)Native.Invoke("is_done");

    /// <summary>Whether it is being skipped.</summary>
    public bool IsSkipping => (bool)Native.Invoke("is_skipping");

    /// <summary>What it has returned, as GDScript sees that; null unless it has completed.</summary>
    public Variant Result => Native.Invoke("get_result");

    /// <summary>Why it has failed, or empty.</summary>
    public string Error => Native.Invoke("get_error").Take<string>();

    /// <summary>The exception that has failed it, if one has.</summary>
    public Exception? Exception => Peer.Thrown;

    /// <summary>Why it was stopped.</summary>
    public StopReason StopReason => (StopReason)(int)Native.Invoke("get_stop_reason");

    /// <summary>A number that no other coroutine has.</summary>
    public long Id => Peer.Id;

    /// <summary>The game seconds for which it has run.</summary>
    public double Elapsed => (double)Native.Invoke("get_elapsed");

    /// <summary>Its name; by default that of its method.</summary>
    public string Name
    {
        get => Native.Invoke("get_name").Take<string>();
        set => Native.Invoke("set_name", value);
    }

    /// <summary>The object whose free stops it. A Node also holds it while that cannot process.</summary>
    public GodotObject? Owner
    {
        get => Native.Invoke("get_owner").Take<GodotObject>();
        set => Native.Invoke("set_owner", value!);
    }

    /// <summary>The tags by which <see cref="Runner.GetTagged"/> finds it.</summary>
    public IReadOnlyList<string> Tags
    {
        get => Native.Invoke("get_tags").Take<string[]>();
        set => Native.Invoke("set_tags", value.ToArray());
    }

    /// <summary>Higher priorities step earlier in a frame; the default is 0.</summary>
    public int Priority
    {
        get => (int)Native.Invoke("get_priority");
        set => Native.Invoke("set_priority", value);
    }

    /// <summary>The factor on its game time, and on that of its children.</summary>
    public double SpeedScale
    {
        get => (double)Native.Invoke("get_speed_scale");
        set => Native.Invoke("set_speed_scale", value);
    }

    /// <summary>Whether its game time leaves out <c>Engine.TimeScale</c>.</summary>
    public bool IgnoreTimeScale
    {
        get => (bool)Native.Invoke("is_ignoring_time_scale");
        set => Native.Invoke("set_ignore_time_scale", value);
    }

    /// <summary>When it is held. With the default, that is up to its parent or its owner.</summary>
    public Node.ProcessModeEnum ProcessMode
    {
        get => (Node.ProcessModeEnum)(int)Native.Invoke("get_process_mode");
        set => Native.Invoke("set_process_mode", (int)value);
    }

    /// <summary>The kind of frame that moves it.</summary>
    public ProcessCallback ProcessCallback
    {
        get => (ProcessCallback)(int)Native.Invoke("get_process_callback");
        set => Native.Invoke("set_process_callback", (int)value);
    }

    /// <summary>Whether a timer, tween, animation or sound whose signal it awaits is paused, scaled and skipped with it.</summary>
    public bool DrivesSources
    {
        get => (bool)Native.Invoke("is_driving_sources");
        set => Native.Invoke("set_drives_sources", value);
    }

    /// <summary>A token for other libraries, which is cancelled when it has ended, however that was.</summary>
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

    internal Peer Peer => Peer.Of(Native);

    /// <summary>Whether both stand for the same coroutine.</summary>
    public static bool operator ==(Coroutine? left, Coroutine? right) => left?.Native == right?.Native;

    /// <summary>Whether they stand for different coroutines.</summary>
    public static bool operator !=(Coroutine? left, Coroutine? right) => !(left == right);

    /// <summary>Starts one that <see cref="Runner.Create(GodotObject, Routine)"/> has made.</summary>
    public Coroutine Start()
    {
        Native.Invoke("start").Dispose();
        return this;
    }

    /// <summary>Keeps it and its children from stepping, and freezes their game time.</summary>
    public void Pause() => Native.Invoke("pause");

    /// <summary>Ends a pause.</summary>
    public void Resume() => Native.Invoke("resume");

    /// <summary>Ends it, and runs its finally blocks. From inside, that happens at its next wait.</summary>
    public void Stop() => Native.Invoke("stop");

    /// <summary>Stops it, and runs its method again with the same arguments and settings. Gives the new coroutine.</summary>
    public Coroutine Restart() => new(Restarted());

    /// <summary>Plays it and its children to their end at once. The code between the waits runs.</summary>
    public void Skip() => Native.Invoke("skip");

    /// <summary>Has the rest of it play at its normal pace.</summary>
    public void EndSkip() => Native.Invoke("end_skip");

    /// <summary>A wait for its end, however that comes. It gives <see cref="Result"/>.</summary>
    public Wait<Variant> Join([CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(Native, "join", static value => value), file, line);

    /// <summary>What it waits for, what holds it, and more.</summary>
    public CoroutineInfo GetInfo()
    {
        using var info = Native.Invoke("get_info").Take<Godot.Collections.Dictionary>();
        return new(
            (bool)info["held"], (string)info["held_by"], (string)info["waiting_on"], (double)info["wait_time"],
            (long)info["steps"], (long)info["parent_id"], (long)info["cpu_usec"], (string)info["started_at"]);
    }

    /// <summary>Its suspended calls, the innermost first. One that has failed keeps those that awaited then.</summary>
    public IReadOnlyList<CoroutineFrame> GetStack() => Native.Invoke("get_stack").Take<Godot.Collections.Array>()
        .Select(call => call.AsGodotDictionary())
        .Select(call => new CoroutineFrame((string)call["source"], (string)call["function"], (int)call["line"]))
        .ToList();

    /// <inheritdoc/>
    public override bool Equals(object? obj) => this == obj as Coroutine;

    /// <inheritdoc/>
    public override int GetHashCode() => Native.GetHashCode();

    internal static Coroutine? OrNull(Variant handle) => handle.Take<GodotObject>() is { } native ? new(native) : null;

    private protected GodotObject Restarted()
    {
        var next = Native.Invoke("restart").Take<GodotObject>();
        // It may have to wait for its turn, and this handle be gone by then.
        Peer.Of(next).Body ??= Peer.Body;
        return next;
    }
}

/// <summary>A handle to a <see cref="Routine{T}"/>, which has its result as C# does.</summary>
public sealed class Coroutine<T> : Coroutine
{
    internal Coroutine(GodotObject native)
        : base(native)
    {
    }

    /// <summary>What it has returned; the default unless it has completed.</summary>
    public new T? Result => Resumption.Cast<T>(Peer.Result);

    /// <inheritdoc cref="Coroutine.Restart"/>
    public new Coroutine<T> Restart() => new(Restarted());

    /// <inheritdoc cref="Coroutine.Join"/>
    public new Wait<T?> Join([CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(Native, "join", Read), file, line);

    private object? Read(Variant exported)
    {
        exported.Dispose();
        return Peer.Result;
    }
}
