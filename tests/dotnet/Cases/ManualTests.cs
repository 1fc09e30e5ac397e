using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests.Cases;

/// <summary>Each example of docs/csharp.md, under the name of its heading. xtask writes their classes.</summary>
public class ManualTests : Case
{
    public async Task AFirstCoroutine()
    {
        var beacon = Add(new Beacon());
        Check(!beacon.Visible);
        await Frames(6);
        Check(beacon.Visible);
        await Frames(30);
        Same((beacon.Visible, Runner.Global.Count), (true, 0));
    }

    public async Task AsyncMethods()
    {
        var (example, yes, ignored) = (Add(new AsyncMethodsExample()), Add(new Button()), Add(new Button()));
        var (answered, unanswered) = (example.Ask(yes), example.Ask(ignored));
        await Frames(15);
        Near(example.Modulate.A, 0.5);
        await Frames(20);
        yes.EmitSignal(BaseButton.SignalName.Pressed);
        await Frames(300);
        Same((answered.Result, unanswered.Result, example.Modulate), ("yes", "silence", Colors.White));
    }

    public async Task StoppingAndCleanup()
    {
        var example = Add(new StoppingAndCleanupExample());
        example.Stun(0.1);
        example.Stun(1);
        await Frames(10);
        Same(example.Modulate, Colors.Yellow);
        example.StopAllCoroutines();
        Same(example.Modulate, Colors.White);
    }

    public async Task Waits()
    {
        var (example, cancel) = (Add(new WaitsExample()), Add(new Button()));
        var cancelled = example.Cast(cancel);
        cancel.EmitSignal(BaseButton.SignalName.Pressed);
        var finished = example.Cast(cancel);
        await Frames(60);
        Same((cancelled.Result, finished.Result, example.Position), ("fizzle", "fireball", new(0, -20)));
    }

    public async Task RunnersHandlesAndLocks()
    {
        var (example, first, second) = (Add(new RunnersHandlesAndLocksExample()), Add(new Node2D()), Add(new Node2D()));
        example.Send(first);
        example.Send(second);
        await Frames(29);
        Check(first.Position.X > 90 && second.Position.X == 0);
        await Frames(33);
        Same(second.Position.X, 100);
    }

    public async Task WithGdscriptAndRust()
    {
        var joining = new Coroutine(GDScript().Call("start_opening", Add(new WithGdscriptAndRustExample())).AsGodotObject());
        await Frames(30);
        Same((int)joining.Result, 100);
    }
}
