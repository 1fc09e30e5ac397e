#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using Godot;

namespace GodotCoroutines.Internal;

/// <summary>One call on a fiber's stack: an enumerator, or the state machine of a Routine.</summary>
internal sealed class Frame(object code, Routine? routine = null)
{
    private static readonly Dictionary<Type, MethodFacts> Methods = new();

    public readonly object Code = code;
    public readonly Routine? Routine = routine;

    // The code is one of these two. A cast in each step would be slow.
    public readonly IEnumerator? Enumerator = code as IEnumerator;
    public readonly IAsyncStateMachine? Machine = code as IAsyncStateMachine;
    public Frame? Caller;

    /// <summary>What it is suspended on, unless that is a yielded null.</summary>
    public Wait? Awaited;

    public MethodFacts Method
    {
        get
        {
            var type = Code.GetType();
            if (!Methods.TryGetValue(type, out var facts))
            {
                Methods[type] = facts = new(
                    PlainName(type.Name),
                    ClassOf(type).FullName ?? "",
                    ScriptOf(type),
                    type.Name.StartsWith('<'));
            }
            return facts;
        }
    }

    /// <summary>The compiler writes <c>&lt;Patrol&gt;d__3</c>, and <c>&lt;&lt;Outer&gt;g__Local|0_0&gt;d</c> for a local function.</summary>
    public static string PlainName(string name)
    {
        int local = name.LastIndexOf(">g__", StringComparison.Ordinal);
        string rest = local < 0 ? name.TrimStart('<') : name[(local + 4)..];
        return rest.Split('>', '|', '`')[0];
    }

    /// <summary>Its source, function and line. Only a Wait knows its line; otherwise that is 0.</summary>
    public Godot.Collections.Array Describe() => Awaited is { Line: > 0 } wait
        ? [ProjectSettings.LocalizePath(wait.File), Method.Name, wait.Line]
        : [Method.Script ?? Method.Class, Method.Name, 0];

    private static Type ClassOf(Type type) => type.Name.StartsWith('<') && type.DeclaringType is { } outer ? ClassOf(outer) : type;

    private static string? ScriptOf(Type? type) =>
        type == null ? null : type.GetCustomAttribute<ScriptPathAttribute>(false)?.Path ?? ScriptOf(type.DeclaringType);
}

internal sealed record MethodFacts(string Name, string Class, string? Script, bool IsGenerated)
{
    /// <summary>Whether it only adapts a Task or the like, and so has no place in a stack.</summary>
    public bool IsOurs => Class == typeof(Plans).FullName;
}
