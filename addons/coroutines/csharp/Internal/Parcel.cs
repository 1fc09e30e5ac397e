#nullable enable
namespace GodotCoroutines.Internal;

using System;
using Godot;
using Godot.NativeInterop;

/// <summary>A value that passes through a delegate, whose argument or result the engine converts on the stack.</summary>
internal abstract class Parcel
{
    /// <summary>Gives the key under which the library now keeps a copy.</summary>
    public abstract long Send();
}

/// <inheritdoc/>
internal sealed class Parcel<[MustBeVariant] T>(T value) : Parcel
{
    public static readonly bool IsObject = typeof(T).IsAssignableTo(typeof(GodotObject));

    private static Variant? _giver, _taker;
    private static T _passing = default!;

    public static T Receive(Word word)
    {
        Library.CallStatic("_csharp_deliver", [_taker ??= Callable.From<T>(Accept), (long)word.Code, word.Number]);
        var received = _passing;
        _passing = default!;
        return received;
    }

    public override long Send()
    {
        if (typeof(T) != typeof(string) && typeof(T) != typeof(StringName) && typeof(T) != typeof(Callable))
        {
            // This throws if the engine cannot convert the value. Inside a delegate, the engine would only log that.
            using var converted = VariantUtils.CreateFrom(value);
        }
        _passing = value;
        long key = (long)Library.CallStatic("_csharp_fetch", [_giver ??= Callable.From(Give)]);
        _passing = default!;
        GC.KeepAlive(this);
        return key;
    }

    private static T Give() => _passing;

    private static void Accept(T value) => _passing = value;
}
