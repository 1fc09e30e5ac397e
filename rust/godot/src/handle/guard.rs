//! The `CoroutineGuard` class.

use std::rc::Rc;

use godot::global::is_same;
use godot::prelude::*;
use godot_coroutines_core::{Coroutine, Guard, on_scope_exit};

use super::{CoroutineResult, STATE};
use crate::engine::report;
use crate::raw::{self, Exposed, MainOnly, Method, Native, Parent};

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

/// Passes the guards that a coroutine returns to its parent, and lists them. They may lie in Arrays,
/// Dictionaries and results.
pub(super) fn pass_up(returned: &Variant, coroutine: &Coroutine) -> Vec<InstanceId> {
    let (classes, parent) = (STATE.get(), coroutine.parent());
    let (mut passed, mut open) = (Vec::new(), vec![(raw::copy(returned), 0)]);
    // The containers around the value in hand, since one may hold itself.
    let mut around: Vec<Variant> = Vec::new();
    while let Some((value, depth)) = open.pop() {
        around.truncate(depth);
        let inner = match (raw::type_of(&value), raw::object_id(&value)) {
            (_, Some(id)) => {
                let guard = classes.guards.read(id, CoroutineGuard::this).flatten();
                if let Some(guard) = guard.filter(|guard| guard.belongs_to(coroutine)) {
                    guard.pass_to(parent.as_ref());
                    passed.push(id);
                }
                open.extend(
                    classes
                        .results
                        .read(id, |it| (CoroutineResult::value(it), depth)),
                );
                continue;
            }
            (VariantType::ARRAY, _) => value.to::<AnyArray>(),
            (VariantType::DICTIONARY, _) => value.call("values", &[]).to::<AnyArray>(),
            _ => continue,
        };
        if !around.iter().any(|outer| is_same(outer, &value)) {
            open.extend(inner.iter_shared().map(|it| (it, depth + 1)));
            around.push(value);
        }
    }
    passed
}
