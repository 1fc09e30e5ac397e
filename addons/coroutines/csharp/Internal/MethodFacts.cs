#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Godot;

/// <summary>What reflection tells of an enumerator, a state machine or a closure.</summary>
[UnconditionalSuppressMessage("Trimming", "IL2026", Justification = "Godot keeps the game's assembly whole.")]
[UnconditionalSuppressMessage("Trimming", "IL2070", Justification = "Godot keeps the game's assembly whole.")]
internal sealed class MethodFacts
{
    private const BindingFlags Members = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    private static readonly Dictionary<Type, MethodFacts> Known = new();

    /// <summary>This field leads to the method's object, or to the next closure on the way there.</summary>
    private readonly FieldInfo? _outer;

    private MethodFacts(Type type)
    {
        (Name, Class, Script) = (PlainName(type.Name), ClassOf(type).FullName ?? "", ScriptOf(type));
        IsGenerated = type.Name.StartsWith('<');
        Fields = IsGenerated ? type.GetFields(Members) : [];
        _outer = Fields.FirstOrDefault(it => it.Name == "<>4__this")
            ?? Fields.FirstOrDefault(it => it.Name.StartsWith("CS$<>8__locals", StringComparison.Ordinal));
        // The compiler adds one handler to each async method. Ahead-of-time code cannot be looked into.
        HandlesExceptions = !RuntimeFeature.IsDynamicCodeSupported || !type.IsAssignableTo(typeof(IAsyncStateMachine))
            || type.GetMethod(nameof(IAsyncStateMachine.MoveNext), Members)?.GetMethodBody()?.ExceptionHandlingClauses.Count != 1;
    }

    public string Name { get; }

    public string Class { get; }

    public string? Script { get; }

    /// <summary>Whether the compiler has written the type.</summary>
    public bool IsGenerated { get; }

    /// <summary>The fields of a type that the compiler has written.</summary>
    public FieldInfo[] Fields { get; }

    /// <summary>Whether the method may have a catch, a finally or a using. Otherwise nothing could tell that a stop is thrown at it.</summary>
    public bool HandlesExceptions { get; }

    /// <summary>Whether the method only adapts a Task or the like, and so has no place in a stack.</summary>
    public bool IsOurs => Class == typeof(Plans).FullName;

    public static MethodFacts Of(Type type) => Known.TryGetValue(type, out var facts) ? facts : Known[type] = new(type);

    /// <summary>The compiler writes <c>&lt;Patrol&gt;d__3</c>, and <c>&lt;&lt;Outer&gt;g__Local|0_0&gt;d</c> for a local function.</summary>
    public static string PlainName(string name)
    {
        int local = name.LastIndexOf(">g__", StringComparison.Ordinal);
        string rest = local < 0 ? name.TrimStart('<') : name[(local + 4)..];
        return rest.Split('>', '|', '`')[0];
    }

    /// <summary>Gives the object whose method the code is, unless the code keeps that object alive, as it does a RefCounted.</summary>
    public GodotObject? SelfOf(object code) => _outer?.GetValue(code) switch
    {
        null or RefCounted => null,
        GodotObject self => self,
        var closure => Of(closure.GetType()).SelfOf(closure),
    };

    /// <summary>Gives the number of the await at which a state machine is suspended.</summary>
    public object? StateOf(object machine) => Fields.FirstOrDefault(it => it.Name == "<>1__state")?.GetValue(machine);

    private static Type ClassOf(Type type) => type.Name.StartsWith('<') && type.DeclaringType is { } outer ? ClassOf(outer) : type;

    private static string? ScriptOf(Type? type) =>
        type == null ? null : type.GetCustomAttribute<ScriptPathAttribute>(false)?.Path ?? ScriptOf(type.DeclaringType);
}
