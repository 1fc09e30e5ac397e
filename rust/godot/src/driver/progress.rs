//! The part of a driver's state that is reached while the scheduler has the driver itself: by its
//! links, by the frame signals, and through its coroutine's record.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::task::Context;

use godot::prelude::*;
use godot_coroutines_core::embed::{CoroutineExt, FreezeHook};
use godot_coroutines_core::{Coroutine, StackFrame, State};

use super::What;
use super::lost::{self, Loss};
use super::stack::Stack;
use crate::engine::{self, Event, Link, Listener, report};
use crate::handle::Function;
use crate::owner;
use crate::waits::playback::{self, Tie};

#[derive(Default)]
pub struct Progress {
    /// From its first call until its driver is dropped.
    coroutine: RefCell<Option<Coroutine>>,
    /// The state that a link's emission is to resume.
    listening: Cell<Option<InstanceId>>,
    /// Calls and resumptions.
    resumed: Cell<u32>,
    lost: Cell<bool>,
    /// The frame signal that it awaits has come.
    emitted: Cell<bool>,
    /// The start is still in progress, and can return an adopted coroutine in this one's place.
    hands_over: Cell<bool>,
    adopted: Cell<Option<Coroutine>>,
    delegated: Cell<bool>,
    stack: Stack,
    what: RefCell<What>,
    began: Cell<Option<f64>>,
    /// Guards the function while an emission waits to be delivered.
    kept: Cell<Option<Link>>,
    thaw: Cell<Option<FreezeHook>>,
    /// See [`Self::tie_source`].
    tie: Cell<Option<Rc<Tie>>>,
}

impl Progress {
    /// With `hands_over`, its start takes a coroutine that the Callable returns for its own.
    #[inline]
    pub fn new(hands_over: bool) -> Rc<Self> {
        Rc::new(Self {
            hands_over: hands_over.into(),
            ..Self::default()
        })
    }

    /// Whether the start takes this coroutine in place of ours.
    pub fn hand_over(&self, adopted: &Coroutine) -> bool {
        if self.hands_over.get() {
            self.adopted.set(Some(adopted.clone()));
        }
        self.hands_over.get()
    }

    /// The start is returning. Gives what was handed over to it.
    #[inline]
    pub fn end_start(&self) -> Option<Coroutine> {
        self.hands_over.set(false);
        self.adopted.take()
    }

    /// The Callable is about to be called.
    #[inline]
    pub fn begin(&self, this: &Coroutine) {
        self.coroutine.replace(Some(this.clone()));
        self.count_step();
    }

    #[inline]
    pub fn count_step(&self) {
        self.resumed.update(|count| count.wrapping_add(1));
    }

    /// The Callable has returned a wait or a coroutine, which is all that there is to run.
    pub fn delegate(&self) {
        self.delegated.set(true);
    }

    /// The driver is being dropped, and still has its calls.
    #[inline]
    pub fn end(&self) {
        let this = self.coroutine.take();
        let failed = this.as_ref().is_some_and(|it| it.state() == State::Failed);
        self.stack.end(failed);
        drop((self.kept.take(), self.thaw.take()));
        self.tie.take();
        self.begin_wait(What::Core, false);
    }

    #[inline]
    pub fn coroutine(&self) -> Option<Coroutine> {
        self.coroutine.borrow().clone()
    }

    #[inline]
    pub fn calls(&self) -> &Stack {
        &self.stack
    }

    /// Whether some function of the chain can never be resumed.
    #[inline]
    pub fn is_lost(&self) -> bool {
        self.lost.get()
    }

    /// Notes a new wait. The core takes each poll for a new one, so it cannot time those.
    #[inline]
    pub fn begin_wait(&self, what: What, polled: bool) {
        self.what.replace(what);
        self.began
            .set(polled.then(|| self.coroutine().map_or(0.0, |this| this.elapsed())));
    }

    /// The signal of its latest plain `await` or `wait_signal`.
    pub fn signal(&self) -> Option<Rc<Signal>> {
        match &*self.what.borrow() {
            What::Signal(signal) => Some(signal.clone()),
            _ => None,
        }
    }

