#nullable enable
namespace GodotCoroutines;

using System.Runtime.CompilerServices;
using Godot;
using GodotCoroutines.Internal;

/// <summary>What a full channel does with another value.</summary>
public enum ChannelOverflow
{
    /// <summary>The sender waits for room.</summary>
    Wait,

    /// <summary>The oldest value is dropped.</summary>
    DropOldest,

    /// <summary>The new value is dropped.</summary>
    DropNewest,
}

/// <summary>A stream of values, each for one receiver of any language. All members but the two waits work on any thread.</summary>
public sealed class CoroutineChannel<[MustBeVariant] T>
{
    private const string Class = "CoroutineChannel";

    /// <summary>Makes an empty channel, with room for 256 values.</summary>
    public CoroutineChannel() => Native = Library.Instantiate<GodotObject>(Class);

    /// <summary>Wraps a CoroutineChannel of GDScript or Rust.</summary>
    public CoroutineChannel(GodotObject native) => Native = Library.Expect(native, Class);

    /// <summary>The object that GDScript sees.</summary>
    public GodotObject Native { get; }

    /// <summary>How many values the channel keeps. With 0, a send waits for a receiver.</summary>
    public int Capacity
    {
        get => (int)Native.InvokeAnywhere("get_capacity");
        set => Native.PassAnywhere("set_capacity", value);
    }

    /// <summary>What the channel does when it is full.</summary>
    public ChannelOverflow Overflow
    {
        get => (ChannelOverflow)(int)Native.InvokeAnywhere("get_overflow");
        set => Native.PassAnywhere("set_overflow", (int)value);
    }

    /// <summary>How many values the channel has.</summary>
    public int Count => (int)Native.InvokeAnywhere("size");

    /// <summary>How many values the channel has dropped.</summary>
    public long Dropped => (long)Native.InvokeAnywhere("get_dropped");

    /// <summary>Waits for room and gives true, or false if the channel is closed or drops the value. Like any Wait, a send has to be awaited or yielded.</summary>
    public Wait<bool> Send(T value, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(Native, "send", Plans.Boxed<bool>, Value.Of(value)), file, line);

    /// <summary>Like <see cref="Send"/>, but gives false in place of waiting.</summary>
    public bool TrySend(T value) => Native.PassAnywhere("try_send", value);

    /// <summary>Waits for a value. The result is not ok after the timeout, or once the channel is closed and empty.</summary>
    public Wait<CoroutineResult<T>> Receive(
        double timeout = double.PositiveInfinity, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(Native, "receive", Plans.ResultOf<T>, timeout), file, line);

    /// <summary>Refuses further sends. The values that are there can still be received.</summary>
    public void Close() => Native.InvokeAnywhere("close");
}
