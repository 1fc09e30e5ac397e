//! What the Godot side keeps about a coroutine. A Rust coroutine gets one only when it needs one.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::{self, Attachment, CoroutineExt};
use godot_coroutines_core::{Coroutine, State};

use super::refusal;
use crate::local::local;
use crate::raw::{self, Held, Value};
use crate::script::{Callee, Progress};

local!(
    /// `Object.emit_signal`, and its first argument.
    ENDED: Rc<(Option<raw::BoundMethod>, Variant)> = Rc::new((
        raw::BoundMethod::find("Object", "emit_signal", 4_047_867_050),
        StringName::from("ended").to_variant(),
    ))
);

local!(
    /// Blank records, which spare a start an allocation.
    SPARE: Vec<Rc<Record>> = Vec::new()
);

/// Made one by one, records would lie between the engine's short-lived blocks, and keep those from
/// merging when they are freed.
const BATCH: usize = 32;
const MOST_SPARE: usize = 1 << 14;

/// In cache lines from a new handle.
const NEXT_START: Range<usize> = 8..36;

type Convert = fn(&dyn Any) -> Variant;

#[derive(Default)]
#[repr(C)]
pub struct Record {
    /// Only used if a GDScript function is driven. It lies first, beside the count of references.
    pub progress: Progress,
    /// The one Godot object of the coroutine, while anyone holds it.
    handle: Cell<Option<InstanceId>>,
    /// Holds that object while the coroutine runs, so that `ended` reaches its connections.
    running_handle: Cell<Option<Held>>,
    /// What that object's methods work on.
    handled: RefCell<Option<Coroutine>>,
    /// The next object may be made before we hear that another thread has freed one.
    handles: Cell<u32>,
    /// What it was started with.
    pub callee: OnceCell<Callee>,
    /// The Callable's object if it is reference-counted, until the end.
    pub keep_alive: Cell<Option<Variant>>,
    /// Converts the result of a Rust coroutine.
    pub convert: Cell<Option<Convert>>,
    /// What a GDScript function has returned, unless that is null. Or a Rust result, converted
    /// once: a `Gd` whose object is freed later can no longer be.
    pub returned: OnceCell<Box<Value>>,
    /// The coroutine that its Callable returned.
    pub adopted: RefCell<Option<Coroutine>>,
}

impl Record {
    #[inline]
    pub fn blank() -> Rc<Self> {
        let spare = SPARE.with(|spare| {
            if spare.is_empty() {
                spare.resize_with(BATCH, Rc::default);
            }
            if let [.., next, _] = &spare[..] {
                raw::prefetch_counted(next);
            }
            spare.pop()
        });
        spare.unwrap_or_default()
    }

    #[inline]
    pub fn of(coroutine: &Coroutine) -> Option<Rc<Self>> {
        (coroutine.attachment()? as Rc<dyn Any>).downcast().ok()
    }

    pub fn ensure(coroutine: &Coroutine) -> Rc<Self> {
        Self::of(coroutine).unwrap_or_else(|| {
            let record = Rc::<Self>::default();
            coroutine.set_attachment(record.clone());
            record
        })
    }

    /// The coroutine's Godot object, which is made if there is none.
    pub fn handle(self: Rc<Self>, coroutine: &Coroutine) -> Variant {
        if let Some(existing) = self.handle.get().and_then(Held::of) {
            return existing.into_value();
        }
        self.handled.replace(Some(coroutine.clone()));
        self.handles.update(|count| count + 1);
        let handle = super::instantiate(self.clone());
        // Starts come in bursts that mostly wait for fresh memory, and an allocator tends to hand
        // out next what lies after its latest block.
        NEXT_START.for_each(|line| raw::prefetch(handle.address() + 64 * line));
        self.handle.set(Some(handle.id()));
        if runs(coroutine) {
            self.running_handle.set(Some(handle.clone()));
        }
        handle.into_value()
    }

    /// A handle made by `new()`, or left by a reload of the extension, counts as stopped.
    #[inline]
    pub fn handled(&self) -> Coroutine {
        let handled = self.handled.borrow().clone();
        handled.unwrap_or_else(|| {
            let stopped = refusal::without_runner().spawn(async {}).untyped();
            self.handled.replace(Some(stopped.clone()));
            stopped
        })
    }

    /// A handle that was never started is not held, or dropping it would free nothing.
    pub fn hold_handle(&self, coroutine: &Coroutine) {
        if runs(coroutine) {
            self.running_handle
                .set(self.handle.get().and_then(Held::of));
        }
    }

    pub fn handle_freed(&self) {
        self.handles.update(|count| count.saturating_sub(1));
        if self.handles.get() > 0 {
            return;
        }
        self.handle.set(None);
        // Nobody is left to start it.
        if let Some(coroutine) = self.handled.take().filter(|it| it.state() == State::Ready) {
            coroutine.stop();
        }
    }

    pub fn result(&self, coroutine: &Coroutine) -> Variant {
        if let Some(returned) = self.returned.get() {
            return raw::copy(returned);
        }
        let convert = |result: &dyn Any| match (result.downcast_ref(), self.convert.get()) {
            (Some(value), _) => raw::copy(value),
            (None, Some(convert)) => raw::copy(self.returned.get_or_init(|| {
                // A panic has been logged by its hook, and must not keep joiners waiting.
                let value = embed::catch_panic(|| convert(result));
                Box::new(Value::new(value.unwrap_or_default()))
            })),
            (None, None) => raw::nil(),
        };
        coroutine.with_result(convert).unwrap_or_else(raw::nil)
    }
}

fn runs(coroutine: &Coroutine) -> bool {
    coroutine.state() != State::Ready && !coroutine.is_finished()
}

impl Attachment for Record {
    fn default_name(&self) -> Option<String> {
        let method = &self.callee.get()?.method;
        Some(if method.is_empty() {
            "<callable>".to_owned()
        } else {
            method.to_string()
        })
    }

    fn describe_wait(&self) -> Option<String> {
        self.progress.describe()
    }

    fn wait_began(&self) -> Option<f64> {
        self.progress.wait_began()
    }

    fn ended(&self, coroutine: &Coroutine) {
        let held = self.running_handle.take();
        if let Some(handle) = held.or_else(|| self.handle.get().and_then(Held::of)) {
            let (emit, ended) = &*ENDED.with(|ended| ended.clone());
            let result = Value::new(self.result(coroutine));
            emit.as_ref()
                .and_then(|emit| emit.call(&handle, &[ended, &result]))
                .map(Value::new);
        }
        self.keep_alive.take();
    }

    fn recycle(mut self: Rc<Self>) {
        if let Some(record) = Rc::get_mut(&mut self) {
            *record = Self::default();
            SPARE.if_made(|spare| (spare.len() < MOST_SPARE).then(|| spare.push(self)));
        }
    }
}

pub fn shut_down() {
    ENDED.take();
    SPARE.take();
}
