using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests.Bench;

public class BenchTests : Case
{
    private const int Crowd = 1000, FramesPerTurn = 30, Rounds = 10;

    private long _steps;
    private bool _goesOn;

    /// <summary>
    /// The sides take turns, and each counts with its fastest frame, since other programs only ever add time. Each
    /// coroutine has a node of its own: many ToSignals of one node have one hash, which would slow that side down.
    /// </summary>
    public async Task AFrameStepTakesAtMostHalfTheTimeOfToSignal()
    {
        Check(typeof(Wait).Assembly.GetCustomAttribute<DebuggableAttribute>()?.IsJITOptimizerDisabled != true, "the build is not optimised");
        var tree = Tree;
        var nodes = Enumerable.Range(0, Crowd).Select(_ => Add(new Node())).ToList();
        Action<Node>[] starts = [node => _ = Plain(node, tree), node => Runner.Start(node, Yielding()), node => Runner.Start(node, Awaiting())];
        List<double>[] samples = [[], [], []];
        for (int round = 0; round < Rounds; round++)
        {
            for (int side = 0; side < starts.Length; side++)
            {
                _goesOn = true;
                nodes.ForEach(starts[side]);
                await Sample(samples[side]);
            }
        }
        var (plain, yielding, awaiting) = (samples[0].Min(), samples[1].Min(), samples[2].Min());
        GD.Print(FormattableString.Invariant(
            $"@figure ToSignal {plain:F2} µs, an enumerator {yielding:F2} µs ({yielding / plain:F2}), a Routine {awaiting:F2} µs ({awaiting / plain:F2})"));
        Check(yielding <= plain / 2 && awaiting <= plain / 2);
    }

    /// <summary>The microseconds of whole frames, for each step.</summary>
    private async Task Sample(List<double> samples)
    {
        await Frames(2);
        _steps = 0;
        for (int frame = 0; frame < FramesPerTurn; frame++)
        {
            long began = Stopwatch.GetTimestamp();
            await Frames(1);
            samples.Add(Stopwatch.GetElapsedTime(began).TotalMicroseconds / Crowd);
        }
        Same(_steps, Crowd * FramesPerTurn);
        _goesOn = false;
        await Frames(2);
    }

    private async Task Plain(Node node, SceneTree tree)
    {
        for (; _goesOn; _steps++)
        {
            await node.ToSignal(tree, SceneTree.SignalName.ProcessFrame);
        }
    }

    private IEnumerator Yielding()
    {
        for (; _goesOn; _steps++)
        {
            yield return null;
        }
    }

    private async Routine Awaiting()
    {
        for (; _goesOn; _steps++)
        {
            await Wait.NextFrame();
        }
    }
}
