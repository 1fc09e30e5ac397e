using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Godot;
using GodotCoroutines;

namespace Tests;

/// <summary>
/// The base of every test class. Each test has a fresh instance, runner and actor. It starts late in a frame, and
/// <see cref="Frames"/> resumes it there, so a wait of that many frames has just ended.
/// </summary>
public abstract class Case
{
    private Main _main = null!;
    private ulong _firstFrame;

    public Node Root { get; } = new();

    public Runner Runner { get; } = new();

    public Actor Actor { get; } = new() { Name = "Actor" };

    public List<string> Trace { get; } = [];

    public List<string> Failures { get; } = [];

    public int Checks { get; private set; }

    public bool LastsUntilQuit { get; protected set; }

    protected bool AsRoutines { get; private set; }

    protected SceneTree Tree => _main.GetTree();

    protected int Now => (int)(Engine.GetProcessFrames() - _firstFrame);

    /// <summary>The test must log exactly one error or warning with this text.</summary>
    public static void ExpectError(string text) => GD.Print($"@test expect {text}");

    public static int Line([CallerLineNumber] int line = 0) => line;

    public static void Collect()
    {
        for (int round = 0; round < 4; round++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    public void Begin(Main main, bool asRoutines)
    {
        (_main, _firstFrame, AsRoutines) = (main, Engine.GetProcessFrames(), asRoutines);
        Tree.Root.AddChild(Root);
        Add(Runner.Native);
        Add(Actor);
    }

    public void Check(bool holds, [CallerArgumentExpression(nameof(holds))] string what = "", [CallerLineNumber] int line = 0)
    {
        Checks++;
        if (!holds)
        {
            Failures.Add($"line {line}: {what}");
        }
    }

    public void Same<T>(T actual, T expected, [CallerLineNumber] int line = 0) =>
        Check(EqualityComparer<T>.Default.Equals(actual, expected), $"expected {expected}, got {actual}", line);

    protected T Add<T>(T node)
        where T : Node
    {
        Root.AddChild(node);
        return node;
    }

    /// <summary>A node of <c>scripts/other_language.gd</c>, which has this test's runner.</summary>
    protected Node GDScript()
    {
        var node = Add(GD.Load<GDScript>("res://scripts/other_language.gd").New().As<Node>());
        node.Set("runner", Runner.Native);
        return node;
    }

    protected async Task Frames(int count)
    {
        for (int frame = 0; frame < count; frame++)
        {
            await _main.Tick;
        }
    }

    /// <summary>For work on other threads or on the wall clock. Frames take no time here, hence the sleep.</summary>
    protected async Task Eventually(Func<bool> condition, [CallerLineNumber] int line = 0)
    {
        for (int frame = 0; frame < 20_000 && !condition(); frame++)
        {
            OS.DelayMsec(1);
            await _main.Tick;
        }
        Check(condition(), "it never came about", line);
    }

    protected void Note(object? entry) => Trace.Add($"{entry}");

    /// <summary>Notes the entry with the present frame.</summary>
    protected void Stamp(object? entry) => Note($"{entry}@{Now}");

    protected void Traced(string expected, [CallerLineNumber] int line = 0) => Same(string.Join(" ", Trace), expected, line);

    protected void Near(double actual, double expected, [CallerLineNumber] int line = 0) =>
        Check(Math.Abs(actual - expected) < 1e-4, $"expected {expected}, got {actual}", line);

    protected void Contains(string text, string part, [CallerLineNumber] int line = 0) =>
        Check(text.Contains(part), $"expected \"{part}\" in \"{text}\"", line);

    protected void Completed(Coroutine coroutine, [CallerLineNumber] int line = 0) => Same(coroutine.State, CoroutineState.Completed, line);

    protected void Stopped(Coroutine coroutine, StopReason reason = StopReason.Requested, [CallerLineNumber] int line = 0) =>
        Same((coroutine.State, coroutine.StopReason), (CoroutineState.Stopped, reason), line);

    protected void Failed(Coroutine coroutine, string part, [CallerLineNumber] int line = 0)
    {
        Same(coroutine.State, CoroutineState.Failed, line);
        Contains(coroutine.Error, part, line);
    }

    protected void Throws<T>(Action action, string part, [CallerLineNumber] int line = 0)
        where T : Exception
    {
        try
        {
            action();
            Check(false, "nothing was thrown", line);
        }
        catch (T error)
        {
            Contains(error.Message, part, line);
        }
    }
}

/// <summary>Its tests run twice: with their enumerators as they are, and with each one played by a Routine.</summary>
public abstract class CaseOfBothKinds : Case
{
    protected Coroutine Start(Func<IEnumerator> body) => Start(Actor, body);

    protected Coroutine Start(GodotObject? owner, Func<IEnumerator> body) =>
        AsRoutines ? Runner.Start(owner, Play(body)) : Runner.Start(owner, body());

    protected Coroutine Create(Func<IEnumerator> body) => AsRoutines ? Runner.Create(Actor, Play(body)) : Runner.Create(Actor, body());

    protected Coroutine Replace(Func<IEnumerator> body) =>
        AsRoutines ? Runner.Replace(Actor, "job", Play(body)) : Runner.Replace(Actor, "job", body());

    protected Coroutine Enqueue(Func<IEnumerator> body) =>
        AsRoutines ? Runner.Enqueue(Actor, "job", Play(body)) : Runner.Enqueue(Actor, "job", body());

    protected Coroutine StartIfIdle(Func<IEnumerator> body) =>
        AsRoutines ? Runner.StartIfIdle(Actor, "job", Play(body)) : Runner.StartIfIdle(Actor, "job", body());

    protected Coroutine StartChild(Func<IEnumerator> body) => AsRoutines ? Runner.StartChild(Play(body)) : Runner.StartChild(body());

    protected object Item(Func<IEnumerator> body) => AsRoutines ? Play(body) : body();

    /// <summary>Stamps the label after each wait, and notes its cleanup as <c>~label</c>.</summary>
    protected Func<IEnumerator> Steps(string label, params object?[] waits)
    {
        return Run;

        IEnumerator Run()
        {
            try
            {
                foreach (object? wait in waits)
                {
                    yield return wait;
                    Stamp(label);
                }
            }
            finally
            {
                Note($"~{label}");
            }
        }
    }

    protected Func<IEnumerator> EachFrame(string label) => Steps(label, Enumerable.Repeat<object?>(null, 1000).ToArray());

    private static async Routine Play(Func<IEnumerator> make)
    {
        var steps = make();
        using var disposable = steps as IDisposable;
        while (steps.MoveNext())
        {
            await (steps.Current switch
            {
                null => Wait.NextFrame(),
                IEnumerator nested => Play(() => nested),
                Signal signal => Wait.For(signal.Owner, signal.Name),
                Coroutine other => other.Join(),
                var wait => (Wait)wait,
            });
        }
    }
}
