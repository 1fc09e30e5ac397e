//! Playing the whole game faster while a coroutine waits.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use godot::classes::Engine;
use godot::prelude::*;
use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed::{self, Forwarded};

use crate::engine::fast_forward::Demand;

/// The name of its coroutine. No game would use it.
pub const NAME: &str = "CoroutineRunner.fast_forward";

pub fn check(speed: f64) -> Result<(), String> {
    if speed.is_nan() || speed <= 0.0 {
        Err(format!("the speed must be above 0: {speed}"))
    } else if Engine::singleton().is_editor_hint() {
        Err("the editor cannot be fast-forwarded".to_owned())
    } else {
        Ok(())
    }
}

/// The game is hurried for as long as this lives and its coroutine can run.
struct Hurry {
    coroutine: Coroutine,
    speed: f64,
    /// Counts as being skipped meanwhile.
    skipped: Option<Coroutine>,
    effects: Cell<Option<(Demand, Option<Forwarded>)>>,
}

impl Hurry {
    fn follow(self: &Rc<Self>) {
        let effects = self.effects.take();
        if !self.coroutine.is_frozen() && !self.coroutine.is_ending() {
            self.effects.set(effects.or_else(|| Some(self.begin())));
        }
    }

    fn begin(self: &Rc<Self>) -> (Demand, Option<Forwarded>) {
        let forward = |skipped| Forwarded::new(skipped, self.reaction(Self::end));
        (Demand::new(self.speed), self.skipped.as_ref().map(forward))
    }

    fn end(self: &Rc<Self>) {
        self.effects.take();
        self.coroutine.stop();
    }

    fn reaction(self: &Rc<Self>, react: fn(&Rc<Self>)) -> Rc<dyn Fn()> {
        let this = Rc::downgrade(self);
        Rc::new(move || Weak::upgrade(&this).iter().for_each(react))
    }
}

/// `until` waits for `awaited`, if there is one.
pub async fn run<F: Future>(speed: f64, awaited: Option<Coroutine>, until: F) -> F::Output {
    let hurry = Rc::new(Hurry {
        coroutine: embed::polling(),
        speed,
        skipped: awaited.filter(|it| speed == f64::INFINITY && !it.is_done()),
        effects: Cell::default(),
    });
    let follow = hurry.reaction(Hurry::follow);
    let _hook = hurry.coroutine.on_change(Rc::new(move |_| follow()));
    hurry.follow();
    until.await
}
