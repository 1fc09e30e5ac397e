#nullable enable
using System;
using System.Collections.Generic;
using Godot;

namespace GodotCoroutines.Internal;

/// <summary>One running coroutine: a stack of enumerators and Routines. It schedules nothing.</summary>
internal sealed class Fiber
{
    /// <summary>How often a stop is thrown at one method. A catch in a loop would take it for ever.</summary>
    private const int StopAttempts = 8;

    private static readonly HashSet<Type> Warned = new();

    /// <summary>The one whose code is running. Only its Routines' builders may rely on this.</summary>
    public static Fiber? Current;

    private readonly Body _body;
    private Frame? _top;
    private bool _isRunning;

    // What the top frame goes on with, or what it has just ended with.
    private object? _value;
    private Exception? _error;

    private Func<Variant, object?>? _read;
    private Variant _reply;
    private Bell? _bell;
    private Frame? _callersAtThrow;

    public Fiber(Body body, Peer peer)
    {
        (_body, Peer) = (body, peer);
        (peer.Body, body.Latest) = (body, peer);
        _top = body.Begin();
    }

    public Peer Peer { get; }

    /// <summary>Runs on to the next wait, and gives a <see cref="Reply"/>.</summary>
    public Variant Step(Variant value)
    {
        var outer = Current;
        Current = this;
        _isRunning = true;
        // The library has a copy of its own.
        _reply.Dispose();
        _reply = default;
        try
        {
            Receive(value);
            return _reply = Run();
        }
        finally
        {
            Current = outer;
            _isRunning = false;
        }
    }

    /// <summary>Unwinds what is left, the innermost call first.</summary>
    public void End()
    {
        var outer = Current;
        Current = this;
        _reply.Dispose();
        _bell?.Dispose();
        for (; _top != null; _top = _top.Caller)
        {
            _error = null;
            if (_top.Routine == null)
            {
                Dispose(_top);
            }
            else
            {
                Interrupt(_top);
            }
            if (_error is not (null or OperationCanceledException))
            {
                GD.PushError($"A cleanup of coroutine \"{_body.Name}\" failed: {_error}");
            }
        }
        Current = outer;
    }

    /// <summary>The calls that await, the innermost first.</summary>
    public Variant Stack()
    {
        using var calls = new Godot.Collections.Array();
        for (var frame = _top == null ? _callersAtThrow : _isRunning ? _top.Caller : _top; frame != null; frame = frame.Caller)
        {
            if (!frame.Method.IsOurs)
            {
                calls.Add(frame.Describe());
            }
        }
        return calls;
    }

    public void Await(Wait wait) => _top!.Awaited = wait;

    public void Return(object? value) => _value = value;

    public void Throw(Exception error) => _error = error;

    /// <summary>For an exception outside its steps.</summary>
    public void Fail(Exception error)
    {
        Peer.Thrown ??= error;
        _body.Runner.Native.Invoke("_foreign_fail", Peer.Native, Reply.Failed(error));
    }

    private void Receive(Variant value)
    {
        if (_read is { } read)
        {
            _read = null;
            try
            {
                _value = read(value);
            }
            catch (Exception error)
            {
                _error = error;
            }
        }
        else if (value.VariantType == Variant.Type.Float)
        {
            Resumption.Delta = value.AsDouble();
            _value = Resumption.OfDelta;
        }
    }

    private Variant Run()
    {
        while (true)
        {
            var frame = _top!;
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
            _top = frame.Caller;
            if (_error != handed)
            {
                _callersAtThrow = _top;
            }
            if (_top == null)
            {
                (Peer.Returned, Peer.Thrown) = (_value, Peer.Thrown ?? _error);
                return _error != null ? Reply.Failed(_error) : Reply.Returned(frame.Routine?.Export(_value) ?? default);
            }
            if (_error == null)
            {
                return Reply.GoOn;
            }
        }
    }

    /// <summary>False once the enumerator has ended. It cannot be thrown at, so an error ends it.</summary>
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

    private static Wait Interpret(object yielded, Frame frame) => yielded as Wait ?? Plans.WaitFor(yielded)
        ?? throw new InvalidOperationException($"{frame.Method.Name} yielded {Plans.Refusal(yielded)}");

    /// <summary>False once the Routine has ended. Its builder tells us how it has left off.</summary>
    private bool Resume(Frame frame)
    {
        (Resumption.Value, Resumption.Error) = (_value, _error);
        (_value, _error, frame.Awaited) = (null, null, null);
        frame.Machine!.MoveNext();
        (Resumption.Value, Resumption.Error) = (null, null);
        return frame.Awaited != null;
    }

    /// <summary>False if there is nothing to wait for, and the top frame can go on.</summary>
    private bool Suspend(Frame frame, out Variant reply)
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
                _top = nested.Enter();
                _top.Caller = frame;
                return false;
            case AwaiterPlan foreign:
                reply = (_bell ??= new()).RingAfter(foreign.Awaiter);
                return true;
            case var plan:
                (reply, _read, _) = plan.Open(new Scope(_body.Runner, this));
                if (reply.VariantType == Variant.Type.Signal)
                {
                    return true;
                }
                Receive(reply);
                return false;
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

    /// <summary>Throws the stop at a Routine's await, and at each further one that it comes to.</summary>
    private void Interrupt(Frame frame)
    {
        for (int attempt = 0; attempt < StopAttempts; attempt++)
        {
            if (frame.Awaited?.Plan is AwaiterPlan foreign && !AwaiterSwap.MakeThrow(frame.Code, foreign.Awaiter))
            {
                WarnOnce(frame, $"it awaits a {foreign.Awaiter.GetType()}, which cannot be interrupted. Await a Wait or a Task instead");
                return;
            }
            _error = new CoroutineStoppedException();
            if (!Resume(frame))
            {
                return;
            }
        }
        WarnOnce(frame, $"it keeps catching the {nameof(CoroutineStoppedException)}. Let that pass");
    }

    private static void WarnOnce(Frame frame, string cause)
    {
        if (Warned.Add(frame.Code.GetType()))
        {
            GD.PushWarning($"The finally blocks of {frame.Method.Name} did not run at its stop: {cause}.");
        }
    }
}
