#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Godot;
using GodotCoroutines.Internal;

namespace GodotCoroutines;

/// <summary>A CoroutineRunner node, typed. It belongs on the main thread, and throws on others. Its waits are in <see cref="Wait"/>.</summary>
public sealed partial class Runner
{
    private const string Class = "CoroutineRunner";

    private static Runner? _global;

    /// <summary>Makes a runner of your own. Add its <see cref="Native"/> to the tree.</summary>
    public Runner() => Native = (Node)Calls.Instantiate(Class);

    /// <summary>Wraps a CoroutineRunner of a scene.</summary>
    public Runner(Node native) => Native = Calls.Expect(native, Class);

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
        : _global = new(ClassDB.ClassCallStatic(Calls.Loaded(Class), "get_global").Take<Node>());

    /// <summary>The node that GDScript sees.</summary>
    public Node Native { get; }

    /// <summary>The coroutine whose code is running, on any runner and in any language.</summary>
    public Coroutine? Current => Coroutine.OrNull(Native.Invoke("get_current"));

    /// <summary>How many of its coroutines have started and not ended.</summary>
    public int Count => (int)Native.Invoke("get_count");

    /// <summary>The callback of new coroutines.</summary>
    public ProcessCallback ProcessCallback
    {
        get => (ProcessCallback)(int)Native.Invoke("get_process_callback");
        set => Native.Invoke("set_process_callback", (int)value);
    }

    /// <summary>The factor on the game time of all its coroutines.</summary>
    public double SpeedScale
    {
        get => (double)Native.Invoke("get_speed_scale");
        set => Native.Invoke("set_speed_scale", value);
    }

    /// <summary>Whether it holds all its coroutines, whatever their owners and process modes.</summary>
    public bool Paused
    {
        get => (bool)Native.Invoke("is_paused");
        set => Native.Invoke("set_paused", value);
    }

    /// <summary>The <see cref="Coroutine.DrivesSources"/> of new coroutines.</summary>
    public bool DrivesSources
    {
        get => (bool)Native.Invoke("is_driving_sources");
        set => Native.Invoke("set_drives_sources", value);
    }

    /// <summary>The microseconds that the steps of each callback may take in a frame; 0 is unlimited.</summary>
    public long FrameBudgetUsec
    {
        get => (long)Native.Invoke("get_frame_budget_usec");
        set => Native.Invoke("set_frame_budget_usec", value);
    }

    /// <summary>The steps that each callback may take in a frame; 0 is unlimited.</summary>
    public long MaxStepsPerFrame
    {
        get => (long)Native.Invoke("get_max_steps_per_frame");
        set => Native.Invoke("set_max_steps_per_frame", value);
    }

    /// <summary>Whether it records CPU time, and where coroutines are started.</summary>
    public bool Profiling
    {
        get => (bool)Native.Invoke("is_profiling");
        set => Native.Invoke("set_profiling", value);
    }

    /// <summary>Whether it starts a coroutine of GDScript again after a reload of its script. One of C# cannot outlast a rebuild.</summary>
    public bool RestartOnReload
    {
        get => (bool)Native.Invoke("is_restarting_on_reload");
        set => Native.Invoke("set_restart_on_reload", value);
    }

    /// <summary>Whether a node is one of the internal children that the addon gives owners and runners.</summary>
    public static bool IsInternalNode(Node node) => (bool)Global.Native.Invoke("is_internal_node", node);

    /// <summary>Adds a cleanup to the current coroutine. Cleanups run after its finally blocks, the last added first.</summary>
    public void OnExit(Action cleanup)
    {
        ArgumentNullException.ThrowIfNull(cleanup);
        _ = Current ?? throw new InvalidOperationException("Runner.OnExit: no coroutine is running");
        using var callable = Callbacks.Once(cleanup);
        Native.Invoke("on_exit", callable);
    }

