using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Godot;
using GodotCoroutines;

namespace Tests.Cases;

/// <summary>Every member that the library registers has a typed counterpart. The build demands its XML docs.</summary>
public class ParityTests : Case
{
    private static readonly Dictionary<string, Type> Classes = new()
    {
        ["CoroutineChannel"] = typeof(CoroutineChannel<int>),
        ["CoroutineGuard"] = typeof(CoroutineGuard),
        ["CoroutineHandle"] = typeof(Coroutine),
        ["CoroutineLock"] = typeof(CoroutineLock),
        ["CoroutinePromise"] = typeof(CoroutinePromise<int>),
        ["CoroutineResult"] = typeof(CoroutineResult<int>),
        ["CoroutineRunner"] = typeof(Runner),
    };

    private static readonly Dictionary<string, Type> Enums = new()
    {
        ["Overflow"] = typeof(ChannelOverflow),
        ["ProcessCallback"] = typeof(ProcessCallback),
        ["State"] = typeof(CoroutineState),
        ["StopReason"] = typeof(StopReason),
    };

    /// <summary>The others only change their case.</summary>
    private static readonly Dictionary<string, string> Renamed = new()
    {
        ["get_count"] = "Count",
        ["get_current"] = "Current",
        ["get_global"] = "Global",
        ["size"] = "Count",
    };

    /// <summary>What only C# has: the way to the native object, its idioms, and the compiler's needs.</summary>
    private static readonly string[] OnlyInCSharp =
    [
        "Native",
        "CancellationToken",
        "Exception",
        "For",
        "Dispose",
        "Deconstruct",
        "Equals",
        "GetHashCode",
        "ToString",
        "GetAwaiter",
        "GetResult",
        "IsCompleted",
        "OnCompleted",
    ];

    public void TheTwoListsOfMembersAreTheSame()
    {
        foreach (var (native, type) in Classes)
        {
            var wanted = Registered(native).Select(it => Counterpart(type, it.Name, it.IsWait)).ToHashSet();
            Type[] types = type == typeof(Runner) ? [type, typeof(Wait)] : [type];
            var typed = types.SelectMany(Members).Where(it => !OnlyInCSharp.Contains(it.Name)).Select(it => (it.DeclaringType!, it.Name)).ToHashSet();
            Same($"C# lacks {string.Join(", ", wanted.Except(typed))}", "C# lacks ");
            Same($"{native} lacks {string.Join(", ", typed.Except(wanted))}", $"{native} lacks ");
        }
    }

    public void NoArgumentIsMissing()
    {
        foreach (var (native, type) in Classes)
        {
            foreach (var member in Registered(native).Where(it => it.Arguments.Length > 0))
            {
                var (owner, name) = Counterpart(type, member.Name, member.IsWait);
                var parameters = owner.GetMember(name).OfType<MethodInfo>().SelectMany(it => it.GetParameters()).Select(it => it.Name!.ToSnakeCase());
                // A Callable has a name that says what it is for.
                var missing = member.Arguments.Except(parameters).Where(it => it is not ("callable" or "object"));
                Same($"{member.Name} lacks {string.Join(", ", missing)}", $"{member.Name} lacks ");
            }
        }
    }

    public void ConstantsHaveTheirNumbers()
    {
        foreach (string native in Classes.Keys)
        {
            foreach (string name in ClassDB.ClassGetEnumList(native, true))
            {
                var registered = ClassDB.ClassGetEnumConstants(native, name, true)
                    .Select(it => $"{it.Split('_', 2)[1].ToLowerInvariant().ToPascalCase()}={ClassDB.ClassGetIntegerConstant(native, it)}");
                var typed = Enum.GetValues(Enums[name]).Cast<object>().Select(it => $"{it}={(int)it}");
                Same(string.Join(" ", typed), string.Join(" ", registered));
            }
        }
    }

    public void EachPropertyReadsAndWritesItsNamesake()
    {
        var coroutine = Runner.Create(Actor, RoutineTests.After(1, 1));
        var (door, channel) = (new CoroutineLock(), new CoroutineChannel<int>());
        foreach (var (typed, native) in new (object, GodotObject)[] { (Runner, Runner.Native), (new Coroutine(coroutine.Native), coroutine.Native), (door, door.Native), (channel, channel.Native) })
        {
            foreach (var property in typed.GetType().GetProperties().Where(it => it.CanWrite && it.PropertyType.IsValueType))
            {
                var type = property.PropertyType;
                object value = type.IsEnum ? Enum.ToObject(type, 2) : Convert.ChangeType(2, type, null);
                property.SetValue(typed, value);
                Same((property.Name, property.GetValue(typed), native.Get(property.Name.ToSnakeCase()).AsInt32()), (property.Name, value, type == typeof(bool) ? 1 : 2));
            }
        }
    }

    private static IEnumerable<MemberInfo> Members(Type type) =>
        type.GetMembers(BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly)
            .Where(it => it is not MethodBase { IsSpecialName: true });

    private static (Type Owner, string Name) Counterpart(Type type, string name, bool isWait) => type == typeof(Runner) && isWait
        ? (typeof(Wait), name.TrimPrefix("wait_").ToPascalCase())
        : (type, Renamed.GetValueOrDefault(name, name.ToPascalCase()));

    private static IEnumerable<(string Name, bool IsWait, string[] Arguments)> Registered(string native)
    {
        var properties = ClassDB.ClassGetPropertyList(native, true).Select(it => (string)it["name"]).ToList();
        var accessors = properties.SelectMany(it => new string[] { ClassDB.ClassGetPropertyGetter(native, it), ClassDB.ClassGetPropertySetter(native, it) }).ToList();
        foreach (string name in properties.Concat(ClassDB.ClassGetSignalList(native, true).Select(it => (string)it["name"])))
        {
            yield return (name, false, []);
        }
        foreach (var method in ClassDB.ClassGetMethodList(native, true))
        {
            string name = (string)method["name"];
            if (!name.StartsWith('_') && !accessors.Contains(name))
            {
                bool givesVariant = ((PropertyUsageFlags)(long)method["return"].AsGodotDictionary()["usage"]).HasFlag(PropertyUsageFlags.NilIsVariant);
                yield return (name, givesVariant, method["args"].AsGodotArray().Select(it => (string)it.AsGodotDictionary()["name"]).ToArray());
            }
        }
    }
}
