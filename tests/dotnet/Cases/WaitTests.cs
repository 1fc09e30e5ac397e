using System.Collections;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;
using static Tests.Cases.RoutineTests;

namespace Tests.Cases;

/// <summary>Each wait gives its value with its type.</summary>
public class WaitTests : Case
{
    public async Task ConditionsAndActions()
    {
        Runner.Start(Actor, Body());
        await Frames(9);
        Input.ActionPress("ui_accept");
        await Frames(2);
        Input.ActionRelease("ui_accept");
        Traced("True@0 False@6 True@8 True");

        async Routine Body()
        {
            Stamp(await Wait.Until(() => true));
            Stamp(await Wait.While(() => true, 0.1));
            Stamp(await Wait.Until(() => Now == 8));
            Note(await Wait.Action("ui_accept"));
        }
    }

    public async Task Signals()
    {
        var heard = Runner.Listen(Actor, Actor.SignalName.Hit);
        Runner.Start(Actor, Body());
        for (int damage = 1; damage <= 4; damage++)
        {
            Actor.Strike(damage);
        }
        await Frames(6);
        Traced("1 2 4 True 1");
        Same(heard.Count, 3);

        async Routine Body()
        {
            Note(await Wait.For(Actor, Actor.SignalName.Hit));
            Note((await Wait.Signal(Actor, Actor.SignalName.Hit)).Value);
            Note((await Wait.Signal(Actor, Actor.SignalName.Hit, filter: args => (int)args[0] > 3)).Value);
            Note((await Wait.Signal(Actor, Actor.SignalName.Hit, 0.1)).TimedOut);
            Note((await heard.Receive()).Value);
        }
    }

    public async Task Groups()
    {
        var observed = Runner.Start(Actor, After(4, new List<int> { 9 }));
        Runner.Start(Actor, Body());
        await Frames(12);
        Traced("1:b@1 True,9,3,True@4 True,c@5 True,@11");

        async Routine Body()
        {
            var any = await Wait.Any(After(2, "a"), After(1, "b"), observed);
            Stamp($"{any.Index}:{any.Value}");
            var all = await Wait.All([observed, Wait.For(Task.FromResult(3)), Wait.Any(Wait.Frames(1), Actor.HitSignal)]);
            Stamp($"{all.Ok},{((List<int>)all.Value[0]!)[0]},{all.Value[1]},{((CoroutineResult<object?>)all.Value[2]!).Ok}");
            var inTime = await Wait.Timeout(After(1, "c"), 1);
            Stamp($"{inTime.Ok},{inTime.Value}");
            var late = await Wait.Timeout(After(99, "d"), 0.1);
            Stamp($"{late.TimedOut},{late.Value}");
        }
    }

    public async Task Motion()
    {
        var (player, library) = (Add(new AnimationPlayer()), new AnimationLibrary());
        library.AddAnimation("wave", new() { Length = 0.1f });
        player.AddAnimationLibrary("", library);
        var camera = Add(new Camera2D());
        var shake = Runner.Shake(camera, 0.1, 8);
        Runner.Start(Actor, Body());
        await Frames(2);
        Check(Runner.GetShakeOffset(camera) != Vector2.Zero);
        await Frames(28);
        Traced("True True True False");
        Same((Actor.Position, Actor.Rotation, Runner.GetShakeOffset(camera)), (new(6, 0), 1, Vector2.Zero));
        Completed(shake);

        async Routine Body()
        {
            Note(await Wait.MoveTo(Actor, new Vector2(6, 0), 0.1, Tween.TransitionType.Quad));
            var tween = Actor.CreateTween();
            tween.TweenProperty(Actor, "rotation", 1, 0.1);
            Note(await Wait.Tween(tween));
            player.Play("wave");
            Note(await Wait.Animation(player, "wave"));
            Note(await Wait.Audio(Add(new AudioStreamPlayer())));
        }
    }

