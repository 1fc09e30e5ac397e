#nullable enable
namespace GodotCoroutines;

using System.Runtime.CompilerServices;
using Godot;
using GodotCoroutines.Internal;

public partial class Wait
{
    /// <summary>
    /// Gives true when the tween has finished, and false if it was killed. The tween is paused, scaled and skipped with the
    /// coroutine, and killed by a stop.
    /// </summary>
    public static Wait<bool> Tween(Godot.Tween tween, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(null, "wait_tween", Plans.Boxed<bool>, tween), file, line);

    /// <summary>
    /// Gives true when an AnimationPlayer, an AnimationTree or an animated sprite has finished this animation, and
    /// false if it was stopped or replaced. This wait plays nothing.
    /// </summary>
    public static Wait<bool> Animation(Node player, StringName name, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(null, "wait_animation", Plans.Boxed<bool>, player, name), file, line);

    /// <summary>Gives true when an audio player's sound has played to its end, and false if it is silent or was stopped.</summary>
    public static Wait<bool> Audio(Node player, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(null, "wait_audio", Plans.Boxed<bool>, player), file, line);

    /// <summary>
    /// Moves a Node2D or a Control to a Vector2, or a Node3D to a Vector3. Gives true when the node is exactly on target, and
    /// false if it was freed.
    /// </summary>
    public static Wait<bool> MoveTo(
        Node node, Variant target, double duration,
        Godot.Tween.TransitionType transition = Godot.Tween.TransitionType.Linear, Godot.Tween.EaseType ease = Godot.Tween.EaseType.InOut,
        [CallerFilePath] string file = "", [CallerLineNumber] int line = 0) =>
        new(Plans.Method(null, "move_to", Plans.Boxed<bool>, node, Value.Of(target), duration, (int)transition, (int)ease), file, line);
}
