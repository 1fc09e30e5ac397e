using System.Threading.Tasks;
using GodotCoroutines;

namespace Tests.Cases;

/// <summary>Plays the scripts of the folder <c>Unity</c>.</summary>
public class UnityTests : Case
{
    public async Task APatrolWithNestedEnumerators()
    {
        var guard = Add(new Guard());
        guard.Start();
        await Frames(8);
        Same(guard.x, 3);
        await Frames(9);
        Same((guard.x, guard.laps), (0, 0));
        await Frames(1);
        guard.Alert();
        await Frames(5);
        Same((guard.x, guard.laps), (1, 1));
    }

    public async Task AFadeAndEachWayToStopIt()
    {
        var fader = Add(new Fader());
        fader.FadeByEnumerator();
        fader.FadeByName();
        fader.StopByEnumerator();
        await Frames(3);
        Same(fader.alpha, 0.5f);
        fader.StopByName();
        fader.FadeByName();
        fader.OnDisable();
        await Frames(3);
        Same(fader.alpha, 0.375f);
        fader.FadeByName();
        await Frames(6);
        Same((fader.alpha, Runner.Global.Count), (0, 0));
    }

    public async Task ACustomYieldInstructionWaitsEvenInASkip()
    {
        var tutorial = Add(new Tutorial());
        tutorial.Start();
        var teaching = Runner.Global.Find(tutorial, "Teach")!;
        teaching.Skip();
        await Frames(2);
        teaching.EndSkip();
        Same(tutorial.hint, "Click twice");
        tutorial.clicks = 2;
        await Frames(1);
        Same(tutorial.hint, "Once more");
        tutorial.clicks = 3;
        await Frames(2);
        Same(tutorial.hint, "Well done");
        await Eventually(() => tutorial.hint.Length == 0);
    }
}
