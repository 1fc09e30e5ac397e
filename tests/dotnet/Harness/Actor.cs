using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests;

public partial class Actor : Node2D
{
    [Signal]
    public delegate void HitEventHandler(int damage);

    public int Calls { get; private set; }

    public Coroutine? Kept { get; set; }

    public Signal HitSignal => new(this, SignalName.Hit);

    public void Strike(int damage = 1) => EmitSignal(SignalName.Hit, damage);

    public int Plain() => ++Calls;

    public async void AsyncVoid(int times)
    {
        Calls += times;
        await ToSignal(GetTree(), SceneTree.SignalName.ProcessFrame);
    }

    public async Task AsyncTask() => await ToSignal(GetTree(), SceneTree.SignalName.ProcessFrame);

    /// <summary>How a script of C# offers a coroutine to GDScript.</summary>
    public GodotObject StartCounting() => this.StartCoroutine(Count()).Native;

    public async Routine<int> Count()
    {
        while (Calls < 3)
        {
            await Wait.NextFrame();
            Calls++;
        }
        return Calls;
    }
}
