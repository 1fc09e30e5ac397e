//! Moves the sources of skipped coroutines on the clock of their skip.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::Coroutine;
use godot_coroutines_core::embed::{Skip, Sources};
use rustc_hash::FxHashSet;

use super::{FRAME, Kind, Origin, Status, Tie, plain, tween};
use crate::engine::frame::{self, Moment};
use crate::raw;
use crate::waits::STATE;

#[derive(Default)]
pub struct Skips {
    /// These skips stand until a moment that is to come.
    waiting: RefCell<FxHashSet<u64>>,
    /// We have resumed this skip ourselves, so nothing of the engine's is in a step further up.
    resumed: Cell<Option<u64>>,
}

/// What a skip notes about one tie.
#[derive(Default)]
pub struct InSkip {
    /// The engine moves a node only if the node was playing as the frame began.
    was_moving: Cell<bool>,
    /// In this frame of the engine, a skip has tried in vain to move the source.
    stuck_in: Cell<Option<u64>>,
}

/// Tells the core, before each frame of a skip, what that frame would do to its sources.
pub fn plan(skip: &Skip) -> Sources {
    let (mut moves, mut ending) = (false, Vec::new());
    if STATE.get().skips.waiting.borrow().contains(&skip.id()) {
        return Sources::Wait;
    }
    for tie in ties_of(skip) {
        let status = status(&tie);
        if status.moves() && !can_move(skip, &tie) {
            wait(skip, Moment::AfterDeferred);
            return Sources::Wait;
        }
        tie.in_skip.was_moving.set(status.moves());
        moves |= status.moves();
        ending.extend(tie.coroutine().filter(|_| status == Status::Ending));
    }
    if moves {
        Sources::Moving { ending }
    } else {
        Sources::Still
    }
}

/// Moves each source by one frame, in the engine's order: nodes, the tree's timers, and tweens.
pub fn play(skip: &Skip) {
    let phases: [fn(&Tie) -> bool; 3] = [
        |tie| !tie.id.is_ref_counted() && tie.in_skip.was_moving.take(),
        |tie| tie.kind == Kind::SceneTimer,
        |tie| matches!(tie.kind, Kind::Tween | Kind::Tweener),
    ];
    let (mut moment, mut latest) = (None, None);
    for is_due in phases {
        for tie in ties_of(skip).filter(|it| is_due(it)) {
            // The ties of one source follow each other, and only the first of them moves it.
            let (id, status) = (Some(tie.id), status(&tie));
            // `plan` has made sure of the nodes, but a tween may have been tied since.
            let can_move = || !tie.id.is_ref_counted() || can_move(skip, &tie);
            if id != latest && status.moves() && !tie.has_outcome() && can_move() {
                latest = id;
                let wanted = play_one(skip, &tie, status);
                if !matches!(moment, Some(Moment::NextFrame)) {
                    moment = wanted.or(moment);
                }
            }
        }
    }
    for tie in ties_of(skip).filter(|it| it.has_outcome()) {
        // One wake-up is enough, even for a wait that nobody polls any more.
        tie.in_skip.stuck_in.set(Some(raw::process_frames()));
        tie.wake();
    }
    if let Some(moment) = moment {
        wait(skip, moment);
    }
}

/// Gives the moment that the skip has to wait for. It waits only once for a source that is stuck.
fn play_one(skip: &Skip, tie: &Tie, status: Status) -> Option<Moment> {
    let seconds = match tie.kind {
        _ if skip.hurries() && status == Status::Ending => f64::INFINITY,
        Kind::Audio => FRAME,
        _ => tie.coroutine()?.skip_delta(),
    };
    tie.set_speed(1.0);
    let moment = if is_about_to_be_freed(tie.id) {
        Some(Moment::NextFrame)
    } else {
        tie.source.skip(seconds)
    };
    tie.leave_if_spent();
    let now = matches!(moment, Some(Moment::NextFrame)).then(raw::process_frames);
    let was_stuck = tie.in_skip.stuck_in.replace(now).is_some();
    moment.filter(|_| !was_stuck || now.is_none())
}

/// Sets a skip going again that had come to a stand before this source was played.
pub(super) fn notice_start(tie: &Tie) {
    if let Some(coroutine) = tie.coroutine().filter(|it| it.skip_id().is_some())
        && status(tie) == Status::Ending
    {
        coroutine.wake();
    }
}

/// Keeps a skip that is playing from moving animations on, until a deferred stop has been made.
pub(super) fn note_deferred_stop() {
    if let Some(state) = STATE.if_open() {
        state.skips.resumed.set(None);
    }
}

fn ties_of(skip: &Skip) -> impl Iterator<Item = Rc<Tie>> {
    let ties = STATE.get().ties.list(skip.id());
    ties.filter_map(|it| it.upgrade())
}

/// Gives the source's status, as far as a skip may move the source.
fn status(tie: &Tie) -> Status {
    let is_skipped = |it: &Coroutine| it.skip_id().is_some() && !it.is_frozen() && !it.is_ending();
    let Some(coroutine) = tie.coroutine().filter(is_skipped) else {
        return Status::Still;
    };
    let may_move = match (tie.driver(), tie.origin) {
        (Some(driver), _) => is_skipped(&driver),
        (None, Origin::Await(_)) if !tie.follows(&coroutine) => {
            plain::warn_of_skip(tie, &coroutine);
            false
        }
        (None, Origin::Await(_)) => !tie.is_shared(),
        (None, _) => true,
    };
    if tie.in_skip.stuck_in.get() == Some(raw::process_frames()) {
        Status::Still
    } else if tie.has_outcome() {
        Status::Ending
    } else if may_move {
        tie.source.status()
    } else {
        Status::Still
    }
}

/// Tells whether the source is known not to be in a step of its own further up the call stack.
fn can_move(skip: &Skip, tie: &Tie) -> bool {
    match tie.kind {
        _ if STATE.get().skips.resumed.get() == Some(skip.id()) => true,
        Kind::Player | Kind::Tree | Kind::Sprite => false,
        Kind::Tween | Kind::Tweener => !tween::may_be_in_step(tie.id),
        Kind::SceneTimer | Kind::TimerNode | Kind::Audio => true,
    }
}

fn wait(skip: &Skip, moment: Moment) {
    let skip = skip.clone();
    STATE.get().skips.waiting.borrow_mut().insert(skip.id());
    frame::at(moment, move || {
        let skips = &STATE.get().skips;
        skips.waiting.borrow_mut().remove(&skip.id());
        skips.resumed.set(Some(skip.id()));
        skip.resume();
        skips.resumed.set(None);
    });
}

/// Such a node would not live to see another frame.
fn is_about_to_be_freed(source: InstanceId) -> bool {
    let node = Gd::<Node>::try_from_instance_id(source).ok();
    std::iter::successors(node, |it| it.get_parent()).any(|it| it.is_queued_for_deletion())
}
