//! Connections of ours, which also tell when their signal can no longer come.
//!
//! The engine holds the only copy of a connection's Callable. The engine drops that copy when the
//! emitter is freed, when the connection's target is freed, and when a target function state is
//! cancelled, so no scan is needed to notice any of these. Events of other threads come by mail.

use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::prelude::*;
use godot::sys;

use super::callable::{Behaviour, NO_TOKEN, call, make};
use super::{Counted, Emission, MainOnly, ONE_SHOT, Portable, copy, on_main_thread, post};

pub enum Event {
    Fired(Emission),
    /// This event comes from inside the engine's destructors, so its handler must run no user code.
    /// Only emissions from other threads may still follow, on a lasting connection.
    Lost,
}

/// Gets the events of a connection, on the main thread.
pub trait Hear {
    fn hear(self: Rc<Self>, event: Event);
}

impl<F: Fn(Event)> Hear for F {
    fn hear(self: Rc<Self>, event: Event) {
        self(event);
    }
}

/// How many emissions a connection is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hears {
    Once,
    Lasting,
    /// The signal is never emitted, and only the end of the target cuts the connection.
    Never,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Open,
    /// A connection for one emission has had that emission.
    Fired,
    Lost,
}

struct Inner {
    status: Cell<Status>,
    handler: RefCell<Option<Rc<dyn Hear>>>,
    /// A counted target is kept here for as long as an emission has a copy of the Callable.
    target: OnceCell<Counted>,
}

/// What a connection shares with its Callable.
struct Shared {
    inner: MainOnly<Inner>,
    hears: Hears,
    /// Another thread has made the one call. The main thread may still drop the last copy of the
    /// Callable, and the news of that drop must not overtake the call.
    has_mailed: AtomicBool,
}

impl Shared {
    /// `outcome` is what the event makes of a connection for one emission.
    #[inline]
    fn tell(&self, outcome: Status, event: impl FnOnce() -> Event) {
        let (inner, lasts) = (self.inner.get(), self.hears == Hears::Lasting);
        if inner.status.get() == Status::Open && (!lasts || outcome == Status::Lost) {
            inner.status.set(outcome);
        }
        let handler = if lasts {
            inner.handler.borrow().clone()
        } else {
            inner.handler.take()
        };
        if let Some(handler) = handler {
            handler.hear(event());
        }
    }
}

impl Behaviour for Shared {
    unsafe fn call(data: *mut c_void, args: &[&Variant]) -> Option<Variant> {
        // SAFETY: `connect` made the data from such an Arc, which the Callable still holds.
        let shared = unsafe {
            Arc::increment_strong_count(data.cast::<Self>());
            Arc::from_raw(data.cast::<Self>())
        };
        let copies = args.iter().map(|value| copy(value));
        if on_main_thread() {
            shared.tell(Status::Fired, || Event::Fired(Emission::new(copies)));
        } else {
            let args: Vec<_> = copies.map(Portable::new).collect();
            let is_last = shared.hears != Hears::Lasting;
            shared.has_mailed.store(is_last, Ordering::Release);
            let emission = || Emission::new(args.into_iter().map(Portable::into_inner));
            post(move || shared.tell(Status::Fired, || Event::Fired(emission())));
        }
        None
    }
}

unsafe extern "C" fn dropped(data: *mut c_void) {
    // SAFETY: the engine calls this once, with the reference that `connect` gave the Callable.
    let shared = unsafe { Arc::from_raw(data.cast::<Shared>()) };
    let at_once = on_main_thread() && !shared.has_mailed.load(Ordering::Acquire);
    let tell = move || shared.tell(Status::Lost, || Event::Lost);
    if at_once {
        _ = catch_unwind(AssertUnwindSafe(tell));
    } else {
        post(tell);
    }
}

/// A Signal that is copied without a call into the engine.
#[derive(Clone)]
pub struct SharedSignal(pub Rc<NamedSignal>);

/// The text of this type is the signal in words.
pub struct NamedSignal(pub Signal);

impl From<Signal> for SharedSignal {
    #[inline]
    fn from(signal: Signal) -> Self {
        Self(Rc::new(NamedSignal(signal)))
    }
}

