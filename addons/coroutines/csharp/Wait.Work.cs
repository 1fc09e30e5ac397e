#nullable enable
namespace GodotCoroutines;

using System;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using Godot;
using GodotCoroutines.Internal;

public partial class Wait
{
    /// <summary>
    /// Loads a resource on other threads, and gives it, or null with an error. <paramref name="onProgress"/> is told each
    /// higher number from 0 to 1. A resource of another type throws at the await.
    /// </summary>
    public static Wait<T?> Resource<T>(
        string path, Action<double>? onProgress = null, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
        where T : Godot.Resource
    {
        return new(new NativePlan(Open), file, line);

        Opened Open(Scope scope)
        {
            var load = scope.Runner.Invoke("wait_resource", path, onProgress == null ? default : Callable.From(onProgress));
            return new(load, static value => (T?)value.Take<GodotObject>());
        }
    }

    /// <summary>
    /// Does the work on the WorkerThreadPool, and gives its result or throws its exception on the main thread. A stop
    /// lets the work finish, and freeing the coroutine's Node waits for the work.
    /// </summary>
    public static Wait<T> Thread<T>(
        Func<T> work, bool highPriority = false, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        ArgumentNullException.ThrowIfNull(work);
        return new(new NativePlan(scope => new Job<T>(work).Open(scope, highPriority)), file, line);
    }

    /// <inheritdoc cref="Thread{T}"/>
    public static Wait Thread(
        System.Action work, bool highPriority = false, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        ArgumentNullException.ThrowIfNull(work);
        return Thread(Run, highPriority, file, line);

        object? Run()
        {
            work();
            return null;
        }
    }

    private sealed class Job<T>(Func<T> work)
    {
        private T? _result;
        private ExceptionDispatchInfo? _thrown;

        public Opened Open(Scope scope, bool highPriority)
        {
            System.Action run = Run;
            if (scope.GetOwner().Take<GodotObject>() is Node owner)
            {
                // A delegate's Callable belongs to the target of its last part, whose free then waits for the work.
                run += owner.Claim;
            }
            return new(scope.Runner.Invoke("wait_thread", Callable.From(run), highPriority), Read);
        }

        private void Run()
        {
            try
            {
                _result = work();
            }
            catch (Exception error)
            {
                _thrown = ExceptionDispatchInfo.Capture(error);
            }
        }

        private object? Read(Value nothing)
        {
            _thrown?.Throw();
            return _result;
        }
    }
}

file static class JobOwner
{
    public static void Claim(this Node _)
    {
    }
}
