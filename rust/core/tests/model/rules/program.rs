//! Random programs in which every wait is a race.

use godot_coroutines_core::ProcessMode;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// The length of a frame, also in a skip.
pub const DELTA: f64 = 1.0 / 60.0;

/// Starts beyond this many do nothing. They are few, so that they meet often.
pub const MAX_COROUTINES: usize = 24;

pub const OWNERS: usize = 2;
pub const SIGNALS: usize = 3;
pub const FLAGS: usize = 2;
/// Of each lock.
pub const PERMITS: [usize; 2] = [1, 2];
/// Of each channel.
pub const CAPACITIES: [usize; 3] = [0, 1, 2];

/// Each starts only later ones, so there is one more, which starts none.
const SCRIPTS: usize = 5;

/// A coroutine's place in the order of creation, modulo the number created so far.
pub type Target = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Launch {
    AtOnce,
    Later,
    /// In its owner's queue.
    Enqueued,
}

#[derive(Clone, Copy, Debug)]
pub struct Start {
    pub script: usize,
    pub launch: Launch,
    pub priority: i32,
    pub owner: usize,
    pub mode: ProcessMode,
}

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Pause,
    Resume,
    Stop,
    Skip,
    Speed(f64),
    Mode(ProcessMode),
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Start(Start),
    Change(Target, Change),
    PauseGame(bool),
    HoldOwner(usize, bool),
    Emit(usize),
    SetFlag(usize, bool),
    TrySend(usize),
    Close(usize),
}

/// Lengths of time are in frames at normal speed.
#[derive(Clone, Copy, Debug)]
pub enum Item {
    NextFrame,
    Frames(u32),
    Seconds(f64),
    /// That of a timeout. It stands in no script.
    Limit(f64),
    Until(usize),
    Signal(usize),
    /// It is stopped if it loses.
    Child(Start),
    Join(Target),
    /// The permit is kept until the next wait has ended, or asks for one too.
    Acquire(usize),
    /// The channel, and the value, which is chosen as the wait is made.
    Send(usize, u32),
    Receive(usize),
}

#[derive(Clone, Debug)]
pub enum Wait {
    Alone(Item),
    Race(Item, Item),
    Any(Vec<Item>),
    Timeout(Item, f64),
}

#[derive(Clone, Debug)]
pub enum Line {
    Do(Action),
    OnExit(Action),
    StartChild(Start),
    Wait(Wait),
}

#[derive(Clone, Debug)]
pub struct Program {
    pub scripts: Vec<Vec<Line>>,
    /// What the game does before each frame.
    pub frames: Vec<Vec<Action>>,
}

fn mode() -> impl Strategy<Value = ProcessMode> {
    use ProcessMode::{Always, Disabled, Inherit, Pausable, WhenPaused};
    prop_oneof![
        8 => Just(Inherit),
        5 => Just(Always),
        3 => select(&[Pausable, Pausable, WhenPaused, Disabled][..]),
    ]
}

fn start(first_script: usize) -> impl Strategy<Value = Start> {
    use Launch::{AtOnce, Enqueued, Later};
    let launch = select(&[AtOnce, AtOnce, AtOnce, Later, Enqueued][..]);
    (first_script..=SCRIPTS, launch, -1..2, 0..OWNERS, mode()).prop_map(
        |(script, launch, priority, owner, mode)| Start {
            script,
            launch,
            priority,
            owner,
            mode,
        },
    )
}

