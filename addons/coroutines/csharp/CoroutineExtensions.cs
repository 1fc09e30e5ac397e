#nullable enable
namespace GodotCoroutines;

using System;
using System.Collections;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Reflection;
using Godot;

/// <summary>Unity's methods, for any Godot object. These methods use <see cref="Runner.Global"/>.</summary>
public static class CoroutineExtensions
{
    /// <summary>Runs the body now, up to its first wait. The coroutine is held while a Node owner cannot process, and stops when the owner is freed.</summary>
    public static Coroutine StartCoroutine(this GodotObject owner, Routine body) => Runner.Global.Start(Given(owner), body);

    /// <inheritdoc cref="StartCoroutine(GodotObject, Routine)"/>
    public static Coroutine StartCoroutine(this GodotObject owner, IEnumerator body) => Runner.Global.Start(Given(owner), body);

    /// <inheritdoc cref="StartCoroutine(GodotObject, Routine)"/>
    public static Coroutine<T> StartCoroutine<T>(this GodotObject owner, Routine<T> body) => Runner.Global.Start(Given(owner), body);

    /// <summary>Starts the owner's method of this name.</summary>
    public static Coroutine StartCoroutine(this GodotObject owner, string methodName) => StartByName(owner, methodName, []);

    /// <summary>Starts the owner's method of this name with one argument. An array is one argument too.</summary>
    public static Coroutine StartCoroutine(this GodotObject owner, string methodName, object? value) => StartByName(owner, methodName, [value]);

    /// <summary>Starts the owner's method of this name with several arguments.</summary>
    public static Coroutine StartCoroutine(this GodotObject owner, string methodName, object? first, object? second, params object?[] more) =>
        StartByName(owner, methodName, [first, second, .. more ?? [null]]);

    /// <summary>Stops a coroutine, and runs its finally blocks. Null is ignored.</summary>
    public static void StopCoroutine(this GodotObject owner, Coroutine? coroutine) => coroutine?.Stop();

    /// <summary>Stops the owner's coroutine that was started with this very Routine or enumerator.</summary>
    public static void StopCoroutine(this GodotObject owner, Routine body) => Runner.StopStartedWith(body, Runner.Global.GetOwnedBy(Given(owner)));

    /// <inheritdoc cref="StopCoroutine(GodotObject, Routine)"/>
    public static void StopCoroutine(this GodotObject owner, IEnumerator body) => Runner.StopStartedWith(body, Runner.Global.GetOwnedBy(Given(owner)));

    /// <summary>Stops the owner's coroutines of this name, however they were started.</summary>
    public static void StopCoroutine(this GodotObject owner, string methodName) => Runner.Global.StopNamed(Given(owner), methodName);

    /// <summary>Stops the owner's coroutines on the global runner, in any language.</summary>
    public static void StopAllCoroutines(this GodotObject owner) => Runner.Global.StopOwnedBy(Given(owner));

    [UnconditionalSuppressMessage("Trimming", "IL2075", Justification = "Godot keeps the game's assembly whole.")]
    private static Coroutine StartByName(GodotObject owner, string methodName, object?[] args)
    {
        const BindingFlags Own = BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        for (Type? type = Given(owner).GetType(); type != null; type = type.BaseType)
        {
            if (type.GetMethods(Own).FirstOrDefault(Fits) is { } method)
            {
                object? body = method.Invoke(owner, BindingFlags.DoNotWrapExceptions, null, args, null);
                return body is Routine routine ? owner.StartCoroutine(routine) : owner.StartCoroutine((IEnumerator)body!);
            }
        }
        throw new ArgumentException(
            $"{owner.GetType()} has no method {methodName} that takes {args.Length} arguments, and returns IEnumerator or Routine", nameof(methodName));

        bool Fits(MethodInfo method) => method.Name == methodName && method.GetParameters().Length == args.Length
            && (method.ReturnType.IsAssignableTo(typeof(IEnumerator)) || method.ReturnType.IsAssignableTo(typeof(Routine)));
    }

    private static GodotObject Given(GodotObject owner) => owner ?? throw new ArgumentNullException(nameof(owner));
}
