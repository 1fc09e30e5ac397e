//! Random programs, and what is observed of a run.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// Exact in binary, like every length and speed here, so the model needs no rounding.
pub const DELTA: f64 = 0.125;

/// Starts beyond this many do nothing, since scripts may start one another without end.
pub const MAX_COROUTINES: usize = 40;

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
}

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Pause,
    Resume,
    Stop,
    Priority(i32),
    Speed(f64),
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Start(Start),
    Change(Target, Change),
}

#[derive(Clone, Copy, Debug)]
pub enum Line {
    Do(Action),
    NextFrame,
    Frames(u64),
    Seconds(f64),
    /// Does nothing if the target is the coroutine itself.
    Join(Target),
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
    pub live: usize,
}

fn action() -> impl Strategy<Value = Action> {
    let speed = || select(&[1.0, 1.0, 1.0, 1.0, 2.0, 0.5, 0.0][..]);
    let start = (0..SCRIPTS, prop::bool::ANY, prop::bool::ANY, -1..2, speed()).prop_map(
        |(script, at_once, child, priority, speed)| Start {
            script,
            at_once,
            child,
            priority,
            speed,
        },
    );
    let change = prop_oneof![
        2 => Just(Change::Pause),
        4 => Just(Change::Resume),
        1 => Just(Change::Stop),
        1 => (-1..2).prop_map(Change::Priority),
        1 => speed().prop_map(Change::Speed),
    ];
    prop_oneof![
        1 => start.prop_map(Action::Start),
        3 => (0..MAX_COROUTINES, change).prop_map(|(id, change)| Action::Change(id, change)),
    ]
}

pub fn any() -> impl Strategy<Value = Program> {
    let line = prop_oneof![
        8 => action().prop_map(Line::Do),
        5 => Just(Line::NextFrame),
        1 => (0..4u64).prop_map(Line::Frames),
        2 => (0..9u8).prop_map(|halves| Line::Seconds(f64::from(halves) * DELTA / 2.0)),
        1 => (0..MAX_COROUTINES).prop_map(Line::Join),
    ];
    (
        vec(vec(line, 0..24), SCRIPTS),
        vec(vec(action(), 0..4), 1..40),
    )
        .prop_map(|(scripts, frames)| Program { scripts, frames })
}
