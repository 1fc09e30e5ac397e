#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Collections.Generic;
using System.Linq;
using Godot;

/// <summary>The items of one <c>Wait.Any</c>, <c>Wait.All</c> or <c>Wait.Timeout</c> that has begun.</summary>
internal sealed class Group
{
    private readonly Opened[] _items;
    private Exception? _thrown;

    private Group(Opened[] items) => _items = items;

    public static Plan Any(IEnumerable<object> items) =>
        Of("wait_any", items, "Wait.Any", static (group, result) => group.ReadOne<object?>(result, hasIndex: true));

    public static Plan All(IEnumerable<object> items) => Of("wait_all", items, "Wait.All", static (group, result) => group.ReadAll(result));

    public static Plan Timeout<T>(object item, double seconds, bool realTime)
    {
        var plan = Plans.OfItem(item, "Wait.Timeout");
        return new NativePlan(scope =>
        {
            var opened = plan.OpenItem(scope);
            var wait = scope.Runner.Invoke("wait_timeout", opened.Item, seconds, realTime);
            return new(wait, result => new Group([opened]).ReadOne<T>(result, hasIndex: false));
        });
    }

    /// <summary>Opens the plans, and gives an Array of their items.</summary>
    public static Value Open(Scope scope, Plan[] plans, out Opened[] opened)
    {
        opened = new Opened[plans.Length];
        var array = Library.Ask(Request.NewArray);
        try
        {
            for (int index = 0; index < plans.Length; index++)
            {
                opened[index] = plans[index].OpenItem(scope);
                array.Invoke("append", opened[index].Item);
            }
        }
        catch
        {
            array.Drop();
            throw;
        }
        return array;
    }

    private static NativePlan Of(string method, IEnumerable<object> items, string call, Func<Group, Value, object> read)
    {
        ArgumentNullException.ThrowIfNull(items);
        var plans = items.Select(item => Plans.OfItem(item, call)).ToArray();
        return new(scope =>
        {
            var wait = scope.Runner.Invoke(method, Open(scope, plans, out var opened));
            var group = new Group(opened);
            return new(wait, result => read(group, result));
        });
    }

    private CoroutineResult<T> ReadOne<T>(Value ended, bool hasIndex)
    {
        var result = Plans.Result(ended, (index, value) => Resumption.Cast<T>(Read(Math.Max(index, 0), value)), hasIndex);
        return result.TimedOut ? result : WithFailure(result, _items.AsSpan(Math.Max(result.Index, 0), 1));
    }

    private CoroutineResult<object?[]> ReadAll(Value ended)
    {
        int next = 0;
        return WithFailure(Plans.Result(ended, (_, array) => array.TakeEach(value => Read(next++, value)).ToArray(), always: true), _items);
    }

    private object? Read(int index, Value value)
    {
        try
        {
            return _items[index].Read(value);
        }
        catch (Exception error)
        {
            // The failure of a child is logged too, so that a result which nobody looks at hides nothing.
            GD.PushError($"An item of a wait failed: {error}");
            _thrown ??= error;
            return null;
        }
    }

    /// <summary>Adds the first failure among these items to the result.</summary>
    private CoroutineResult<T> WithFailure<T>(CoroutineResult<T> result, ReadOnlySpan<Opened> items)
    {
        foreach (var item in items)
        {
            // The library takes lock.run for ok, however the body has ended.
            if (item.Peer is { } peer && (peer.Thrown != null || !result.Ok) && peer.State == CoroutineState.Failed)
            {
                return result with { Ok = false, Error = peer.Thrown?.Message ?? peer.Invoke("get_error").Take<string>(), Exception = peer.Thrown };
            }
        }
        return _thrown == null ? result : result with { Ok = false, Error = _thrown.Message, Exception = _thrown };
    }
}
