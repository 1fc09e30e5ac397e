using System;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Threading;
using Godot;

namespace Tests.Exit
{
    /// <summary>Each test plays a second game, which never calls the addon.</summary>
    public class ExitTests : Case
    {
        public void EnvironmentExitEndsTheGame() => Same(Play("exit"), 7);

        public void SigtermEndsTheGame() => Check(OperatingSystem.IsWindows() || Play("sigterm") != null, "the game hangs");

        /// <summary>Gives the exit code, or null if the game hangs.</summary>
        private static int? Play(string way)
        {
            string[] args = ["--headless", "--path", ProjectSettings.GlobalizePath("res://"), "--", "--group=Exiting", $"--filter=by_{way}"];
            using var game = Process.Start(new ProcessStartInfo(OS.GetExecutablePath(), args) { RedirectStandardOutput = true, RedirectStandardError = true })!;
            game.BeginErrorReadLine();
            var output = game.StandardOutput.ReadToEndAsync();
            bool hasEnded = game.WaitForExit(TimeSpan.FromMinutes(2));
            game.Kill();
            return hasEnded && output.Result.Contains("@test begin") ? game.ExitCode : null;
        }
    }
}

namespace Tests.Exiting
{
    public class ExitingTests : Case
    {
        private const int Sigterm = 15;

        public void ByExit() => System.Environment.Exit(7);

        public void BySigterm()
        {
            Same(Raise(Sigterm), 0);
            Thread.Sleep(Timeout.Infinite);
        }

        [DllImport("libc", EntryPoint = "raise")]
        private static extern int Raise(int signal);
    }
}
