#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Godot;

/// <summary>The library loads this script by its path, before the start of a Callable of C#.</summary>
[Tool]
internal sealed partial class CoroutineInspector : RefCounted
{
    /// <summary>Gives the method's name if the method returns before its work is done, and else an empty string.</summary>
    public static string AsyncName(Callable callable) =>
        MethodsOf(callable).FirstOrDefault(IsAsync) is { } method ? MethodFacts.PlainName(method.Name) : "";

    private static bool IsAsync(MethodInfo method) =>
        method.IsDefined(typeof(AsyncStateMachineAttribute)) || method.ReturnType.IsAssignableTo(typeof(Task));

    [UnconditionalSuppressMessage("Trimming", "IL2075", Justification = "Godot keeps the game's assembly whole.")]
    private static IEnumerable<MethodInfo> MethodsOf(Callable callable)
    {
        if (callable.Delegate is { } function)
        {
            return function.GetInvocationList().Select(part => part.Method);
        }
        const BindingFlags Own = BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Static
            | BindingFlags.Public | BindingFlags.NonPublic;
        using var method = callable.Method;
        for (Type? type = callable.Target?.GetType(); type != null; type = type.BaseType)
        {
            if (type.GetMember(method, MemberTypes.Method, Own) is { Length: > 0 } found)
            {
                return found.Cast<MethodInfo>();
            }
        }
        return [];
    }
}
