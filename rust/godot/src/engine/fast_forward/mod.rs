//! Makes the whole engine play faster.
//!
//! The engine reads its time scale and its physics settings once, as a frame starts. So ours are
//! put in place at the very end of a frame, and the game's come back first thing in the next. With
//! the time scale and the tick rate multiplied alike, a physics tick keeps its length.

mod hooks;
mod plan;
mod screen;
mod settings;
mod tick_rate;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use godot::classes::{Os, SceneTreeTimer};
use godot::prelude::*;

use self::plan::Plan;
use self::screen::Screen;
use self::settings::{Replaced, TIME_SCALE};
use self::tick_rate::{Reading, TickRate};
use super::STATE;
use super::frame::{self, Moment};

/// The stopwatch counts down from this many seconds, which no frame lasts.
const STOPWATCH: f64 = 1e6;

/// One fast-forward. Of several, the fastest counts.
pub trait Demand {
    /// Gives the speed for the next frame, if the fast-forward asks for one. This must run no user
    /// code.
    fn speed(&self) -> Option<f64>;
}

#[derive(Default)]
pub(super) struct FastForward {
    session: RefCell<Option<Rc<Session>>>,
    scripts: RefCell<Option<Rc<hooks::Scripts>>>,
    /// This is the plan of the present frame.
    plan: Cell<Plan>,
    /// The present frame's time has been given to the sounds.
    has_moved_sounds: Cell<bool>,
}

/// A session lasts from the first demand to the end of the first frame without one.
struct Session {
    demands: RefCell<Vec<Weak<dyn Demand>>>,
    /// This timer tells a frame's whole length by the engine's clock, which `--fixed-fps` parts
    /// from the wall's.
    stopwatch: Gd<SceneTreeTimer>,
    tick_rate: RefCell<TickRate>,
    screen: Screen,
    input: hooks::Input,
    /// The game had this time scale as the present frame started.
    time_scale: Cell<f64>,
    /// The latest sleep between two frames took this many seconds.
    sleep: Cell<f64>,
    /// Between two frames, this describes the one that has ended.
    ended: Cell<Option<Reading>>,
    ours: Cell<Option<InPlace>>,
}

/// Our settings for the next frame. Dropping them brings the game's back.
struct InPlace {
    plan: Plan,
    _settings: Vec<Option<Replaced>>,
    _quit: hooks::Quit,
}

/// The demand counts from the next frame on, for as long as it lives. This runs no user code.
pub fn add(demand: Weak<dyn Demand>) {
    let state = STATE.get();
    let mut session = state.fast_forward.session.borrow_mut();
    if session.is_none() && state.phase.get().has_frames() {
        *session = Session::new().map(Rc::new);
    }
    if let Some(session) = &*session {
        session.demands.borrow_mut().push(demand);
    }
}

/// Between two frames, this brings the game's settings back, and gives the next frame the normal pace.
pub fn put_back() {
    with(Session::put_back);
}

/// Gives the factor by which the present frame is faster than it would be without a fast-forward.
pub fn game_speed() -> f64 {
    STATE.get().fast_forward.plan.get().game_speed
}

/// In a frame that is hurried at an infinite speed, the first caller gets the seconds that the frame
/// would last if it were watched.
pub fn take_skipped_seconds() -> Option<f64> {
    let state = STATE.get();
    let (this, clock) = (&state.fast_forward, state.clock.borrow());
    let plan = this.plan.get();
    let is_first = !this.has_moved_sounds.replace(true);
    (is_first && plan.speed == f64::INFINITY).then(|| clock.step * plan.factor)
}

impl FastForward {
    /// Brings the game's settings back. Gives the factor for the frame's unscaled deltas, which
    /// keep to the wall clock unless the whole game is being skipped.
    pub fn start_frame(&self) -> f64 {
        let session = self.session.borrow().clone();
        let plan = session.map(|it| it.start_frame()).unwrap_or_default();
        self.plan.set(plan);
        self.has_moved_sounds.set(false);
        if plan.speed == f64::INFINITY {
            plan.factor
        } else {
            plan.factor / plan.game_speed
        }
    }