    /// Has the link's emission resume a state.
    #[inline]
    pub fn resume_by(self: &Rc<Self>, state: InstanceId, link: Link) -> Link {
        self.listening.set(Some(state));
        link.heard_by(self.clone())
    }

    /// That emission is being handed to the function.
    #[inline]
    pub fn deliver(&self) {
        drop((self.kept.take(), self.tie.take()));
    }

    /// Links to a state, to hear if its object is freed or its script reloaded.
    ///
    /// A wait of one frame does without in release builds, where resuming a dead state is silent
    /// and tells us just as soon.
    #[inline]
    pub fn guard(self: &Rc<Self>, state: InstanceId, one_frame: bool) -> Option<Link> {
        (!one_frame || report::is_debug_build()).then(|| Link::watch(state).heard_by(self.clone()))
    }

    /// The frame signal that it awaits has come.
    #[inline]
    pub fn note_frame(&self) {
        self.emitted.set(true);
    }

    /// True once for each [`Self::note_frame`].
    #[inline]
    pub fn take_frame(&self) -> bool {
        self.emitted.take()
    }

    /// Calls `then` once, when the coroutine is no longer frozen. That must run no user code.
    #[cold]
    pub fn on_thaw(self: &Rc<Self>, this: &Coroutine, then: impl Fn(Rc<Self>) + 'static) {
        let weak = Rc::downgrade(self);
        self.thaw.set(Some(this.on_freeze(Rc::new(move |frozen| {
            if let Some(progress) = weak.upgrade().filter(|_| !frozen)
                && progress.thaw.take().is_some()
            {
                then(progress);
            }
        }))));
    }

    /// Drives what the function awaits plainly.
    #[inline]
    pub fn poll_source(&self, signal: &Signal, cx: &Context<'_>) {
        // A skip that may not drive the source has to warn of it.
        let minds_source = |this: &Coroutine| this.drives_sources() || this.is_skipping();
        if self.coroutine.borrow().as_ref().is_some_and(minds_source) || playback::is_driven(signal)
        {
            self.tie_source().iter().for_each(|tie| tie.poll(cx));
        }
    }

    /// Makes what the function awaits plainly follow it, if that is a timer, a tween or the like.
    #[cold]
    fn tie_source(&self) -> Option<Rc<Tie>> {
        let tie = self.tie.take().or_else(|| match &*self.what.borrow() {
            What::Signal(signal) => playback::tie_plainly(signal, Some(self.listening.get()?)),
            _ => None,
        })?;
        self.tie.set(Some(tie.clone()));
        tie.bind(&self.coroutine()?);
        Some(tie)
    }
}

impl Function for Progress {
    fn steps(&self) -> Option<u32> {
        Some(self.resumed.get()).filter(|&steps| steps > 0 && !self.delegated.get())
    }

    fn describe_wait(&self) -> Option<String> {
        self.what.borrow().describe()
    }

    fn wait_began(&self) -> Option<f64> {
        self.began.get()
    }

    fn stack(&self) -> Vec<StackFrame> {
        self.stack.frames()
    }

    fn place(&self) -> Option<StackFrame> {
        self.stack.innermost()
    }

    fn follow_settings(&self) {
        self.tie_source();
    }
}

impl Listener for Progress {
    fn hear(self: Rc<Self>, event: Event) {
        let Some(coroutine) = self.coroutine() else {
            return;
        };
        if event == Event::Lost {
            // This is inside the engine's destructors. If they are an owner's, that stops it first.
            self.lost.set(true);
            return engine::later(move || lost::stop(&coroutine, &self, Loss::Link));
        }
        let Some(state) = self.listening.take() else {
            return;
        };
        let before = self.resumed.get();
        owner::refresh_unverified(&coroutine);
        coroutine.resume_now();
        if coroutine.is_done() {
            drop(self);
            coroutine.recycle();
        } else if self.resumed.get() == before {
            self.kept.set(self.guard(state, false));
        }
    }
}
