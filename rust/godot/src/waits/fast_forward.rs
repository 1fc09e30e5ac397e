//! Playing the whole game faster while a coroutine waits.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::{Poll, Waker};

use godot::classes::Engine;
use godot::prelude::*;
use godot_coroutines_core::embed::{self, GameSkip, Label};
use godot_coroutines_core::{Coroutine, wait};
use rustc_hash::FxHashMap;

use super::sound::{self, Sound};
use crate::engine::fast_forward::{self, Demand};
use crate::engine::frame::{self, Moment};
use crate::engine::{self, NodesOf, report};

/// A fast-forward's coroutine has this name, which no game would use.
pub const NAME: &str = "CoroutineRunner.fast_forward";

/// By default, a fast-forward at an infinite speed gives up after this many game seconds.
pub const LIMIT: f64 = 600.0;

const MISSING_HOOK: &str = "the game's ExtensionLibrary has to call \
    godot_coroutines::on_main_loop_frame() from its own on_main_loop_frame()";

pub fn check(speed: f64, limit: f64) -> Result<(), String> {
    if speed.is_nan() || speed <= 0.0 {
        Err(format!("the speed must be above 0: {speed}"))
    } else if limit.is_nan() || limit <= 0.0 {
        Err(format!("the limit must be above 0: {limit}"))
    } else if Engine::singleton().is_editor_hint() {
        Err("the editor cannot be fast-forwarded".to_owned())
    } else if frame::misses_ends() {
        Err(MISSING_HOOK.to_owned())
    } else {
        Ok(())
    }
}

/// Tells whether hurrying the game would only age the world during this wait, or let its timeout
/// run out.
fn is_in_real_time(wait: &Label, has_timeout: bool) -> bool {
    match wait.kind() {
        "action" | "an action" | "resource" | "a resource" | "a thread" | "real seconds" => true,
        // This is the kind of a C# Task, whose name follows the word.
        "a" => true,
        "signal" | "a signal" | "a promise" | "a channel to receive from" | "a predicate" => {
            has_timeout
        }
        _ => false,
    }
}

struct Hurry {
    coroutine: Coroutine,
    awaited: Option<Coroutine>,
    speed: f64,
    limit: f64,
    /// The fast-forward has run at an infinite speed for this many game seconds.
    skipped: Cell<f64>,
    /// The game had this time scale as the fast-forward began. A lower one is a hit-stop.
    time_scale: f64,
    /// Making or dropping a skip calls [`Self::follow`] again, so this flag changes first.
    has_skip: Cell<bool>,
    skip: Cell<Option<GameSkip>>,
    /// A coroutine's `end_skip` has ended the fast-forward.
    is_ended: Cell<bool>,
    /// The tree's audio players are here from the first frame that is skipped.
    sounds: Cell<Option<(NodesOf, FxHashMap<InstanceId, Sound>)>>,
    waker: Cell<Option<Waker>>,
}

impl Demand for Hurry {
    fn speed(&self) -> Option<f64> {
        let is_in_hit_stop = Engine::singleton().get_time_scale() < self.time_scale;
        let would_race_on = || self.skips() && self.coroutine.waits_only_for(is_in_real_time);
        (self.runs() && !is_in_hit_stop && !would_race_on()).then_some(self.speed)
    }
}

impl Hurry {
    fn runs(&self) -> bool {
        let mut both = self.awaited.iter().chain([&self.coroutine]);
        !self.is_ended.get()
            && both.all(|it| !(it.is_paused_or_held() || it.is_ending() || it.is_done()))
    }

    fn skips(&self) -> bool {
        self.speed == f64::INFINITY && self.runs()
    }

    /// Follows a pause, a hold or an end of either coroutine. This runs no user code.
    fn follow(self: &Rc<Self>) {
        if !self.runs() {
            fast_forward::put_back();
        }
        let skips = self.skips();
        if self.has_skip.replace(skips) != skips {
            let this = Rc::downgrade(self);
            let end = move || {
                if let Some(this) = this.upgrade() {
                    this.is_ended.set(true);
                    this.follow();
                    this.coroutine.stop();
                }
            };
            self.skip.set(skips.then(|| GameSkip::new(Rc::new(end))));
        }
    }

