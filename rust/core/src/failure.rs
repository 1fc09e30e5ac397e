//! Turns a panic into a message.

use std::any::Any;
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};

thread_local! {
    static LOCATION: ManuallyDrop<RefCell<String>> =
        const { ManuallyDrop::new(RefCell::new(String::new())) };
}

/// Chains a panic hook that lets failure messages name the file and line of the panic.
pub fn record_panic_locations() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if let Some(at) = info.location() {
            LOCATION.with(|last| last.replace(format!(" ({}:{})", at.file(), at.line())));
        }
        previous(info);
    }));
}

#[cold]
pub(crate) fn describe(payload: Box<dyn Any + Send>) -> String {
    let text = payload
        .downcast_ref::<&str>()
        .copied()
        .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
        .unwrap_or("(no message)");
    let message = format!("panic: {text}{}", LOCATION.with(|last| last.take()));
    // The payload is the user's too, and its destructor may panic with another such payload.
    if let Err(next) = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        std::mem::forget(next);
    }
    message
}

/// Runs user code; a panic comes back as its message.
#[inline]
pub fn catch_panic<R>(code: impl FnOnce() -> R) -> Result<R, String> {
    panic::catch_unwind(AssertUnwindSafe(code)).map_err(describe)
}
