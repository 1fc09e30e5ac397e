//! Adds the shakes of one camera up, and shares its offset with whoever else writes there.
//!
//! The noise lies in the offset, except while the tree steps its tweens: those then neither start
//! from it nor wipe it out. Once a script or an animation is seen to do more than add to the
//! offset, the offset is *contested*, and they never meet the noise again. A Camera2D is then
//! shaken through its viewport's canvas, and a Camera3D has the noise only while it is drawn.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use godot::classes::Viewport;
use godot::classes::tween::TweenPauseMode;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::camera::Camera;
use super::writes::{self, Write};
use crate::engine;
use crate::engine::frame::{self, FrameSignal, Moment};
use crate::raw::{self, Connection};
use crate::waits::STATE;

/// Physics ticks for which noise that has been taken back may still show.
const SETTLING: u64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Callbacks,
    Tweens,
    Drawing,
}

/// The cameras that are shaking.
#[derive(Default)]
pub struct Rigs {
    all: RefCell<FxHashMap<InstanceId, Weak<Rig>>>,
    /// Fires as this frame's next phase begins.
    next: Cell<Option<Connection>>,
}

impl Rigs {
    pub fn begin_frame(&self, frame: FrameSignal) {
        if self.all.borrow().is_empty() {
            return;
        }
        self.enter(Phase::Callbacks);
        if frame == FrameSignal::Process {
            // The timers come just before the tweens.
            let timer = engine::new_timer(0.0);
            let timeout = timer.map(|timer| Signal::from_object_signal(&timer, "timeout"));
            self.at(timeout, Self::begin_tweens);
        }
    }

    fn begin_tweens(&self) {
        if self.all.borrow().is_empty() {
            return;
        }
        self.enter(Phase::Tweens);
        // The youngest tween is stepped last. A deferred call would come too late for the
        // interpolation of a Camera3D.
        let last = engine::new_tween();
        let finished = last.map(|mut tween| {
            tween.set_pause_mode(TweenPauseMode::PROCESS);
            tween.set_ignore_time_scale();
            tween.tween_interval(0.0);
            Signal::from_object_signal(&tween, "finished")
        });
        self.at(finished, |rigs| rigs.enter(Phase::Drawing));
        // Until then, a Camera2D that has moved sets its canvas anew.
        frame::at(Moment::Deferred, || {
            let rigs = STATE.get().rigs.living();
            rigs.iter().for_each(|rig| rig.shift_canvas());
        });
    }

    fn at(&self, signal: Option<Signal>, then: fn(&Self)) {
        let then = move || {
            if let Some(state) = STATE.if_open() {
                then(&state.rigs);
            }
        };
        self.next
            .set(signal.map(|signal| Connection::at_next(signal, then)));
    }

    fn living(&self) -> Vec<Rc<Rig>> {
        self.all
            .borrow()
            .values()
            .filter_map(Weak::upgrade)
            .collect()
    }

    fn enter(&self, phase: Phase) {
        for rig in self.living() {
            rig.phase.set(phase);
            rig.update();
        }
    }
}

struct Rig {
    camera: Camera,
    /// The noise of each layer.
    shares: RefCell<Vec<Weak<Cell<Vector2>>>>,
    phase: Cell<Phase>,
    /// The offset without the noise.
    base: Cell<Vector2>,
    /// What we left in the camera.
    left: Cell<Vector2>,
    /// The physics tick from which it is shaken again, once its offset is contested.
    contested: Cell<Option<u64>>,
    /// A canvas that we have shifted, with its transform before and after.
    shifted: Cell<Option<(Gd<Viewport>, Transform2D, Transform2D)>>,
}

impl Rig {
    fn noise(&self) -> Vector2 {
        if self.contested.get() > Some(raw::physics_frames()) {
            return Vector2::ZERO;
        }
        let shares = self.shares.borrow();
        shares
            .iter()
            .filter_map(Weak::upgrade)
            .map(|it| it.get())
            .sum()
    }

    fn update(&self) {
        let Some(found) = self.camera.offset() else {
            return;
        };
        self.take_in(found);
        let shows = match (self.phase.get(), self.contested.get()) {
            (Phase::Tweens, _) => false,
            (_, None) => true,
            (phase, Some(_)) => phase == Phase::Drawing && !self.camera.is_flat(),
        };
        let noise = if shows { self.noise() } else { Vector2::ZERO };
        self.left.set(self.base.get() + noise);
        if self.left.get() != found {
            self.camera.set_offset(self.left.get());
        }
    }

    fn take_in(&self, found: Vector2) {
        let (base, left) = (self.base.get(), self.left.get());
        if left == base {
            return self.base.set(found);
        }
        let (base, write) = writes::interpret(base, left, found);
        self.base.set(base);
        if write != Write::Added && self.contested.get().is_none() {
            // Noise may linger in a wrong guess, and then in what the camera interpolates from.
            let delays = [write == Write::Unclear, self.camera.is_interpolated()];
            let ticks = SETTLING * delays.map(u64::from).iter().sum::<u64>();
            self.contested.set(Some(raw::physics_frames() + ticks));
        }
    }

    fn shift_canvas(&self) {
        self.restore_canvas();
        if let Some(mut viewport) = self.contested.get().and_then(|_| self.camera.canvas()) {
            let before = viewport.get_canvas_transform();
            let after = before.translated_local(-self.noise());
            viewport.set_canvas_transform(after);
            self.shifted.set(Some((viewport, before, after)));
        }
    }

    /// The camera does so itself, but not in every frame.
    fn restore_canvas(&self) {
        if let Some((mut viewport, before, after)) = self.shifted.take()
            && viewport.is_instance_valid()
            && viewport.get_canvas_transform() == after
        {
            viewport.set_canvas_transform(before);
        }
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.restore_canvas();
        if let Some(state) = STATE.if_open() {
            state.rigs.all.borrow_mut().remove(&self.camera.id());
        }
    }
}

/// One shake's share of a camera's noise, which is taken back on drop.
pub struct Layer {
    rig: Rc<Rig>,
    share: Rc<Cell<Vector2>>,
}

impl Layer {
    pub fn on(camera: Camera) -> Self {
        let state = STATE.get();
        let mut all = state.rigs.all.borrow_mut();
        let slot = all.entry(camera.id()).or_default();
        let rig = slot.upgrade().unwrap_or_else(|| {
            Rc::new(Rig {
                camera,
                shares: RefCell::default(),
                phase: Cell::new(Phase::Callbacks),
                base: Cell::default(),
                left: Cell::default(),
                contested: Cell::default(),
                shifted: Cell::default(),
            })
        });
        *slot = Rc::downgrade(&rig);
        let share = Rc::default();
        let mut shares = rig.shares.borrow_mut();
        shares.retain(|share| share.strong_count() > 0);
        shares.push(Rc::downgrade(&share));
        drop(shares);
        Self { rig, share }
    }

    pub fn set(&self, share: Vector2) {
        self.share.set(share);
        self.rig.update();
    }
}

impl Drop for Layer {
    fn drop(&mut self) {
        self.set(Vector2::ZERO);
    }
}