    fn tick_in_each_frame(self: &Rc<Self>) {
        let this = Rc::downgrade(self);
        frame::at(Moment::NextFrame, move || {
            if let Some(this) = this.upgrade() {
                this.tick_in_each_frame();
                this.tick();
            }
        });
    }

    fn tick(&self) {
        if let Some(root) = engine::root().filter(|_| self.skips()) {
            self.skipped.update(|it| it + root.get_process_delta_time());
        }
        if (self.skipped.get() >= self.limit || frame::misses_ends())
            && let Some(waker) = self.waker.take()
        {
            if !frame::misses_ends() {
                self.warn_of_limit();
            }
            waker.wake();
        }
        match self
            .skips()
            .then(fast_forward::take_skipped_seconds)
            .flatten()
        {
            Some(seconds) => self.advance_sounds(seconds),
            None => self.catch_up_sounds(),
        }
    }

    fn advance_sounds(&self, seconds: f64) {
        let find = || (NodesOf::new(sound::CLASSES), FxHashMap::default());
        let (players, mut before) = self.sounds.take().unwrap_or_else(find);
        let advance = |player| {
            let sound = before.remove(&player).or_else(|| Sound::of(player))?;
            sound.advance(seconds);
            Some((player, sound))
        };
        let sounds = players.list().into_iter().filter_map(advance).collect();
        self.sounds.set(Some((players, sounds)));
    }

    /// A sound catches up as it is dropped.
    fn catch_up_sounds(&self) {
        let players = self.sounds.take().map(|(players, _)| players);
        self.sounds.set(players.zip(Some(FxHashMap::default())));
    }

    fn warn_of_limit(&self) {
        // The search ends at the wait that has kept the game hurrying, so that wait is seen last.
        let seen = Cell::new(String::new());
        self.coroutine.waits_only_for(|wait, has_timeout| {
            seen.set(wait.to_string());
            is_in_real_time(wait, has_timeout)
        });
        report::warn_in_debug(&format!(
            "{NAME}: it has given up after {} game seconds, while waiting for {}. If that is a wait \
             for the player, race it with wait_skip(), or call end_skip() before it.",
            self.limit,
            seen.take()
        ));
    }
}

/// Hurries the game while `until` is pending, and gives `None` at the limit. If `until` waits for a
/// coroutine, that one is `awaited`.
pub async fn run<F: Future>(
    speed: f64,
    limit: f64,
    awaited: Option<Coroutine>,
    until: F,
) -> Option<F::Output> {
    fast_forward::put_back();
    let hurry = Rc::new(Hurry {
        coroutine: embed::polling(),
        awaited,
        speed,
        limit,
        skipped: Cell::new(0.0),
        time_scale: Engine::singleton().get_time_scale(),
        has_skip: Cell::new(false),
        skip: Cell::new(None),
        is_ended: Cell::new(false),
        sounds: Cell::new(None),
        waker: Cell::new(None),
    });
    let this = Rc::downgrade(&hurry);
    fast_forward::add(this.clone());
    let follow = Rc::new(move |_| {
        if let Some(this) = this.upgrade() {
            this.follow();
        }
    });
    let both = hurry.awaited.iter().chain([&hurry.coroutine]);
    let _hooks: Vec<_> = both.map(|it| it.on_change(follow.clone())).collect();
    hurry.follow();
    hurry.tick_in_each_frame();

    let mut until = pin!(until);
    let value = poll_fn(|cx| {
        hurry.waker.set(Some(cx.waker().clone()));
        match until.as_mut().poll(cx) {
            Poll::Pending if hurry.skipped.get() >= limit || frame::misses_ends() => {
                Poll::Ready(None)
            }
            polled => polled.map(Some),
        }
    })
    .await;
    // In the game's first frame, the call itself could not tell yet.
    if value.is_none() && frame::misses_ends() {
        return wait::fail(format!("{NAME}: {MISSING_HOOK}")).await;
    }
    value
}
