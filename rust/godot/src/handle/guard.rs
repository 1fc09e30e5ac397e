//! The `CoroutineGuard` class.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::{Guard, on_scope_exit};

use super::STATE;
use crate::engine::report;
use crate::raw::{Exposed, MainOnly, Method, Native, Parent};

/// A [`Guard`] for a script's local. If another thread lets go of it last, it is released at the
/// start of the next frame. One that a script makes with `new()` guards nothing.
#[derive(Default)]
pub struct CoroutineGuard(Option<MainOnly<Rc<Guard>>>);

impl Native for CoroutineGuard {
    const NAME: &str = "CoroutineGuard";
    const PARENT: Parent = Parent::RefCounted;
}

impl CoroutineGuard {
    /// `release` runs once, and no later than the end of the coroutine that is running now.
    pub fn new(release: impl FnOnce() + 'static) -> Self {
        on_scope_exit(release).into()
    }

    pub fn into_object(self) -> Variant {
        STATE.get().guards.instantiate(self)
    }
}

impl From<Guard> for CoroutineGuard {
    fn from(guard: Guard) -> Self {
        Self(Some(MainOnly::new(Rc::new(guard))))
    }
}

impl Exposed for CoroutineGuard {
    type This = Option<Rc<Guard>>;
    const METHODS: &[&[Method<Self>]] = &[&[Method::<Self>::action("release", &[], |guard, _| {
        guard.iter().for_each(|guard| guard.release());
    })]];

    fn this(&self) -> Self::This {
        self.0.as_ref().map(|guard| guard.get().clone())
    }

    fn refuse(method: &'static str) -> Option<InstanceId> {
        report::error(&report::off_thread_message(Self::NAME, method));
        None
    }
}
