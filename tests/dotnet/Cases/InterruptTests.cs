using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Channels;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;
using GodotCoroutines.Internal;

namespace Tests.Cases;

/// <summary>How a stop gets through an async method.</summary>
public class InterruptTests : Case
{
    public void AnAwaiterOfAnyResultThrowsTheStop()
    {
        Interrupt<int>();
        Interrupt<string>();
        Interrupt<byte>();
        Interrupt<Transform3D>();
        Interrupt<(long, string, object)>();
        Same((Trace.Count, Trace.TrueForAll(it => it == nameof(CoroutineStoppedException))), (30, true));

        void Interrupt<T>()
        {
            var never = new TaskCompletionSource<T>().Task;
            Func<Routine>[] awaits =
            [
                async Routine () => { try { await never; } catch (Exception error) { Saw(error); } },
                async Routine () => { try { await never.ConfigureAwait(false); } catch (Exception error) { Saw(error); } },
                async Routine () => { try { await ((Task)never).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing); } catch (Exception error) { Saw(error); } },
                async Routine () => { try { await new ValueTask<T>(never); } catch (Exception error) { Saw(error); } },
                async Routine () => { try { await new ValueTask<T>(never).ConfigureAwait(false); } catch (Exception error) { Saw(error); } },
                async Routine () => { try { await Channel.CreateUnbounded<T>().Reader.ReadAsync(); } catch (Exception error) { Saw(error); } },
            ];
            Array.ForEach(awaits, make => Runner.Start(Actor, make()).Stop());
        }
    }

    /// <summary>Ahead-of-time code, as on iOS, could not make a type for the result.</summary>
    public void TheThrowerOfAValueTaskIsNotGeneric() => Same(AwaiterSwap.SourceFor([typeof(int)])?.GetType().IsGenericType, false);

    public void AStopInAwaitForeachIsQuiet()
    {
        Runner.Start(Actor, Reading(Channel.CreateUnbounded<int>().Reader.ReadAllAsync())).Stop();
        Traced(nameof(CoroutineStoppedException));
    }

    public async Task AnIteratorIsDisposedOnceItHasComeToItsNextItem()
    {
        var gate = new TaskCompletionSource();
        Runner.Start(Actor, Reading(Items("plain", gate.Task))).Stop();
        Runner.Start(Actor, Nested()).Stop();
        Traced("CoroutineStoppedException ~outer CoroutineStoppedException");
        Trace.Clear();
        gate.SetResult();
        await Eventually(() => Trace.Count == 2);
        Trace.Sort(StringComparer.Ordinal);
        Traced("~configured ~plain");

        async Routine Nested()
        {
            try
            {
                await foreach (int outer in Items("outer", Task.CompletedTask))
                {
                    await foreach (int inner in Items("configured", gate.Task).WithCancellation(CancellationToken.None))
                    {
                        Note("too far");
                    }
                }
            }
            catch (Exception error)
            {
                Saw(error);
            }
        }
    }

    public async Task AnIteratorThatHasItsItemIsDisposedAtTheStop()
    {
        var gate = new TaskCompletionSource();
        var coroutine = Runner.Start(Actor, Reading(Items("ready", gate.Task)));
        coroutine.Pause();
        gate.SetResult();
        await Frames(3);
        coroutine.Stop();
        Traced("~ready CoroutineStoppedException");
    }

    public void ARetryLoopThatWaitsInItsCatchIsLeftAtOnce()
    {
        Runner.Start(Actor, Retrying()).Stop();
        Traced("sent ~");

        async Routine Retrying()
        {
            try
            {
                while (true)
                {
                    try
                    {
                        Note("sent");
                        await Wait.Seconds(5);
                    }
                    catch (Exception)
                    {
                        await Wait.Seconds(1);
                    }
                }
            }
            finally
            {
                Note("~");
            }
        }
    }

    private void Saw(Exception error) => Note(error.GetType().Name);

    private async IAsyncEnumerable<int> Items(string label, Task gate)
    {
        try
        {
            await gate;
            yield return 1;
        }
        finally
        {
            Note($"~{label}");
        }
    }

    private async Routine Reading(IAsyncEnumerable<int> items)
    {
        try
        {
            await foreach (int item in items)
            {
                Note("too far");
            }
        }
        catch (Exception error)
        {
            Saw(error);
            throw;
        }
    }
}
