//! Waiting for a tween, which shares its coroutine's fate meanwhile.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;

use godot::classes::Tween;
use godot::prelude::*;
use godot_coroutines_core::embed::{self, CoroutineExt, FreezeHook};
use godot_coroutines_core::wait::{Either, race};

use super::signal::SignalWait;

/// Seconds by which a skip steps a tween. It is finite because a subtween may be endless.
const SKIP_STEP: f64 = 10_000.0;

/// Waits for a tween, and gives `true` only if it finished, now or earlier. It also ends when the
/// tween is killed or stopped. The tween is paused and skipped with the coroutine, and killed if
/// the wait is dropped before its end: by a stop, or by losing a race.
pub fn tween(tween: &Gd<Tween>) -> impl Future<Output = bool> + use<> {
    let tween = tween.clone();
    async move {
        let mut tie = Tie {
            tween: tween.clone(),
            paused: Rc::default(),
            hook: None,
        };
        let mut end = pin!(end(tween));
        let finished = poll_fn(|cx| {
            tie.release();
            let poll = end.as_mut().poll(cx);
            if poll.is_pending() {
                tie.follow();
            }
            poll
        })
        .await;
        tie.hook = None;
        drop(tie);
        embed::yield_point().await;
        finished
    }
}

fn outcome(tween: &Gd<Tween>) -> Option<bool> {
    let started = tween.get_total_elapsed_time() > 0.0;
    if tween.is_running() && tween.is_valid() {
        None
    } else if started && tween.get_loops_left() == 0 {
        Some(true)
    } else {
        // `stop` resets the elapsed time, and `pause` does not.
        (!tween.is_valid() || !started).then_some(false)
    }
}

async fn end(mut tween: Gd<Tween>) -> bool {
    let finished = SignalWait::new(&Signal::from_object_signal(&tween, "finished"), None);
    let polled = async {
        loop {
            let skipping = embed::polling().is_skipping();
            if skipping && outcome(&tween).is_none() && tween.get_loops_left() > 0 {
                tween.custom_step(SKIP_STEP);
            }
            match outcome(&tween) {
                Some(finished) => return finished,
                None => embed::poll_frame(!skipping).await,
            }
        }
    };
    let Ok(finished) = finished else { return false };
    match race(finished, polled).await {
        Either::First(emission) => emission.is_some(),
        Either::Second(finished) => finished,
    }
}

/// Binds a tween to the coroutine that polls its wait.
struct Tie {
    tween: Gd<Tween>,
    /// Whether it was we who paused it.
    paused: Rc<Cell<bool>>,
    hook: Option<FreezeHook>,
}

fn set_frozen(tween: &Gd<Tween>, paused: &Cell<bool>, frozen: bool) {
    let mut tween = tween.clone();
    if frozen && tween.is_running() {
        tween.pause();
        paused.set(true);
    } else if !frozen && paused.take() && tween.is_valid() && tween.get_loops_left() != 0 {
        tween.play();
    }
}

impl Tie {
    fn follow(&mut self) {
        let coroutine = embed::polling();
        set_frozen(&self.tween, &self.paused, coroutine.is_frozen());
        if self
            .hook
            .as_ref()
            .is_none_or(|hook| *hook.coroutine() != coroutine)
        {
            let (tween, paused) = (self.tween.clone(), self.paused.clone());
            let hook = Rc::new(move |frozen| set_frozen(&tween, &paused, frozen));
            self.hook = Some(coroutine.on_freeze(hook));
        }
    }

    /// A tween that we paused before its first step would pass for a stopped one.
    fn release(&self) {
        set_frozen(&self.tween, &self.paused, false);
    }
}

impl Drop for Tie {
    fn drop(&mut self) {
        // A wait outside any coroutine lapses without a say over the tween.
        let coroutine = self.hook.as_ref().map(FreezeHook::coroutine);
        if coroutine.is_some_and(|coroutine| !(coroutine.is_hidden() && coroutine.is_done())) {
            self.tween.kill();
        } else {
            self.release();
        }
    }
}
