//! The two C functions through which C# and the library call each other, and a Callable that stands
//! for a body of C#, so that whatever takes a function takes a body too.
//!
//! `Interop.cs` is the other side. A call through the engine would cost ten times as much.

use std::cell::Cell;
use std::ffi::c_void;
use std::panic::catch_unwind;
use std::{ptr, slice};

use godot::prelude::*;
use godot::sys;

use super::callable::make;
use super::{api, to_const};

/// All that passes between C# and the library has this form.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Word {
    pub code: i64,
    pub number: i64,
}

type Entry = unsafe extern "C" fn(order: i64, value: Word) -> Word;

thread_local! {
    /// C# passes its entry with each request, and passes null before its assembly is unloaded.
    static ENTRY: Cell<Option<Entry>> = const { Cell::new(None) };
}

/// Answers the requests of C#.
pub trait Server {
    /// The text is read before any request is served, since a nested request overwrites it.
    type Text;

    fn read(request: i64, text: &str) -> Self::Text;

    fn serve(request: i64, words: &[Word], text: Self::Text) -> Word;
}

/// Gives the address of the function that C# calls with its requests.
pub fn address_for_csharp<S: Server>() -> i64 {
    /// # Safety
    /// The pointers lead to that many words and bytes. The entry can be called on this thread until
    /// the next request.
    unsafe extern "C" fn pass<S: Server>(
        entry: Option<Entry>,
        request: i64,
        words: *const Word,
        count: usize,
        text: *const u8,
        length: usize,
    ) -> Word {
        ENTRY.set(entry);
        let served = catch_unwind(|| {
            let mut copy = [Word::default(); 6];
            // SAFETY: as the caller promises. Neither slice is used once C# can run again.
            let text = unsafe {
                copy[..count].copy_from_slice(slice::from_raw_parts(words, count));
                str::from_utf8(slice::from_raw_parts(text, length))
            };
            S::serve(
                request,
                &copy[..count],
                S::read(request, text.unwrap_or("")),
            )
        });
        served.unwrap_or_default()
    }
    pass::<S> as *const () as usize as i64
}

/// Gives an order to C#. Gives `None` while C# has no assembly that has made a request.
#[inline]
pub fn order_csharp(order: i64, value: Word) -> Option<Word> {
    // SAFETY: the latest request has promised that. The entry lets no exception out.
    ENTRY.get().map(|entry| unsafe { entry(order, value) })
}

/// The engine tells these Callables from all others by the address of this byte.
static TOKEN: u8 = 0;

fn token() -> *mut c_void {
    (&raw const TOKEN).cast_mut().cast()
}

/// An enumerator or an async method, which only its own language can step.
pub struct ForeignBody {
    /// C# knows the body by this number.
    pub id: i64,
    pub name: StringName,
}

unsafe extern "C" fn refuse(
    _data: *mut c_void,
    _args: *const sys::GDExtensionConstVariantPtr,
    _count: i64,
    _result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: the engine passes an error to fill.
    unsafe { (*error).error = sys::GDEXTENSION_CALL_ERROR_INVALID_METHOD }
}

unsafe extern "C" fn dropped(data: *mut c_void) {
    // SAFETY: the engine calls this once, with the box that `into_callable` has passed.
    drop(unsafe { Box::from_raw(data.cast::<ForeignBody>()) });
}

impl ForeignBody {
    /// The Callable can be started, but not called.
    pub fn into_callable(self, owner: Option<InstanceId>) -> Callable {
        let data = Box::into_raw(Box::new(self)).cast();
        // SAFETY: the Callable owns the box.
        unsafe { make(data, token(), owner, Some(refuse), Some(dropped)) }
    }

    pub(super) fn of(callable: &Callable) -> Option<&Self> {
        // SAFETY: the engine gives null unless the Callable has our token. Then the data is a body,
        // which lives as long as the Callable and is never written.
        unsafe {
            let data = (api().callable_custom_get_userdata)(to_const(callable), token());
            ptr::NonNull::new(data.cast::<Self>()).map(|body| body.as_ref())
        }
    }
}
