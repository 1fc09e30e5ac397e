#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Runtime.CompilerServices;
using Godot;

/// <summary>A signal that a Wait keeps. Like a Signal of GDScript, this does not keep the emitter alive.</summary>
internal readonly struct SignalSource
{
    // Most names are constants, so each is converted only once.
    private static readonly ConditionalWeakTable<StringName, string> Names = new();

    private readonly long _emitter;
    private readonly string _name;

    public SignalSource(GodotObject source, StringName signal)
    {
        ArgumentNullException.ThrowIfNull(source);
        ArgumentNullException.ThrowIfNull(signal);
        (_emitter, _name) = (Value.IdOf(source), Names.GetValue(signal, static name => name.ToString()));
    }

    /// <summary>Gives the key of a new Signal, which is null if the emitter has been freed.</summary>
    public Value Send() => Library.Ask(Request.NewSignal, _emitter, text: _name);
}
