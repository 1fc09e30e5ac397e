#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Collections.Generic;
using Godot;

/// <summary>One running coroutine: a stack of enumerators and Routines. A fiber schedules nothing.</summary>
internal sealed class Fiber
{
    private static readonly HashSet<MethodFacts> Warned = new();

    /// <summary>The fiber whose code is running. Only the builders of its Routines may rely on this.</summary>
    public static Fiber? Current;

    private readonly Body _body;
    private Frame? _top;
    private bool _isInStep;

    // The top frame goes on with this value or error, or has just ended with it.
    private object? _value;
    private Exception? _error;

    /// <summary>The value is here already, so whatever the next step brings is not for the top frame.</summary>
    private bool _hasValue;
    private Func<Value, object?>? _read;
    private AwaiterWatch? _awaiterWatch;
    private Frame? _callersAtThrow;

    public Fiber(Body body, Peer peer)
    {
        (_body, Peer) = (body, peer);
        Push(body.Begin(peer));
        peer.IsRunning = true;
    }

    public Peer Peer { get; }

    /// <summary>The predicate that the fiber is waiting for.</summary>
    public Condition? Predicate { get; private set; }

    private Scope Scope => _body.Scope with { Fiber = this };

    /// <summary>Runs on to the next wait, and gives that wait or the end.</summary>
    public Word Step(in Value value)
    {
        var outer = Current;
        Current = this;
        _isInStep = true;
        try
        {
            Receive(value);
            return Run();
        }
        finally
        {
            Current = outer;
            _isInStep = false;
        }
    }

    /// <summary>Unwinds what is left, the innermost call first.</summary>
    public void End(CoroutineState state)
    {
        var outer = Current;
        Current = this;
        _awaiterWatch?.Close();
        while (_top is { } frame)
        {
            _error = null;
            if (frame.Routine == null)
            {
                Dispose(frame);
            }
            else if (frame.Awaited != null && frame.Method.HandlesExceptions)
            {
                Interrupt(frame);
            }
            // As in GDScript, it is no fault if a cleanup finds its own object freed.
            if (_error is not (null or OperationCanceledException) && !(_error is ObjectDisposedException && frame.IsOrphaned))
            {
                GD.PushError($"A cleanup of coroutine \"{_body.Name}\" failed: {_error}");
            }
            Pop();
        }
        Current = outer;
        Peer.End(state);
    }

    /// <summary>Describes the calls that await, the innermost first.</summary>
    public string[] Stack()
    {
        List<string> calls = [];
        for (var frame = _top == null ? _callersAtThrow : _isInStep ? _top.Caller : _top; frame != null; frame = frame.Caller)
        {
            if (!frame.Method.IsOurs)
            {
                calls.AddRange(frame.Describe());
            }
        }
        return [.. calls];
    }

    public void Await(Wait wait) => _top!.Awaited = wait;

    public void Return(object? value) => _value = value;

    public void Throw(Exception error) => _error = error;

    /// <summary>Fails the coroutine for an exception outside its steps.</summary>
    public void Fail(Exception error)
    {
        Peer.Thrown ??= error;
        Library.Ask(Request.Fail, Peer.Value, Reply.Describe(error));
    }

    private static Wait? Interpret(object yielded, Frame frame) => yielded as Wait ?? yielded switch
    {
        // As in Unity, these take a frame.
        int or float or double or long or uint or ulong or short or ushort or byte or sbyte or decimal => null,
        Coroutine { Peer.IsRunning: false, IsDone: true } => null,
        _ => Plans.WaitFor(yielded) ?? throw new InvalidOperationException($"{frame.Method.Name} yielded {Plans.Refusal(yielded)}"),
    };

    private static void WarnOnce(Frame frame, string cause)
    {
        if (Warned.Add(frame.Method))
        {
            GD.PushWarning($"The finally blocks of {frame.Method.Name} did not run at its stop: {cause}.");
        }
    }

    private void Push(Frame frame)
    {
        (frame.Caller, frame.Self) = (_top, frame.Method.SelfOf(frame.Code));
        if (frame.Self is { } self && self != _body.Scope.Watched && self != _top?.Self && !frame.IsOrphaned)
        {
            frame.Watch = Library.Ask(Request.Watch, Peer.Value, self);
        }
        _top = frame;
    }

    private void Pop()
    {
        _top!.Watch.Drop();
        _top = _top.Caller;
    }

    private void Receive(in Value value)
    {
        if (_hasValue)
        {
            _hasValue = false;
        }
        else if (_read is { } read)
        {
            (_read, Predicate) = (null, null);
            try
            {
                _value = read(value);
            }
            catch (Exception error)
            {
                _error = error;
            }
        }
        else
        {
            Resumption.Delta = (double)value;
            _value = Resumption.OfDelta;
        }
    }

