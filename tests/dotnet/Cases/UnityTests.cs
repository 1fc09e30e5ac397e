using System;
using System.Collections;
using System.Collections.Generic;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;
using GodotCoroutines.Unity;

namespace Tests.Cases;

/// <summary>Plays the scripts of the folder <c>Unity</c>, and Unity's habits.</summary>
public partial class UnityTests : Case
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

    public async Task ALoopOnAStartThatEndsAtOnceTakesAFrameEachRound()
    {
        Actor.StartCoroutine(Think());
        await Frames(3);
        Traced("0@1 1@2 2@3");

        IEnumerator Think()
        {
            for (int round = 0; round < 3; round++)
            {
                yield return Actor.StartCoroutine(Array.Empty<object>().GetEnumerator());
                Stamp(round);
            }
        }
    }

    public async Task AYieldedNumberWaitsAFrame()
    {
        Actor.StartCoroutine(Body());
        await Frames(4);
        Traced("0@1 1@2 2@3 60@4");

        IEnumerator Body()
        {
            foreach (object number in new object[] { 0, 1f, 2.0, 60L })
            {
                yield return number;
                Stamp(number);
            }
        }
    }

    public async Task WaitsAndCoroutinesAreYieldInstructions()
    {
        Actor.StartCoroutine(Body());
        await Frames(9);
        Traced("a@6 b@7 c@9");

        IEnumerator<YieldInstruction> Body()
        {
            yield return new WaitForSeconds(0.1f);
            Stamp("a");
            yield return new YieldInstruction();
            Stamp("b");
            yield return Actor.StartCoroutine(RoutineTests.After(2, 0));
            Stamp("c");
        }
    }

    public void AStartByNameTakesAnArrayAsOneArgument()
    {
        var speaker = Add(new Speaker(Note));
        string[] lines = ["Halt", "there"];
        object[] mixed = [1, "two"];
        speaker.StartCoroutine("Say", lines);
        speaker.StartCoroutine("Say", mixed);
        speaker.StartCoroutine("Say", null);
        speaker.StartCoroutine("Say", 3, "four");
        Traced("Halt,there 1,two nothing 3+four");
    }

    public async Task AStepComesBeforeProcess()
    {
        var speaker = Add(new Speaker(Stamp));
        speaker.StartCoroutine(Body());
        await Frames(1);
        Traced("step@1 process@1");

        IEnumerator Body()
        {
            yield return null;
            Stamp("step");
        }
    }

    private sealed partial class Speaker(Action<object?> note) : Node
    {
        public override void _Process(double delta) => note("process");

        private IEnumerator Say(object[]? lines)
        {
            note(string.Join(",", lines ?? ["nothing"]));
            yield break;
        }

        private IEnumerator Say(int first, string second)
        {
            note($"{first}+{second}");
            yield break;
        }
    }
}
