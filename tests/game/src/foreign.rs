//! Futures of other crates, which know nothing of the scheduler.

use std::rc::Rc;
use std::time::Duration;

use futures_lite::{StreamExt, future, stream};
use godot::prelude::*;
use godot_coroutines::prelude::*;

use crate::case::{Case, Started, or_none, pair, value_after};
use crate::enemy::SampleEnemy;

#[derive(GodotClass)]
#[class(no_init)]
struct SampleForeign;

#[godot_api]
impl SampleForeign {
    /// gdext's own future of a signal.
    #[func]
    fn gdext_signal(case: Case, enemy: Gd<SampleEnemy>) -> Started {
        let hit = enemy.signals().hit().to_fallible_future();
        case.watch(async { or_none(hit.await.ok().map(|(damage, _)| damage)) })
    }

    /// gdext's own executor awaits a coroutine, and notes its result.
    #[func]
    fn gdext_task(case: Case) {
        let answer = case.build().spawn(value_after(2, 42));
        godot::task::spawn(async move { case.note(crate::case::outcome(answer.await)) });
    }

    /// Notes the numbers that a thread sends, one at a time.
    #[func]
    fn channel(case: Case, count: u32) -> Started {
        let (sender, receiver) = async_channel::bounded(1);
        std::thread::spawn(move || {
            (0..count).try_for_each(|number| {
                std::thread::sleep(Duration::from_millis(1));
                futures_lite::future::block_on(sender.send(number))
            })
        });
        case.clone().watch(async move {
            while let Ok(number) = receiver.recv().await {
                case.note(number);
            }
        })
    }

    /// Gives the winner of a race, then the sum of a stream and the other half of a zip.
    #[func]
    fn combinators(case: Case) -> Started {
        case.watch(async {
            let winner = future::or(value_after(9, "slow"), value_after(2, "fast")).await;
            future::yield_now().await;
            let numbers = stream::iter(1..=3).then(|number| value_after(1, number));
            let sum = numbers.fold(0, |sum, number| sum + number);
            let (sum, other) = future::zip(sum, value_after(2, "zipped")).await;
            pair(winner, pair(sum, other))
        })
    }

    /// Each holds one lock for five frames. They give the number of their turn.
    #[func]
    fn take_turns(case: Case, count: u32) -> Array<Started> {
        let turns = Rc::new(async_lock::Mutex::new(0));
        let start = |_| {
            let turns = turns.clone();
            case.watch(async move {
                let mut turn = turns.lock().await;
                wait::frames(5).await;
                *turn += 1;
                *turn
            })
        };
        (0..count).map(start).collect()
    }
}
