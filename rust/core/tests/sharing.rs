//! Random coroutines share channels and a lock, under random stops, pauses, timeouts and races.
//!
//! The seed is fixed. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen the search.

mod common;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;

use common::{DELTA, OnDrop, Rig, rig};
use godot_coroutines_core::{Channel, Coroutine, Lock, Owner, wait};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, contextualize_config};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Want {
    Send(usize),
    Receive(usize),
    /// A permit, to hold for so many frames.
    Permit(u64),
}

/// A race of some wants, with a limit in frames.
type Round = (Vec<Want>, Option<u32>);

#[derive(Clone, Debug)]
enum Action {
    Start(Vec<Round>, i32),
    Stop(Index),
    Pause(Index),
    Resume(Index),
    Hold(Index, bool),
    TrySend(usize),
    Frame,
}

fn actions() -> impl Strategy<Value = Vec<Action>> {
    let want = prop_oneof![
        (0..2_usize).prop_map(Want::Send),
        (0..2_usize).prop_map(Want::Receive),
        (0..3_u64).prop_map(Want::Permit),
    ];
    let round = (vec(want, 1..4), proptest::option::of(0..4_u32));
    let action = prop_oneof![
        4 => (vec(round, 1..5), 0..3).prop_map(|(rounds, rank)| Action::Start(rounds, rank)),
        1 => any::<Index>().prop_map(Action::Stop),
        2 => any::<Index>().prop_map(Action::Pause),
        2 => any::<Index>().prop_map(Action::Resume),
        2 => any::<(Index, bool)>().prop_map(|(whom, held)| Action::Hold(whom, held)),
        2 => (0..2_usize).prop_map(Action::TrySend),
        4 => Just(Action::Frame),
    ];
    vec(action, 0..60)
}

/// What the coroutines share, and what they have seen of it.
struct World {
    channels: [Channel<u32>; 2],
    lock: Lock,
    /// The values whose sends have ended and whose receives have not.
    expected: [RefCell<VecDeque<u32>>; 2],
    next_value: Cell<u32>,
    holders: Cell<usize>,
}

/// What a round has come to. It is looked at only after the race, so a loser's effect would show.
enum Got {
    Sent(usize, u32),
    Received(usize, Option<u32>),
    Permit(godot_coroutines_core::Guard, u64),
}

type Wants = Rc<RefCell<Vec<Want>>>;

impl World {
    fn value(&self) -> u32 {
        self.next_value.replace(self.next_value.get() + 1)
    }

    async fn get(&self, want: Want) -> Got {
        match want {
            Want::Send(to) => {
                let value = self.value();
                self.channels[to].send(value).await.unwrap();
                Got::Sent(to, value)
            }
            Want::Receive(from) => Got::Received(from, self.channels[from].receive().await),
            Want::Permit(frames) => Got::Permit(self.lock.acquire().await, frames),
        }
    }

    fn race<'a>(&'a self, wants: &'a [Want]) -> Pin<Box<dyn Future<Output = Got> + 'a>> {
        match *wants {
            [only] => Box::pin(self.get(only)),
            [a, b] => Box::pin(async move {
                let (wait::Either::First(got) | wait::Either::Second(got)) =
                    wait::race(self.get(a), self.get(b)).await;
                got
            }),
            _ => Box::pin(async { wait::any(wants.iter().map(|&it| self.get(it))).await.1 }),
        }
    }

    async fn play(self: Rc<Self>, rounds: Vec<Round>, waiting: Wants) {
        for (wants, limit) in rounds {
            let seconds = limit.map_or(f64::INFINITY, |frames| f64::from(frames) * DELTA);
            waiting.replace(wants.clone());
            let got = wait::timeout(seconds, self.race(&wants)).await;
            waiting.take();
            match got {
                Some(Got::Sent(to, value)) => self.expected[to].borrow_mut().push_back(value),
                Some(Got::Received(from, value)) => {
                    assert_eq!(value, self.expected[from].borrow_mut().pop_front());
                }
                Some(Got::Permit(_guard, frames)) => {
                    self.holders.update(|count| count + 1);
                    assert!(self.holders.get() <= self.lock.permits());
                    let world = self.clone();
                    let _left = OnDrop::new(move || world.holders.update(|count| count - 1));
                    if frames > 0 {
                        wait::frames(frames).await;
                    }
                }
                None => {}
            }
        }
    }

