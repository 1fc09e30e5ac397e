#nullable enable
namespace GodotCoroutines.Internal;

using System.Runtime.Loader;
using Godot;

/// <summary>Hears that the editor is about to unload this assembly, while the game's objects can still be used.</summary>
[Tool]
internal sealed partial class CoroutineRebuildWatch : RefCounted, ISerializationListener
{
    private static readonly bool CanUnload =
        AssemblyLoadContext.GetLoadContext(typeof(CoroutineRebuildWatch).Assembly)?.IsCollectible == true;

    private static CoroutineRebuildWatch? _instance;

    public static void Ensure()
    {
        if (CanUnload && !Bridge.IsClosed)
        {
            _instance ??= new();
        }
    }

    public void OnBeforeSerialize() => Bridge.Close();

    public void OnAfterDeserialize()
    {
    }
}
