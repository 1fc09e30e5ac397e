#nullable enable
namespace GodotCoroutines;

using System;
using System.Collections.Generic;
using Godot;
using GodotCoroutines.Internal;

/// <summary>A CoroutineRunner node, typed. Its members belong on the main thread, and throw on others. The waits are in <see cref="Wait"/>.</summary>
public sealed partial class Runner
{
    private const string Class = "CoroutineRunner";

    private static Runner? _global;

    /// <summary>Makes a runner of your own. Add its <see cref="Native"/> to the tree.</summary>
    public Runner() => Native = Library.Instantiate<Node>(Class);

    /// <summary>Wraps a CoroutineRunner of a scene.</summary>
    public Runner(Node native) => Native = Library.Expect(native, Class);

    /// <summary>Raised when a coroutine of this runner has failed, and has been cleaned up.</summary>
    public event Action<Coroutine>? CoroutineFailed
    {
        add
        {
            Peer.Of(Native).Listen("coroutine_failed");
            Peer.Of(Native).Listeners += value;
        }
        remove => Peer.Of(Native).Listeners -= value;
    }

    /// <summary>The runner that outlives scene changes, and that <c>StartCoroutine</c> uses.</summary>
    public static Runner Global => _global is { } known && GodotObject.IsInstanceValid(known.Native)
        ? known
        : _global = new(Library.GlobalRunner());

    /// <summary>The node that GDScript sees.</summary>
    public Node Native { get; }

    /// <summary>The coroutine whose code is running, on any runner and in any language.</summary>
    public Coroutine? Current => Coroutine.OrNull(Invoke("get_current"));

    /// <summary>How many of the runner's coroutines have started and not ended.</summary>
    public int Count => (int)Invoke("get_count");

    /// <summary>The callback of new coroutines.</summary>
    public ProcessCallback ProcessCallback
    {
        get => (ProcessCallback)(int)Invoke("get_process_callback");
        set => Invoke("set_process_callback", (int)value);
    }

    /// <summary>The factor on the game time of all the runner's coroutines.</summary>
    public double SpeedScale
    {
        get => (double)Invoke("get_speed_scale");
        set => Invoke("set_speed_scale", value);
    }

    /// <summary>Whether the runner holds all its coroutines, whatever their owners and process modes.</summary>
    public bool Paused
    {
        get => (bool)Invoke("is_paused");
        set => Invoke("set_paused", value);
    }

    /// <summary>The <see cref="Coroutine.DrivesSources"/> of new coroutines.</summary>
    public bool DrivesSources
    {
        get => (bool)Invoke("is_driving_sources");
        set => Invoke("set_drives_sources", value);
    }

    /// <summary>The microseconds that the steps of each callback may take in a frame; 0 is unlimited.</summary>
    public long FrameBudgetUsec
    {
        get => (long)Invoke("get_frame_budget_usec");
        set => Invoke("set_frame_budget_usec", value);
    }

    /// <summary>The steps that each callback may take in a frame; 0 is unlimited.</summary>
    public long MaxStepsPerFrame
    {
        get => (long)Invoke("get_max_steps_per_frame");
        set => Invoke("set_max_steps_per_frame", value);
    }

    /// <summary>Whether the runner records CPU time, and where coroutines are started.</summary>
    public bool Profiling
    {
        get => (bool)Invoke("is_profiling");
        set => Invoke("set_profiling", value);
    }

    /// <summary>Whether the runner starts a coroutine of GDScript again after a reload of its script. A coroutine of C# cannot outlast a rebuild.</summary>
    public bool RestartOnReload
    {
        get => (bool)Invoke("is_restarting_on_reload");
        set => Invoke("set_restart_on_reload", value);
    }

    /// <summary>
    /// Whether the GDScript awaits of the runner's parent, and of all nodes below that parent, pause with their nodes.
    /// On the global runner, this covers the whole tree. An async void or async Task method of C# is not covered.
    /// </summary>
    public bool PausesAwaits
    {
        get => (bool)Invoke("is_pausing_awaits");
        set => Invoke("set_pauses_awaits", value);
    }

    /// <summary>The factor on the runner's shakes, for an options menu.</summary>
    public double ShakeScale
    {
        get => (double)Invoke("get_shake_scale");
        set => Invoke("set_shake_scale", value);
    }

    /// <summary>Whether a node is one of the internal children that the addon gives owners and runners.</summary>
    public static bool IsInternalNode(Node node) => (bool)Global.Invoke("is_internal_node", node);

    /// <summary>Adds a cleanup to the current coroutine. Cleanups run after its finally blocks, the last added first.</summary>
    public void OnExit(Action cleanup)
    {
        ArgumentNullException.ThrowIfNull(cleanup);
        _ = Current ?? throw new InvalidOperationException("Runner.OnExit: no coroutine is running");
        Invoke("on_exit", Callbacks.Once(cleanup));
    }

    /// <summary>Gives a guard for <c>using</c>. The cleanup runs when the guard is disposed, or when the current coroutine ends.</summary>
    public CoroutineGuard OnScopeExit(Action cleanup)
    {
        ArgumentNullException.ThrowIfNull(cleanup);
        Library.RequireMainThread("Runner.OnScopeExit");
        return CoroutineGuard.OrNull(Invoke("on_scope_exit", Callbacks.Once(cleanup)))!;
    }