fn action(first_script: usize) -> impl Strategy<Value = Action> {
    let change = prop_oneof![
        3 => Just(Change::Pause),
        6 => Just(Change::Resume),
        2 => Just(Change::Stop),
        2 => Just(Change::Skip),
        1 => select(&[1.0, 2.0, 0.5, 0.0][..]).prop_map(Change::Speed),
        2 => mode().prop_map(Change::Mode),
    ];
    let seldom = || prop::bool::weighted(0.4);
    prop_oneof![
        20 => start(first_script).prop_map(Action::Start),
        40 => (0..MAX_COROUTINES, change).prop_map(|(id, change)| Action::Change(id, change)),
        6 => seldom().prop_map(Action::PauseGame),
        10 => (0..OWNERS, seldom()).prop_map(|(id, on)| Action::HoldOwner(id, on)),
        12 => (0..SIGNALS).prop_map(Action::Emit),
        10 => (0..FLAGS, seldom()).prop_map(|(id, on)| Action::SetFlag(id, on)),
        6 => (0..CAPACITIES.len()).prop_map(Action::TrySend),
        1 => (0..CAPACITIES.len()).prop_map(Action::Close),
    ]
}

/// Short, so that ties are common.
fn length() -> impl Strategy<Value = f64> {
    (1..7u8).prop_map(|halves| f64::from(halves) / 2.0)
}

fn timed() -> impl Strategy<Value = Item> {
    prop_oneof![
        Just(Item::NextFrame),
        (1..4u32).prop_map(Item::Frames),
        length().prop_map(Item::Seconds),
    ]
}

fn wait(item: BoxedStrategy<Item>) -> impl Strategy<Value = Wait> {
    prop_oneof![
        item.clone().prop_map(Wait::Alone),
        (item.clone(), item.clone()).prop_map(|(a, b)| Wait::Race(a, b)),
        vec(item, 1..5).prop_map(Wait::Any),
    ]
}

/// A script for each number, and a last one that only waits for time.
fn scripts<S>(script: impl Fn(usize) -> S) -> impl Strategy<Value = Vec<Vec<Line>>>
where
    S: Strategy<Value = Vec<Line>> + 'static,
{
    let last = vec(wait(timed().boxed()).prop_map(Line::Wait), 0..4).boxed();
    let others = (0..SCRIPTS).map(|number| script(number).boxed());
    others.chain([last]).collect::<Vec<_>>()
}

fn script(number: usize) -> impl Strategy<Value = Vec<Line>> {
    let (start, action) = (|| start(number + 1), || action(number + 1));
    let item = prop_oneof![
        8 => timed(),
        2 => (0..FLAGS).prop_map(Item::Until),
        2 => (0..SIGNALS).prop_map(Item::Signal),
        5 => start().prop_map(Item::Child),
        1 => (0..MAX_COROUTINES).prop_map(Item::Join),
        3 => (0..PERMITS.len()).prop_map(Item::Acquire),
        2 => (0..CAPACITIES.len()).prop_map(|channel| Item::Send(channel, 0)),
        2 => (0..CAPACITIES.len()).prop_map(Item::Receive),
    ]
    .boxed();
    let line = prop_oneof![
        6 => action().prop_map(Line::Do),
        1 => action().prop_map(Line::OnExit),
        1 => start().prop_map(Line::StartChild),
        9 => wait(item.clone()).prop_map(Line::Wait),
        2 => (item, length()).prop_map(|(item, limit)| Line::Wait(Wait::Timeout(item, limit))),
    ];
    vec(line, 0..10)
}

pub fn any() -> impl Strategy<Value = Program> {
    (scripts(script), vec(vec(action(0), 0..5), 1..40))
        .prop_map(|(scripts, frames)| Program { scripts, frames })
}

/// Scripts that only wait for time and for their children, so a skip of the first runs them to the
/// end.
pub fn cutscene() -> impl Strategy<Value = Vec<Vec<Line>>> {
    scripts(|number| {
        let child = move || {
            (number + 1..=SCRIPTS, -1..2).prop_map(|(script, priority)| Start {
                script,
                launch: Launch::AtOnce,
                priority,
                owner: 0,
                mode: ProcessMode::Inherit,
            })
        };
        let item = prop_oneof![3 => timed(), 1 => child().prop_map(Item::Child)];
        let line = prop_oneof![
            1 => child().prop_map(Line::StartChild),
            4 => wait(item.boxed()).prop_map(Line::Wait),
        ];
        vec(line, 1..5)
    })
}