    private Word Run()
    {
        while (true)
        {
            var frame = _top!;
            if (frame.IsOrphaned)
            {
                // An async Task ends with its object, and so it is no surprise that its callees do.
                if (_body.Scope.IsOutside && frame.Self == _body.Scope.Watched)
                {
                    Peer.Invoke("stop");
                }
                return new(Code.Lost);
            }
            var handed = _error;
            if (frame.Routine == null ? Advance(frame) : Resume(frame))
            {
                try
                {
                    if (Suspend(frame, out var reply))
                    {
                        return reply;
                    }
                }
                catch (Exception error)
                {
                    _error = error;
                }
                continue;
            }
            Pop();
            if (_error != handed)
            {
                _callersAtThrow = _top;
            }
            if (_top == null)
            {
                (Peer.Returned, Peer.Thrown) = (_value, Peer.Thrown ?? _error);
                return _error != null ? Reply.Failed(Reply.Describe(_error)) : new(Code.Returned, frame.Routine?.Export(_value) ?? 0);
            }
            if (_error == null)
            {
                _hasValue = true;
                return new(Code.GoOn);
            }
        }
    }

    /// <summary>Gives false once the enumerator has ended. Nothing can be thrown at an enumerator, so an error ends it.</summary>
    private bool Advance(Frame frame)
    {
        _value = null;
        try
        {
            var enumerator = frame.Enumerator!;
            if (_error == null && enumerator.MoveNext())
            {
                frame.Awaited = enumerator.Current is { } yielded ? Interpret(yielded, frame) : null;
                return true;
            }
        }
        catch (Exception error)
        {
            _error = error;
        }
        Dispose(frame);
        return false;
    }

    /// <summary>Gives false once the Routine has ended. The Routine's builder tells this fiber how the method has left off.</summary>
    private bool Resume(Frame frame)
    {
        (Resumption.Value, Resumption.Error) = (_value, _error);
        (_value, _error, frame.Awaited) = (null, null, null);
        frame.Machine!.MoveNext();
        (Resumption.Value, Resumption.Error) = (null, null);
        return frame.Awaited != null;
    }

    /// <summary>Gives false if there is nothing to wait for, and the top frame can go on.</summary>
    private bool Suspend(Frame frame, out Word reply)
    {
        reply = default;
        switch (frame.Awaited?.Plan)
        {
            case null:
                return true;
            case TimedPlan { IsValid: true } timed:
                reply = timed.Request;
                return true;
            case NestedPlan nested:
                Push(nested.Enter());
                return false;
            case ConditionPlan { IsValid: true } condition:
                (reply, Predicate, _read) = (condition.Request, condition.Begin(Scope), Plans.Boxed<bool>);
                return true;
            case AwaiterPlan foreign:
                reply = (_awaiterWatch ??= new(Peer)).Begin(foreign.Awaiter);
                return true;
            case var plan:
                var opened = plan.Open(Scope);
                _read = opened.Read;
                if (opened.Item.IsSignal)
                {
                    reply = opened.Item.Word;
                    return true;
                }
                Receive(opened.Item);
                // A loop on the join of a method that ends at once needs the same guard as a loop on its call.
                _hasValue = plan is JoinPlan;
                reply = new(Code.GoOn);
                return _hasValue;
        }
    }

    private void Dispose(Frame frame)
    {
        try
        {
            (frame.Code as IDisposable)?.Dispose();
        }
        catch (Exception error)
        {
            _error = error;
        }
    }

    /// <summary>
    /// Throws the stop at a Routine's await, and at each further await that the Routine comes to. If the Routine comes
    /// to the same await twice, a catch in a loop has taken the stop, and would take it for ever.
    /// </summary>
    private void Interrupt(Frame frame)
    {
        List<object?> visited = [];
        while (frame.Method.StateOf(frame.Code) is var state && !visited.Contains(state))
        {
            visited.Add(state);
            if (frame.Awaited?.Plan is AwaiterPlan foreign)
            {
                if (!AwaiterSwap.MakeThrow(frame, foreign.Awaiter))
                {
                    WarnOnce(frame, $"it awaits a {foreign.Awaiter.GetType()}, which cannot be interrupted. Await a Wait or a Task instead");
                    return;
                }
                AwaiterSwap.LeaveIterator(frame, foreign.Awaiter, _awaiterWatch);
            }
            _error = new CoroutineStoppedException();
            if (!Resume(frame))
            {
                return;
            }
        }
        WarnOnce(frame, $"it keeps catching the {nameof(CoroutineStoppedException)}. Let that pass");
    }
}