    /// <summary>
    /// Has a tween, a timer, an animation or a sound follow the current coroutine, awaited or not: the source is paused,
    /// scaled, skipped and stopped with the coroutine. Gives the source.
    /// </summary>
    public T Drive<T>(T source)
        where T : GodotObject
    {
        Invoke("drive", source).Drop();
        return source;
    }

    /// <summary>Stops the owner's coroutines of this name, and gives how many.</summary>
    public int StopNamed(GodotObject owner, StringName name) => (int)Invoke("stop_named", owner, name);

    /// <summary>Stops the coroutines of one owner, and gives how many.</summary>
    public int StopOwnedBy(GodotObject owner) => (int)Invoke("stop_owned_by", owner);

    /// <summary>Stops all the runner's coroutines, and gives how many.</summary>
    public int StopAll() => (int)Invoke("stop_all");

    /// <summary>
    /// Stops the coroutines of an object and of all nodes below it, on any runner, and ends their GDScript functions
    /// that no runner has started. Gives how many have ended.
    /// </summary>
    public int StopAwaits(GodotObject target) => (int)Invoke("stop_awaits", target);

    /// <summary>Gives the waiting GDScript functions that no runner has started: those of one object, or of the whole game.</summary>
    public IReadOnlyList<UnstartedAwait> GetAwaits(GodotObject? target = null) => Invoke("get_awaits", target).TakeEach(static entry =>
    {
        UnstartedAwait typed = new(
            entry.Invoke("get", "object").Take<GodotObject>(), entry.Invoke("get", "waiting_on").Take<string>(), (bool)entry.Invoke("get", "held"),
            (bool)entry.Invoke("has", "source") ? Coroutine.FrameOf(entry) : null);
        entry.Drop();
        return typed;
    });

    /// <summary>Gives the owner's live coroutine of this name, if there is one.</summary>
    public Coroutine? Find(GodotObject owner, StringName name) => Coroutine.OrNull(Invoke("find", owner, name));

    /// <summary>Gives the runner's live coroutines, in start order.</summary>
    public IReadOnlyList<Coroutine> GetCoroutines() => Handles(Invoke("get_coroutines"));

    /// <summary>Gives the runner's live coroutines of one owner, in start order.</summary>
    public IReadOnlyList<Coroutine> GetOwnedBy(GodotObject owner) => Handles(Invoke("get_owned_by", owner));

    /// <summary>Gives the runner's live coroutines that have this tag, in start order.</summary>
    public IReadOnlyList<Coroutine> GetTagged(StringName tag) => Handles(Invoke("get_tagged", tag));

    /// <summary>Gives the tree of the runner's live coroutines, with what each waits for and where.</summary>
    public string Dump() => Invoke("dump").Take<string>();

    /// <summary>Plays one frame of this many seconds for the runner's <see cref="ProcessCallback.Manual"/> coroutines.</summary>
    public void Advance(double delta) => Invoke("advance", delta);

    /// <summary>
    /// Gives a channel of a signal's values, which closes when the emitter is freed. Close the channel to stop listening.
    /// Without a capacity, the channel loses nothing, but closes with an error at a million unreceived values.
    /// </summary>
    public CoroutineChannel<Variant> Listen(GodotObject source, StringName signal, int capacity = -1)
    {
        Library.RequireMainThread(Class, "listen");
        return new(Invoke("listen", new SignalSource(source, signal).Send(), capacity).Take<GodotObject>());
    }

    /// <summary>Shakes the picture of a Camera2D or a Camera3D with decaying noise, which replaces the camera's previous shake on that layer.</summary>
    public Coroutine Shake(Node camera, double duration, double magnitude, double frequency = 30.0, string layer = "") =>
        Coroutine.OrNull(Invoke("shake", camera, duration, magnitude, frequency, layer))!;

    /// <summary>Gives the camera's present shake in world units, from all layers and runners.</summary>
    public Vector2 GetShakeOffset(Node camera) => Invoke("get_shake_offset", camera).Take<Vector2>();

    /// <summary>
    /// Plays the whole game faster until an item of <c>Wait.Any</c> has ended; by default as fast as the machine can.
    /// While the coroutine that this gives is paused or held, and once it is stopped, the pace is normal. At the
    /// default speed, the fast-forward gives up after <paramref name="limit"/> game seconds.
    /// </summary>
    public Coroutine FastForward(object until, double speed = double.PositiveInfinity, double limit = 600)
    {
        Library.RequireMainThread("Runner.FastForward");
        var opened = Plans.OfItem(until, "Runner.FastForward").OpenItem(new Scope(this, null, null));
        var forward = Coroutine.OrNull(Invoke("fast_forward", opened.Item, speed, limit))!;
        forward.Peer.Kept = opened.Read;
        forward.Peer.Share();
        return forward;
    }

    /// <summary>Gives this frame's factor on the game's speed, which is 1 without a fast-forward.</summary>
    public double GetGameSpeed() => (double)Invoke("get_game_speed");

    internal Value Invoke(string method, params Value[] args) => Library.Invoke(Native, Class, method, args);

    private static List<Coroutine> Handles(Value array) => array.TakeEach(static handle => Coroutine.OrNull(handle)!);
}
