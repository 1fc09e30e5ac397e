//! Random programs, and what is observed of a run.

use godot_coroutines_core::ProcessMode;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// Exact in binary, like every length and speed here, so the model needs no rounding.
pub const DELTA: f64 = 0.125;

/// Starts beyond this many do nothing, since scripts may start one another without end.
pub const MAX_COROUTINES: usize = 40;

pub const OWNERS: usize = 3;

const SCRIPTS: usize = 5;

/// A coroutine's place in start order, modulo the number started so far.
pub type Target = usize;

#[derive(Clone, Copy, Debug)]
pub struct Start {
    pub script: usize,
    pub at_once: bool,
    /// Has no effect outside a coroutine.
    pub child: bool,
    pub priority: i32,
    pub speed: f64,
    pub owner: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Pause,
    Resume,
    Stop,
    Priority(i32),
    Speed(f64),
    Mode(ProcessMode),
    DrivesSources(bool),
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Start(Start),
    Change(Target, Change),
    PauseGame(bool),
    HoldOwner(usize, bool),
    StopOwnedBy(usize),
}

#[derive(Clone, Copy, Debug)]
pub enum Line {
    Do(Action),
    NextFrame,
    Frames(u64),
    Seconds(f64),
    /// Does nothing if the target is the coroutine itself.
    Join(Target),
    /// One that catches up.
    Interval(f64),
    /// Waits this many frames, for at most this many seconds.
    Timeout(u64, f64),
    /// Makes a guard in place of the coroutine's previous one.
    Guard,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub scripts: Vec<Vec<Line>>,
    /// What the game does before each frame.
    pub frames: Vec<Vec<Action>>,
}

/// What happened in one frame, and in the game's actions before it.
#[derive(Debug, Default, PartialEq)]
pub struct Frame {
    /// The coroutine of each poll, in order.
    pub polls: Vec<usize>,
    /// The coroutine and number of each line that was begun, in order.
    pub lines: Vec<(usize, usize)>,
    /// The coroutines whose futures were dropped, sorted.
    pub drops: Vec<usize>,
    /// The coroutine and line of each guard that cleaned up, sorted.
    pub releases: Vec<(usize, usize)>,
    /// The coroutines whose timeouts came first, in order.
    pub timeouts: Vec<usize>,
    pub live: usize,
    /// Whether each live coroutine drives its sources.
    pub driving: Vec<bool>,
}

fn action() -> impl Strategy<Value = Action> {
    let speed = || select(&[1.0, 1.0, 1.0, 1.0, 2.0, 0.5, 0.0][..]);
    let flag = prop::bool::ANY;
    let start = (0..SCRIPTS, flag, flag, -1..2, speed(), 0..OWNERS).prop_map(
        |(script, at_once, child, priority, speed, owner)| Start {
            script,
            at_once,
            child,
            priority,
            speed,
            owner,
        },
    );
    use ProcessMode::{Always, Disabled, Inherit, Pausable, WhenPaused};
    let mode = select(&[Inherit, Inherit, Pausable, WhenPaused, Always, Disabled][..]);
    let change = prop_oneof![
        2 => Just(Change::Pause),
        4 => Just(Change::Resume),
        1 => Just(Change::Stop),
        1 => (-1..2).prop_map(Change::Priority),
        1 => speed().prop_map(Change::Speed),
        2 => mode.prop_map(Change::Mode),
        1 => prop::bool::ANY.prop_map(Change::DrivesSources),
    ];
    prop_oneof![
        8 => start.prop_map(Action::Start),
        24 => (0..MAX_COROUTINES, change).prop_map(|(id, change)| Action::Change(id, change)),
        2 => flag.prop_map(Action::PauseGame),
        3 => (0..OWNERS, prop::bool::weighted(0.3)).prop_map(|(id, on)| Action::HoldOwner(id, on)),
        1 => (0..OWNERS).prop_map(Action::StopOwnedBy),
    ]
}

pub fn any() -> impl Strategy<Value = Program> {
    let length = || (1..5u8).prop_map(|halves| f64::from(halves) * DELTA / 2.0);
    let line = prop_oneof![
        8 => action().prop_map(Line::Do),
        5 => Just(Line::NextFrame),
        1 => (0..4u64).prop_map(Line::Frames),
        2 => (0..9u8).prop_map(|halves| Line::Seconds(f64::from(halves) * DELTA / 2.0)),
        1 => (0..MAX_COROUTINES).prop_map(Line::Join),
        3 => length().prop_map(Line::Interval),
        1 => (1..4u64, length()).prop_map(|(frames, limit)| Line::Timeout(frames, limit)),
        1 => Just(Line::Guard),
    ];
    (
        vec(vec(line, 0..24), SCRIPTS),
        vec(vec(action(), 0..4), 1..40),
    )
        .prop_map(|(scripts, frames)| Program { scripts, frames })
}
