//! The `CoroutineGuard` class.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, Guard, on_scope_exit};
use rustc_hash::FxHashSet;

use super::{CoroutineResult, STATE};
use crate::engine::table::{Plain, members};
use crate::raw::{self, Exposed, MainOnly, Members, Native, Parent, Type};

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

    /// Gives the guard behind an object, if that is a living `CoroutineGuard`.
    pub fn of(object: InstanceId) -> Option<Rc<Guard>> {
        STATE.if_open()?.guards.read(object, Self::this)?
    }

    pub fn release(object: InstanceId) {
        Self::of(object).iter().for_each(|guard| guard.release());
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
    const MEMBERS: &[Members<Self>] = &[members! { CoroutineGuard:
        fn release(guard) => if let Some(guard) = guard { guard.release() };
    }];

    fn this(&self) -> Self::This {
        self.0.as_ref().map(|guard| guard.get().clone())
    }
}

impl Plain for CoroutineGuard {
    const TYPE: Type = Type::Class(Self::NAME);

    fn into_variant(self) -> Variant {
        self.into_object()
    }

    fn after_error() -> Variant {
        Self::default().into_object()
    }
}

/// Passes the guards that a coroutine returns to its parent, and lists them. They may lie in Arrays,
/// Dictionaries and results.
pub(super) fn pass_up(returned: &Variant, coroutine: &Coroutine) -> Vec<InstanceId> {
    let (classes, parent) = (STATE.get(), coroutine.parent());
    let (mut passed, mut open) = (Vec::new(), vec![returned.clone()]);
    // A container may hold itself, or be reached on many paths. `returned` keeps each one alive.
    let mut visited = FxHashSet::default();
    while let Some(value) = open.pop() {
        if let Some(id) = raw::object_id(&value) {
            if let Some(guard) = CoroutineGuard::of(id).filter(|guard| guard.belongs_to(coroutine))
            {
                guard.pass_to(parent.as_ref());
                passed.push(id);
            }
            open.extend(classes.results.read(id, CoroutineResult::value));
        } else if raw::container_address(&value).is_some_and(|it| visited.insert(it)) {
            let items = value.try_to::<AnyArray>();
            let items = items.unwrap_or_else(|_| value.call("values", &[]).to());
            open.extend(items.iter_shared());
        }
    }
    passed
}