    /// <summary>Gives a guard for <c>using</c>. The cleanup runs when that is disposed, or when the current coroutine ends.</summary>
    public CoroutineGuard OnScopeExit(Action cleanup)
    {
        ArgumentNullException.ThrowIfNull(cleanup);
        Calls.RequireMainThread("Runner.OnScopeExit");
        using var callable = Callbacks.Once(cleanup);
        return CoroutineGuard.OrNull(Native.Invoke("on_scope_exit", callable))!;
    }

    /// <summary>
    /// Has a tween, a timer, an animation or a sound follow the current coroutine, awaited or not: it is paused, scaled,
    /// skipped and stopped with it. Gives the source.
    /// </summary>
    public T Drive<T>(T source)
        where T : GodotObject
    {
        using Variant native = source;
        Native.Invoke("drive", native).Dispose();
        return source;
    }

    /// <summary>Stops the owner's coroutines of this name, and gives how many.</summary>
    public int StopNamed(GodotObject owner, StringName name) => (int)Native.Invoke("stop_named", owner, name);

    /// <summary>Stops the coroutines of one owner, and gives how many.</summary>
    public int StopOwnedBy(GodotObject owner) => (int)Native.Invoke("stop_owned_by", owner);

    /// <summary>Stops all its coroutines, and gives how many.</summary>
    public int StopAll() => (int)Native.Invoke("stop_all");

    /// <summary>The owner's live coroutine of this name, if there is one.</summary>
    public Coroutine? Find(GodotObject owner, StringName name) => Coroutine.OrNull(Native.Invoke("find", owner, name));

    /// <summary>Its live coroutines, in start order.</summary>
    public IReadOnlyList<Coroutine> GetCoroutines() => Handles(Native.Invoke("get_coroutines"));

    /// <summary>Its live coroutines of one owner, in start order.</summary>
    public IReadOnlyList<Coroutine> GetOwnedBy(GodotObject owner) => Handles(Native.Invoke("get_owned_by", owner));

    /// <summary>Its live coroutines that have this tag, in start order.</summary>
    public IReadOnlyList<Coroutine> GetTagged(StringName tag) => Handles(Native.Invoke("get_tagged", tag));

    /// <summary>The tree of its live coroutines, with what each waits for and where.</summary>
    public string Dump() => Native.Invoke("dump").Take<string>();

    /// <summary>One frame of this many seconds for its <see cref="ProcessCallback.Manual"/> coroutines.</summary>
    public void Advance(double delta) => Native.Invoke("advance", delta);

    /// <summary>A channel of a signal's values. It closes when the emitter is freed. Close it to stop listening.</summary>
    public CoroutineChannel<Variant> Listen(GodotObject source, StringName signal, int capacity = 256) =>
        new(Native.Invoke("listen", new Signal(source, signal), capacity).Take<GodotObject>());

    /// <summary>Adds decaying noise to a Camera2D or a Camera3D. It replaces the camera's previous shake on that layer.</summary>
    public Coroutine Shake(Node camera, double duration, double magnitude, double frequency = 30.0, string layer = "") =>
        Coroutine.OrNull(Native.Invoke("shake", camera, duration, magnitude, frequency, layer))!;

    /// <summary>
    /// Plays the whole game faster until an item of <c>Wait.Any</c> has ended; by default as fast as the machine can.
    /// While the coroutine that this gives is paused or held, and once it is stopped, the pace is normal.
    /// </summary>
    public Coroutine FastForward(object until, double speed = double.PositiveInfinity)
    {
        Calls.RequireMainThread("Runner.FastForward");
        var opened = Plans.OfItem(until, "Runner.FastForward").OpenItem(new Scope(this, null));
        using var item = opened.Item;
        var forward = Coroutine.OrNull(Native.Invoke("fast_forward", item, speed))!;
        forward.Peer.Kept = opened.Read;
        return forward;
    }

    private static List<Coroutine> Handles(Variant array)
    {
        using var handles = array.Take<Godot.Collections.Array>();
        return handles.Select(handle => Coroutine.OrNull(handle)!).ToList();
    }
}