impl std::ops::Deref for SharedSignal {
    type Target = Signal;

    #[inline]
    fn deref(&self) -> &Signal {
        &self.0.0
    }
}

/// Dropping a connection disconnects it, and its handler hears no more.
pub struct Connection {
    shared: Arc<Shared>,
    signal: SharedSignal,
    /// The engine disconnects the Callable along with this object.
    target: Option<InstanceId>,
    is_detached: bool,
}

impl Connection {
    /// If the engine refuses the connection, the handler hears within this call that it is lost.
    /// Without a handler, only [`Self::status`] tells what has happened.
    #[inline]
    pub fn new(
        signal: impl Into<SharedSignal>,
        target: Option<InstanceId>,
        hears: Hears,
        handler: Option<Rc<dyn Hear>>,
    ) -> Self {
        let (status, handler) = (Cell::new(Status::Open), RefCell::new(handler));
        let connection = Self {
            shared: Arc::new(Shared {
                inner: MainOnly::new(Inner {
                    status,
                    handler,
                    target: OnceCell::new(),
                }),
                hears,
                has_mailed: AtomicBool::new(false),
            }),
            signal: signal.into(),
            target,
            is_detached: false,
        };
        std::mem::forget(connection.shared.clone());
        // SAFETY: the reference that was just forgotten is the Callable's.
        let callable = unsafe { connection.callable(Some(dropped)) };
        let flags = if hears == Hears::Lasting { 0 } else { ONE_SHOT };
        super::connect(&connection.signal, &callable, flags);
        connection
    }

    /// Runs `then` at the signal's next emission.
    pub fn at_next(signal: Signal, then: impl FnOnce() + 'static) -> Self {
        let then = Cell::new(Some(then));
        let handler = move |event| {
            if let (Event::Fired(_), Some(then)) = (event, then.take()) {
                then();
            }
        };
        Self::new(signal, None, Hears::Once, Some(Rc::new(handler)))
    }

    /// Leaves the connection in place, for an emission that the engine is just about to make.
    pub fn detach(mut self) {
        self.is_detached = true;
    }

    pub fn signal(&self) -> &SharedSignal {
        &self.signal
    }

    #[inline]
    pub fn status(&self) -> Status {
        self.shared.inner.get().status.get()
    }

    /// This is false from the moment that an emission begins, before the handler has heard of it.
    #[inline]
    pub fn is_listening(&self) -> bool {
        // SAFETY: the engine only compares the Callable.
        let twin = || unsafe { self.callable(None) };
        self.status() == Status::Open && self.signal.is_connected(&twin())
    }

    /// The engine compares these Callables by the address of their function. That address is the
    /// same for all, because this method is never inlined.
    ///
    /// # Safety
    /// The Callable has to own a reference and release it in `free`, or else never be called or copied.
    #[inline(never)]
    unsafe fn callable(&self, free: sys::GDExtensionCallableCustomFree) -> Callable {
        let data = Arc::as_ptr(&self.shared).cast_mut().cast();
        // SAFETY: as the caller promises.
        unsafe { make(data, NO_TOKEN, self.target, Some(call::<Shared>), free) }
    }
}

impl Drop for Connection {
    #[inline]
    fn drop(&mut self) {
        if self.is_detached {
            return;
        }
        let inner = self.shared.inner.get();
        let _handler = inner.handler.take();
        if inner.status.get() != Status::Open {
            return;
        }
        // SAFETY: the engine only compares the Callable.
        let twin = unsafe { self.callable(None) };
        // We would have heard of the target's end, unless that news is still in the mail.
        if self.shared.hears == Hears::Never && super::mail_is_empty() {
            self.signal.disconnect(&twin);
        } else if super::emitter(&self.signal).is_some() {
            super::try_disconnect(&self.signal, &twin);
        }
        // A worker's emission that has copied the Callable goes on to lock the target, and takes no
        // reference for that. The engine's own Callable of an `await` holds its state.
        if Arc::strong_count(&self.shared) > 1
            && let Some(target) = self.target.and_then(Counted::of)
        {
            inner.target.get_or_init(|| target);
        }
    }
}
