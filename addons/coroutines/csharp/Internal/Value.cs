#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Collections.Generic;
using Godot;

/// <summary>The meaning of a <see cref="Word"/>. <c>script/csharp/code.rs</c> has the same list, and explains it.</summary>
internal enum Code : long
{
    Null,
    Bool,
    Int,
    Float,
    Object,
    Kept,
    Signal,
    Frames,
    PhysicsFrames,
    EndOfFrame,
    Seconds,
    RealSeconds,
    Interval,
    IntervalCatchingUp,
    Until,
    While,
    Emission,
    Task,
    GoOn,
    Lost,
    Returned,
    Failed,
}

/// <summary>All that passes between C# and the library has this form.</summary>
internal readonly record struct Word(Code Code, long Number = 0)
{
    public static Word Of(Code code, double number) => new(code, BitConverter.DoubleToInt64Bits(number));
}

/// <summary>
/// A value on its way to or from the library. Null, bools and numbers pass as they are, and an object passes as its
/// id. The library keeps any other value, and C# gets a key, which has to be passed on, taken or dropped exactly once.
/// </summary>
/// <remarks>
/// A Variant that owns memory will not do. It costs more than a step, and the engine frees it through an address in
/// the managed heap that nothing pins, so a collection from another thread at that moment corrupts the heap.
/// </remarks>
/// <param name="word">The value, its id or its key.</param>
/// <param name="source">The object behind an id, which must outlive the call, or a <see cref="Parcel"/> that has no key yet.</param>
internal readonly struct Value(Word word, object? source = null)
{
    public Word Word { get; } = word;

    public bool IsNull => Word.Code == Code.Null && source == null;

    /// <summary>A wait that has not ended in its call gives a Signal.</summary>
    public bool IsSignal => Word.Code == Code.Signal;

    public static implicit operator Value(bool value) => new(new(Code.Bool, value ? 1 : 0));

    public static implicit operator Value(long value) => new(new(Code.Int, value));

    public static implicit operator Value(double value) => new(Word.Of(Code.Float, value));

    public static implicit operator Value(string value) => Of(value);

    public static implicit operator Value(StringName value) => Of(value);

    public static implicit operator Value(Callable value) => Of(value);

    public static implicit operator Value(GodotObject? value) => value == null ? default : OfId(IdOf(value), value);

    public static explicit operator bool(Value value) => value.Word.Number != 0;

    public static explicit operator int(Value value) => unchecked((int)value.Word.Number);

    public static explicit operator long(Value value) => value.Word.Number;

    public static explicit operator double(Value value) =>
        value.Word.Code == Code.Float ? BitConverter.Int64BitsToDouble(value.Word.Number) : value.Word.Number;

    public static long IdOf(GodotObject value) => unchecked((long)value.GetInstanceId());

    public static Value OfId(long id, object? source = null) => new(new(Code.Object, id), source);

    /// <summary>The value is handed over anew in each call, so a Wait can keep it and use it again.</summary>
    public static Value Of<[MustBeVariant] T>(T value) => value switch
    {
        bool plain => plain,
        int plain => plain,
        long plain => plain,
        float plain => plain,
        double plain => plain,
        _ => new Value(default, new Parcel<T>(value)),
    };

    /// <summary>Gives the word that stands for the value in one call.</summary>
    public Word Send() => source is Parcel parcel ? new(Code.Kept, parcel.Send()) : Word;

    /// <summary>Has the library keep the value, and gives the key.</summary>
    public long Keep() => source is Parcel parcel ? parcel.Send() : (long)Library.Ask(Request.Keep, this);

    public void KeepAlive() => GC.KeepAlive(source);

    public T Take<[MustBeVariant] T>()
    {
        switch (Word.Code)
        {
            case Code.Null:
                return default(Variant).As<T>();
            case Code.Bool:
                return Variant.CreateFrom((bool)this).As<T>();
            case Code.Int:
                return Variant.CreateFrom((long)this).As<T>();
            case Code.Float:
                return Variant.CreateFrom((double)this).As<T>();
            // A RefCounted is kept under its id, which is negative.
            case var code when Parcel<T>.IsObject && (code == Code.Object || Word.Number < 0):
                object? found = GodotObject.InstanceFromId(unchecked((ulong)Word.Number));
                Drop();
                return (T)found!;
            default:
                return Parcel<T>.Receive(Word);
        }
    }

    /// <summary>Takes an Array over, and hands each element to <paramref name="take"/>.</summary>
    public List<T> TakeEach<T>(Func<Value, T> take)
    {
        List<T> taken = [];
        for (int index = 0, count = (int)this.Invoke("size"); index < count; index++)
        {
            taken.Add(take(this.Invoke("get", index)));
        }
        Drop();
        return taken;
    }

    public void Drop()
    {
        if (Word.Code is Code.Kept or Code.Signal)
        {
            Library.Ask(Request.Drop, this);
        }
    }
}
