//! Waiting for a press of an input action.
//!
//! The engine tells of no press that `Input.action_press` makes, and "just pressed" lasts a whole
//! frame. So each action that is waited for is read as every frame begins, and whenever one of its
//! waits begins or thaws. Each press is found by one of those readings.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::future::poll_fn;
use std::rc::{Rc, Weak};
use std::task::{Poll, Waker};

use godot::classes::{Engine, Input, InputMap};
use godot::prelude::*;
use godot_coroutines_core::embed::{self, ChangeHook};
use godot_coroutines_core::{Coroutine, wait};

use super::STATE;
use crate::engine::frame::{self, Moment};
use crate::raw;

/// These actions are waited for.
#[derive(Default)]
pub(super) struct Actions(RefCell<Vec<Weak<Action>>>);

#[derive(Default)]
struct Action {
    name: StringName,
    down: Cell<bool>,
    /// The latest press is "just pressed" in this rendered frame and in this physics tick.
    counted: Cell<(Option<u64>, Option<u64>)>,
    /// The oldest waiter comes first.
    waiters: RefCell<BTreeMap<u64, Rc<Waiter>>>,
}

#[derive(Default)]
struct Waiter {
    coroutine: Cell<u64>,
    frozen: Cell<bool>,
    pressed: Cell<bool>,
    waker: Cell<Option<Waker>>,
}

impl Action {
    fn named(name: StringName) -> Rc<Self> {
        let state = STATE.get();
        let mut all = state.actions.0.borrow_mut();
        let known = (all.iter().filter_map(Weak::upgrade)).find(|action| action.name == name);
        known.unwrap_or_else(|| {
            let action = Rc::new(Self {
                name,
                ..Self::default()
            });
            all.push(Rc::downgrade(&action));
            if !Engine::singleton().is_in_physics_frame() {
                // The next tick still calls a press of an earlier frame "just pressed". So that tick
                // is not asked, and the rest of this frame is read by itself.
                action.counted.set((None, Some(raw::physics_frames() + 1)));
                let action = Rc::downgrade(&action);
                frame::at(Moment::Deferred, move || {
                    if let Some(action) = action.upgrade() {
                        action.read();
                    }
                });
            }
            action
        })
    }

    /// Tells whether a press has begun since the previous reading.
    fn has_new_press(&self) -> bool {
        // The game may have erased the action, and the engine would log an error in every frame.
        if !InputMap::singleton().has_action(&self.name) {
            return false;
        }
        let input = Input::singleton();
        let down = input.is_action_pressed(&self.name);
        let just = input.is_action_just_pressed(&self.name);
        let in_physics = Engine::singleton().is_in_physics_frame();
        let (frame, tick) = (raw::process_frames(), raw::physics_frames());
        let is_counted = if in_physics {
            self.counted.get().1 >= Some(tick)
        } else {
            self.counted.get().0 >= Some(frame)
        };
        // A tap may be over before any reading.
        let is_new = (!self.down.replace(down) && down) || (just && !is_counted);
        if is_new {
            let tick = tick + u64::from(!(in_physics && just));
            self.counted.set((Some(frame), Some(tick)));
        }
        is_new
    }

    fn read(&self) {
        if !self.has_new_press() {
            return;
        }
        let mut served = HashSet::new();
        let waiters: Vec<_> = self.waiters.borrow().values().cloned().collect();
        for waiter in waiters {
            if !waiter.frozen.get()
                && !waiter.pressed.get()
                && served.insert(waiter.coroutine.get())
            {
                waiter.pressed.set(true);
                if let Some(waker) = waiter.waker.take() {
                    waker.wake();
                }
            }
        }
    }
}

/// Reads every action that is waited for, as a rendered frame or a physics tick begins.
pub fn read_all() {
    let state = STATE.get();
    let mut all = state.actions.0.borrow_mut();
    all.retain(|action| action.strong_count() > 0);
    let actions: Vec<_> = all.iter().filter_map(Weak::upgrade).collect();
    drop(all);
    actions.iter().for_each(|action| action.read());
}

/// A waiter's place in its action's list.
struct Listening {
    action: Rc<Action>,
    key: u64,
    waiter: Rc<Waiter>,
    hook: Option<ChangeHook>,
}

impl Listening {
    fn begin(name: StringName) -> Self {
        let action = Action::named(name);
        // What was pressed until now is for the earlier waits alone.
        action.read();
        let (waiter, mut waiters) = (Rc::<Waiter>::default(), action.waiters.borrow_mut());
        let key = waiters.last_key_value().map_or(0, |(key, _)| key + 1);
        waiters.insert(key, waiter.clone());
        drop(waiters);
        Self {
            action,
            key,
            waiter,
            hook: None,
        }
    }

    /// A wait belongs to whoever polls it.
    fn follow(&mut self, coroutine: &Coroutine) {
        if self.hook.as_ref().map(ChangeHook::coroutine) == Some(coroutine) {
            return;
        }
        let (action, waiter) = (self.action.clone(), self.waiter.clone());
        waiter.coroutine.set(coroutine.id());
        waiter.frozen.set(coroutine.is_frozen());
        self.hook = Some(coroutine.on_change(Rc::new(move |frozen| {
            // The press that has ended a pause was made during it.
            if !frozen {
                action.read();
            }
            waiter.frozen.set(frozen);
        })));
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        let _waiter = self.action.waiters.borrow_mut().remove(&self.key);
    }
}

pub fn check(name: &StringName) -> Result<(), String> {
    let exists = InputMap::singleton().has_action(name);
    exists
        .then_some(())
        .ok_or_else(|| format!("the input map has no action \"{name}\""))
}

/// Waits for a press of an input action that begins after the wait. No press counts twice for one
/// coroutine, and one that is made while the coroutine is paused or held does not count. A skip
/// does not shorten the wait, and an action that the input map lacks fails the coroutine.
#[track_caller]
pub fn action(name: &str) -> impl Future<Output = ()> + use<> {
    let name = StringName::from(name);
    embed::described("an action", async move {
        if let Err(cause) = check(&name) {
            return wait::fail(format!("wait::action: {cause}")).await;
        }
        let mut listening = Listening::begin(name);
        poll_fn(|cx| {
            if listening.waiter.pressed.get() {
                return Poll::Ready(());
            }
            listening.follow(&embed::polling());
            listening.waiter.waker.set(Some(cx.waker().clone()));
            Poll::Pending
        })
        .await;
    })
}