    pub fn end_frame(&self) {
        let Some(session) = self.session.borrow().clone() else {
            return;
        };
        session.screen.end_frame();
        let has_demands = || {
            let mut demands = session.demands.borrow_mut();
            demands.retain(|demand| demand.strong_count() > 0);
            !demands.is_empty()
        };
        let scripts = self.scripts();
        session.input.add_relay(&scripts);
        if let Some(interface) = &scripts.interface {
            interface.set_listed(has_demands());
        }
        // The game hears of the interface, and may have begun another fast-forward then.
        if has_demands() {
            session.end_frame(self.plan.get());
        } else {
            self.session.take();
        }
    }

    /// The scripts have to be released before their language is closed.
    pub fn close(&self) {
        self.session.take();
        if let Some(scripts) = self.scripts.take()
            && let Some(interface) = &scripts.interface
        {
            interface.set_listed(false);
        }
    }

    fn scripts(&self) -> Rc<hooks::Scripts> {
        let make = || Rc::new(hooks::Scripts::new());
        self.scripts.borrow_mut().get_or_insert_with(make).clone()
    }
}

impl Session {
    fn new() -> Option<Self> {
        Some(Self {
            demands: RefCell::default(),
            stopwatch: super::new_unscaled_timer(STOPWATCH)?,
            tick_rate: RefCell::default(),
            screen: Screen::new(),
            input: hooks::Input::new(),
            time_scale: Cell::new(TIME_SCALE.get()),
            sleep: Cell::new(0.0),
            ended: Cell::new(None),
            ours: Cell::new(None),
        })
    }

    fn start_frame(&self) -> Plan {
        self.ended.set(None);
        let plan = self.ours.take().map(|ours| ours.plan).unwrap_or_default();
        self.time_scale.set(TIME_SCALE.get());
        if plan.free_length.is_some() && !self.screen.is_time_to_show(plan.speed) {
            // No later moment comes before the drawing.
            let hide = || with(|session| session.screen.hide_frame());
            frame::at(Moment::Timers, move || {
                frame::at(Moment::AfterDeferred, hide)
            });
        }
        plan
    }

    fn end_frame(&self, plan: Plan) {
        let state = STATE.get();
        let clock = state.clock.borrow();
        // The stopwatch misses the frame in which it was made after the timers.
        let length = (STOPWATCH - self.stopwatch.get_time_left()).max(clock.step);
        self.stopwatch.clone().set_time_left(STOPWATCH);
        let dropped = ((length - clock.step) * clock.rate).round();
        let reading = Reading {
            rate: clock.rate,
            length: length.max(1e-5),
            leftover: clock.leftover.clamp(0.0, 1.0),
            scale: self.time_scale.get(),
            kept: 1.0 - dropped / (clock.ticks + dropped).max(1.0),
        };
        self.tick_rate.borrow_mut().take_in(reading);
        self.ended.set(Some(reading));
        self.put_in_place();

        // The sleep makes up for what this frame fell short by. Under `--fixed-fps` that is nothing.
        let wanted = plan.free_length.unwrap_or(0.0);
        self.sleep
            .set((self.sleep.get() + wanted - length).clamp(0.0, wanted));
        if self.sleep.get() > 0.0 {
            Os::singleton().delay_usec((self.sleep.get() * 1e6) as i32);
        }
    }

    fn put_in_place(&self) {
        let Some(now) = self.ended.get() else { return };
        self.put_back();
        let demands = self.demands.borrow();
        let speeds = demands.iter().filter_map(|it| it.upgrade()?.speed());
        if let Some(speed) = speeds.reduce(f64::max).filter(|&speed| speed != 1.0) {
            let present = STATE.get().fast_forward.plan.get();
            let (plan, _settings) =
                present.next(speed, now, &self.tick_rate.borrow(), &self.screen);
            let _quit = hooks::Quit::new();
            self.ours.set(Some(InPlace {
                plan,
                _settings,
                _quit,
            }));
        }
    }

    fn put_back(&self) {
        self.ours.take();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.stopwatch.set_time_left(0.0);
    }
}

fn with(work: impl FnOnce(&Session)) {
    let state = STATE.if_open();
    if let Some(session) = state.and_then(|it| it.fast_forward.session.borrow().clone()) {
        work(&session);
    }
}