    fn check_books(&self) {
        for (channel, expected) in self.channels.iter().zip(&self.expected) {
            assert_eq!(channel.len(), expected.borrow().len());
            assert!(channel.len() <= channel.capacity() || channel.capacity() == 0);
        }
        let held = format!(
            "Lock({} of {} held)",
            self.holders.get(),
            self.lock.permits()
        );
        assert_eq!(format!("{:?}", self.lock), held);
    }

    /// After a frame, nobody who could go on is still waiting.
    fn check_waiters(&self, players: &[(Coroutine, Wants)]) {
        let active = players.iter().filter(|(it, _)| !it.is_frozen());
        let wants: Vec<_> = active.flat_map(|it| it.1.borrow().clone()).collect();
        for &want in &wants {
            let could = match want {
                Want::Send(to) if wants.contains(&Want::Receive(to)) => true,
                Want::Send(to) => self.channels[to].len() < self.channels[to].capacity(),
                Want::Receive(from) => !self.channels[from].is_empty(),
                Want::Permit(_) => self.holders.get() < self.lock.permits(),
            };
            assert!(!could, "{want:?} is left waiting");
        }
    }
}

fn act(rig: &Rig, world: &Rc<World>, players: &mut Vec<(Coroutine, Wants)>, action: Action) {
    let pick = |whom: Index| (!players.is_empty()).then(|| whom.get(players).0.clone());
    match action {
        Action::Start(rounds, priority) => {
            let waiting = Wants::default();
            let builder = rig.build().owner(Owner::new()).priority(priority).at_once();
            let player = builder.spawn(world.clone().play(rounds, waiting.clone()));
            players.push((player.untyped(), waiting));
        }
        Action::Stop(whom) => pick(whom).iter().for_each(Coroutine::stop),
        Action::Pause(whom) => pick(whom).iter().for_each(Coroutine::pause),
        Action::Resume(whom) => pick(whom).iter().for_each(Coroutine::resume),
        Action::Hold(whom, held) => {
            let owner = pick(whom).and_then(|player| player.owner());
            owner.iter().for_each(|owner| owner.set_held(held));
        }
        Action::TrySend(to) => {
            let value = world.value();
            if world.channels[to].try_send(value).is_ok() {
                world.expected[to].borrow_mut().push_back(value);
            }
        }
        Action::Frame => {
            rig.run(1);
            world.check_waiters(players);
        }
    }
    world.check_books();
}

fn config() -> ProptestConfig {
    contextualize_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..ProptestConfig::default()
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn nothing_is_lost_doubled_reordered_exceeded_or_left_waiting(
        capacities in [0..3_usize, 0..3_usize],
        permits in 1..4_usize,
        actions in actions(),
    ) {
        // A failed assertion inside a coroutine is logged, which fails the rig.
        let (rig, _) = rig();
        let world = Rc::new(World {
            channels: capacities.map(Channel::new),
            lock: Lock::new(permits),
            expected: Default::default(),
            next_value: Cell::new(0),
            holders: Cell::new(0),
        });
        let mut players = Vec::new();
        for action in actions.into_iter().chain([Action::Frame]) {
            act(&rig, &world, &mut players, action);
        }
        rig.stop_all();
        let guards: Vec<_> = std::iter::from_fn(|| world.lock.try_acquire()).collect();
        prop_assert_eq!(guards.len(), permits);
        let rest = |from: usize| vec![(vec![Want::Receive(from)], None); world.channels[from].len()];
        rig.start(world.clone().play([rest(0), rest(1)].concat(), Wants::default()));
        prop_assert!(world.expected.iter().all(|it| it.borrow().is_empty()));
    }
}
