#nullable enable
namespace GodotCoroutines.Internal;

using System;
using System.Runtime.InteropServices;
using System.Text;
using Godot;

/// <summary>
/// The two C functions through which C# and the library call each other on the main thread. The other side is
/// <c>raw/foreign.rs</c>. A call through the engine would cost ten times as much.
/// </summary>
internal static class Interop
{
    // The library copies the words and reads the text before it runs anything, so nested calls can share these buffers.
    private static readonly Word[] Words = GC.AllocateArray<Word>(6, pinned: true);
    private static readonly EntryFunction Entry = Bridge.Enter;
    private static byte[] _text = [];

    private static IntPtr _entryAddress = Marshal.GetFunctionPointerForDelegate(Entry), _libraryAddress;
    private static LibraryFunction? _library;
    private static bool _canMove = true;

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate Word EntryFunction(long order, Word value);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate Word LibraryFunction(IntPtr entry, long request, IntPtr words, nint count, IntPtr text, nint length);

    public static Word Pass(Request request, string text, ReadOnlySpan<Word> words)
    {
        if (_canMove)
        {
            FindLibrary();
        }
        if (_text.Length <= 3 * text.Length)
        {
            _text = GC.AllocateArray<byte>(3 * text.Length + 256, pinned: true);
        }
        int length = text.Length == 0 ? 0 : Encoding.UTF8.GetBytes(text, _text);
        words.CopyTo(Words);
        return _library!(
            _entryAddress, (long)request, Marshal.UnsafeAddrOfPinnedArrayElement(Words, 0), words.Length, Marshal.UnsafeAddrOfPinnedArrayElement(_text, 0), length);
    }

    /// <summary>Has the library forget this assembly, and all that the library keeps for it.</summary>
    public static void Close()
    {
        _entryAddress = 0;
        Pass(Request.Clear, "", []);
    }

    private static void FindLibrary()
    {
        // Only the editor reloads a library.
        _canMove = Engine.IsEditorHint() || _library == null;
        var address = unchecked((nint)(long)Library.CallStatic("_csharp_address", [], mayBeMissing: true));
        if (address == 0)
        {
            _canMove = true;
            throw new InvalidOperationException("the addon's C# files are not of its library's version");
        }
        if (address != _libraryAddress)
        {
            (_library, _libraryAddress) = (Marshal.GetDelegateForFunctionPointer<LibraryFunction>(address), address);
        }
    }
}
