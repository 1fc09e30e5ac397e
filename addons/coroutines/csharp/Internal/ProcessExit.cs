#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using Godot;

/// <summary>
/// Lets <c>Environment.Exit</c> and SIGTERM end a debug build. Both skip the engine's shutdown, and the engine then
/// prints errors about its static StringNames while it holds their lock. Any Logger needs that lock too, and would
/// wait for ever. The library has a Logger, so the errors are turned off.
/// </summary>
internal static class ProcessExit
{
    /// <summary>An exported game comes here before the engine can be called.</summary>
    [ModuleInitializer]
    [SuppressMessage("Usage", "CA2255", Justification = "The library hangs a game that never calls any of this code.")]
    internal static void Watch()
    {
        AppDomain.CurrentDomain.ProcessExit += Silence;
        if (AssemblyLoadContext.GetLoadContext(typeof(ProcessExit).Assembly) is { IsCollectible: true } context)
        {
            context.Unloading += _ => AppDomain.CurrentDomain.ProcessExit -= Silence;
        }
    }

    private static void Silence(object? sender, EventArgs args) => Engine.PrintErrorMessages = false;
}