    public async Task LoadsThreadsAndCheckpoints()
    {
        double progress = 0;
        var coroutine = Runner.Start(Actor, Body());
        await Eventually(() => coroutine.IsDone);
        Traced("True 1 True");
        Runner.MaxStepsPerFrame = 3;
        var patient = Runner.Start(Actor, Patient());
        Check(!patient.IsDone);
        await Frames(5);
        Completed(patient);

        async Routine Body()
        {
            Note((await Wait.Resource<PackedScene>("res://Harness/main.tscn", part => progress = part))!.CanInstantiate());
            Note(progress);
            Note(await Wait.Thread(() => OS.GetThreadCallerId() != OS.GetMainThreadId(), highPriority: true));
        }

        static IEnumerator Patient()
        {
            for (int round = 0; round < 6; round++)
            {
                yield return Wait.Checkpoint();
            }
        }
    }

    public async Task FreeingTheOwnerWaitsForItsThread()
    {
        using ManualResetEventSlim began = new(), stopped = new();
        bool finished = false;
        Runner.Start(Actor, Body());
        await Eventually(() => began.IsSet);
        Actor.Free();
        Check(finished);

        async Routine Body()
        {
            Runner.OnExit(stopped.Set);
            await Wait.Thread(() =>
            {
                began.Set();
                stopped.Wait();
                Thread.Sleep(20);
                finished = true;
            });
        }
    }

    public async Task AKeptWaitServesManyAtOnce()
    {
        var wait = Wait.Any(Wait.Frames(2), Wait.Until(() => false));
        Runner.Start(Actor, Twice());
        await Frames(1);
        Runner.Start(Actor, Twice());
        await Frames(4);
        Traced("0@2 0@3 0@4 0@5");

        async Routine Twice()
        {
            Stamp((await wait).Index);
            Stamp((await wait).Index);
        }
    }

    public async Task ALockServesInOrderAndComesBackAtAStop()
    {
        var door = new CoroutineLock();
        var holder = Runner.Start(Actor, Hold("a", 99));
        Runner.Start(Actor, Hold("b", 1));
        Runner.Start(Actor, Running());
        await Frames(1);
        holder.Stop();
        await Frames(3);
        Traced("a@0 b@1 ran@3");
        Check(door.TryAcquire() != null && door.Permits == 1);

        async Routine Hold(string label, int frames)
        {
            using var guard = await door.Acquire();
            Stamp(label);
            await Wait.Frames(frames);
        }

        async Routine Running() => Stamp(await door.Run(After(1, "ran")));
    }

    public async Task TheGuardThatAnItemReturnsPassesToTheRacer()
    {
        var door = new CoroutineLock();
        var racer = Runner.Start(Actor, Race());
        await Frames(2);
        Same(door.TryAcquire(), null);
        racer.Stop();
        Check(door.TryAcquire() != null);

        async Routine Race()
        {
            var entered = await Wait.Timeout(Enter(), 1);
            await Wait.Seconds(9);
            entered.Value.Release();
        }

        async Routine<CoroutineGuard> Enter() => await door.Acquire();
    }

    public void AWaitThatLosesATieDidNotHappen()
    {
        var (door, full, empty) = (new CoroutineLock(), new CoroutineChannel<int>(), new CoroutineChannel<int>());
        full.TrySend(1);
        full.TrySend(2);
        Runner.Start(Actor, Race());
        Same((full.Count, empty.Count), (1, 0));
        Check(door.TryAcquire() != null);
        Traced("1");

        async Routine Race() =>
            Note(((CoroutineResult<int>)(await Wait.Any([full.Receive(), full.Receive(), empty.Send(3), door.Acquire()])).Value!).Value);
    }

    public async Task ChannelsAndPromisesTakeValuesFromThreads()
    {
        var channel = new CoroutineChannel<string> { Capacity = 2, Overflow = ChannelOverflow.DropOldest };
        CoroutinePromise<Vector2> kept = new(), broken = new();
        Task.Run(() =>
        {
            System.Array.ForEach(["a", "b", "c"], it => channel.TrySend(it));
            channel.Close();
            kept.Resolve(Vector2.Right);
            broken.Reject("no");
        }).Wait();
        Runner.Start(Actor, Body());
        await Frames(1);
        Traced("b c False 1 no");
        Check(channel.Dropped == 1 && kept.IsSettled && !kept.Resolve(default));

        async Routine Body()
        {
            while (await channel.Receive() is { Ok: true } next)
            {
                Note(next.Value);
            }
            Note($"{await channel.Send("d")} {(await kept.Wait()).Value.X} {(await broken.Wait()).Error}");
        }
    }
}
