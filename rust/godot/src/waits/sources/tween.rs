//! A Tween, up to its own end or to that of one of its Tweeners.
//!
//! A tween does not tell in which frames or by which delta the engine steps it, so we cannot do that
//! in the engine's place. But no script can read a tween's speed, so none sees us change that.

use std::cell::Cell;

use godot::classes::Tween;
use godot::prelude::*;

use super::{AnyObject, Source, Status};
use crate::engine;
use crate::engine::frame::Moment;
use crate::raw::{Counted, TweenId, TweenLayout};
use crate::waits::STATE;

/// A skip that is near its limit steps a tween by this many seconds. A subtween may be endless.
const HURRIED_STEP: f64 = 10_000.0;

pub struct Tweening {
    /// Making and calling a `Gd` is slow, and a wait for a tween that just plays needs none.
    id: TweenId,
    counted: Counted,
    /// A Tweener comes to its end even if its tween loops for ever.
    awaits_a_tweener: bool,
    /// This is the game's speed for the tween, and the one that we have left in its place.
    speeds: Cell<Option<(f32, f32)>>,
    has_started: Cell<bool>,
    /// The tween has outlasted a [`HURRIED_STEP`], so it waits for something else than time.
    is_beyond_skip: Cell<bool>,
}

fn layout() -> Option<TweenLayout> {
    let find = || TweenLayout::find(engine::new_tween()?, &engine::root()?.upcast());
    *STATE.get().tween_layout.get_or_init(find)
}

pub fn of_tweener(tweener: InstanceId) -> Option<InstanceId> {
    layout()?.tween_of(&AnyObject(tweener).cast()?)
}

/// Tells whether the engine may be stepping a tween further up the call stack.
pub fn may_be_in_step(tween: InstanceId) -> bool {
    layout().is_none_or(|it| it.may_be_in_step(&Gd::from_instance_id(tween)))
}

impl Tweening {
    pub fn new(id: InstanceId, awaits_a_tweener: bool) -> Option<Self> {
        Some(Self {
            id: TweenId::of(id)?,
            counted: Counted::of(id)?,
            awaits_a_tweener,
            speeds: Cell::new(None),
            has_started: Cell::new(false),
            is_beyond_skip: Cell::new(false),
        })
    }

    fn tween(&self) -> Gd<Tween> {
        Gd::from_instance_id(self.counted.id())
    }
}

impl Source for Tweening {
    fn status(&self) -> Status {
        let (is_valid, loops_left) = (self.id.is_valid(), self.id.loops_left());
        let (is_running, has_time) = (is_valid && self.id.is_running(), self.id.elapsed() > 0.0);
        self.has_started.update(|it| it || has_time);
        match loops_left {
            _ if is_running && self.is_beyond_skip.get() => Status::Still,
            ..0 if is_running && !self.awaits_a_tweener => Status::Endless,
            _ if is_running => Status::Ending,
            0 if has_time => Status::Finished,
            _ if !is_valid => Status::Gone,
            // `stop` resets the time, and `pause` does not. Before the first step they are the same.
            _ if self.has_started.get() && !has_time => Status::Cancelled,
            _ => Status::Still,
        }
    }

    /// A speed of 0 holds the tween, and leaves `pause`, `stop` and `is_running` to the game.
    fn set_speed(&self, factor: f64) {
        let mut tween = self.tween();
        let Some(found) = layout().map(|it| it.speed(&tween)) else {
            return;
        };
        let is_untouched = |&(_, left): &(f32, f32)| left.to_bits() == found.to_bits();
        let own = (self.speeds.take().filter(is_untouched)).map_or(found, |(own, _)| own);
        // Our speed is off by its last bit, so that we notice if the game sets the same number.
        let left = match own * factor as f32 {
            _ if factor == 1.0 => own,
            0.0 => -0.0,
            speed => speed.next_up(),
        };
        tween.set_speed_scale(left);
        self.speeds.set((factor != 1.0).then_some((own, left)));
    }

    fn skip(&self, seconds: f64) -> Option<Moment> {
        let mut tween = self.tween();
        let hurries = seconds.is_infinite() && tween.get_loops_left() > 0;
        let seconds = match seconds {
            _ if hurries => HURRIED_STEP,
            f64::INFINITY => super::FRAME,
            _ => seconds,
        };
        let before = tween.get_total_elapsed_time();
        if !tween.custom_step(seconds) {
            // The tween's node has been freed. The engine would drop the tween in its next step.
            tween.kill();
        } else if tween.get_total_elapsed_time() == before {
            return Some(Moment::NextFrame);
        }
        self.is_beyond_skip.set(hurries);
        None
    }

    fn stop(&self) {
        self.tween().kill();
    }
}
