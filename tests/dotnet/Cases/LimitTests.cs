using System;
using System.Collections;
using System.Linq;
using System.Threading.Tasks;
using GodotCoroutines;

namespace Tests.Cases;

/// <summary>"Fixed limits" and "Cost" of docs/lifetime.md.</summary>
public class LimitTests : CaseOfBothKinds
{
    public void StartsNestOnlySoDeep()
    {
        ExpectError("more than 256 starts");
        int depth = 0;
        Start(Body);
        Same(depth, 256);

        IEnumerator Body()
        {
            depth++;
            Start(Body);
            yield break;
        }
    }

    public void GroupsNestOnlySoDeep()
    {
        ExpectError("more than 256 deep");
        var nested = Enumerable.Range(0, 257).Aggregate(Wait.Frames(1), (inner, _) => Wait.All([inner]));
        Failed(Start(Steps("a", nested)), "more than 256 deep");
    }

    public void AnEndlessSkipGivesUp()
    {
        ExpectError("skip");
        var coroutine = Start(() => Forever(() => null));
        coroutine.Skip();
        Same((coroutine.State, coroutine.IsSkipping), (CoroutineState.Running, false));
    }

    public void ALoopOnWaitsOrCallsThatEndAtOnceTakesAFrame()
    {
        ExpectError("a condition that stays true");
        ExpectError("nested calls in one step");
        var met = Wait.Until(() => true);
        Same(Start(() => Forever(() => met)).State, CoroutineState.Running);
        Same(Start(() => Forever(Array.Empty<object>().GetEnumerator)).State, CoroutineState.Running);
    }

    public async Task SignalsThatNestTooDeepAreQueued()
    {
        var chain = Enumerable.Range(0, 101).Select(_ => Add(new Actor())).ToList();
        for (int index = 0; index < 100; index++)
        {
            int own = index;
            Start(() => Relay(chain[own], chain[own + 1]));
        }
        chain[0].Strike();
        Same(Runner.Count, 100 - 64);
        await Frames(1);
        Same(Runner.Count, 0);

        static IEnumerator Relay(Actor from, Actor to)
        {
            yield return from.HitSignal;
            to.Strike();
        }
    }

    public void AChainOfEndingsOfAnyLengthIsCleanedUp()
    {
        var chain = Enumerable.Range(0, 2000).Select(_ => Start(Steps("a", Wait.Seconds(9)))).ToList();
        foreach (var (first, second) in chain.Zip(chain.Skip(1)))
        {
            first.Ended += _ => second.Stop();
        }
        chain[0].Stop();
        Same((Runner.Count, Trace.Count), (0, 2000));
    }

    public async Task ASleeperTakesNoSteps()
    {
        Coroutine[] both = [Start(Steps("a", Wait.Seconds(9))), Start(Steps("b", Actor.HitSignal))];
        await Frames(10);
        Check(both.All(it => it.GetInfo().Steps == 1));
        Near(both[1].GetInfo().WaitTime, 10 / 60.0);
    }

    private static IEnumerator Forever(Func<object?> wait)
    {
        while (true)
        {
            yield return wait();
        }
    }
}
