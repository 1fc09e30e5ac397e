//! Waits for several things, and trees of coroutines.

use godot::prelude::*;
use godot_coroutines::prelude::*;
use godot_coroutines::wait::Either;

use crate::case::{Case, Started, forever, or_none, outcome, pair, value_after};

#[derive(GodotClass)]
#[class(no_init)]
struct SampleGroups;

#[godot_api]
impl SampleGroups {
    /// Each item waits its number of frames, and gives that number.
    #[func]
    fn all(case: Case, frames: PackedInt64Array) -> Started {
        case.watch(wait::all(sleepers(&frames)))
    }

    /// Gives `[index, value]`.
    #[func]
    fn any(case: Case, frames: PackedInt64Array) -> Started {
        case.watch(async move {
            let (index, value) = wait::any(sleepers(&frames)).await;
            pair(index as i64, value)
        })
    }

    /// The first child fails in frame 1, and the second ends in frame 5.
    #[func]
    fn all_with_a_failure(case: Case) -> Started {
        case.clone().watch(async move {
            let child = || case.build().child();
            let first = child().name("a").try_spawn(value_after(1, Err("no ammo")));
            let results = wait::all([first, child().spawn(value_after(5, 2))]).await;
            results.into_iter().map(outcome).collect::<VarArray>()
        })
    }

    #[func]
    fn both(case: Case, function: Callable, frames: u32) -> Started {
        case.watch(async move {
            let own = value_after(frames.into(), "rust");
            let (called, own) = wait::both(wait::call(&function), own).await;
            pair(outcome(called), own)
        })
    }

    /// Races a signal against a GDScript function.
    #[func]
    fn race(case: Case, source: Signal, function: Callable) -> Started {
        case.watch(async move {
            match wait::race(wait::untyped_signal(&source), wait::call(&function)).await {
                Either::First(value) => pair("signal", or_none(value)),
                Either::Second(result) => pair("function", outcome(result)),
            }
        })
    }

    /// Each level notes its number as its cleanup.
    #[func]
    fn family(case: Case, levels: u32) -> Started {
        case.build().spawn(level(case, 1, levels)).into()
    }

    /// Each coroutine joins the one before, and adds 1 to its result.
    #[func]
    fn chain(case: Case, length: u32) -> Started {
        let mut last = case.build().spawn(value_after(2, 0));
        for _ in 0..length {
            last = case
                .build()
                .try_spawn(async { last.await.map(|sum| sum + 1) });
        }
        case.watch(async { outcome(last.await) })
    }

    /// Two coroutines that wake each other for ever.
    #[func]
    fn ping_pong(case: Case) {
        let (ping, pong) = (async_channel::unbounded(), async_channel::unbounded());
        for (sender, receiver) in [(ping.0, pong.1), (pong.0, ping.1)] {
            case.build().spawn(async move {
                while sender.send(()).await.is_ok() && receiver.recv().await.is_ok() {}
            });
        }
    }

    /// Starts a coroutine that is no child of its own, and waits for ever.
    #[func]
    fn fire_and_forget(case: Case) -> Started {
        case.clone().watch(async move {
            let flash = case.clone();
            case.build().spawn(async move {
                wait::seconds(0.1).await;
                flash.note(flash.now());
            });
            forever().await;
        })
    }

    /// Calls `depth` functions in one another; the innermost awaits the signal, if that is valid.
    #[func]
    fn nested(case: Case, depth: u32, source: Signal) -> Started {
        case.watch(nest(case.clone(), depth, source))
    }

    /// Each coroutine awaits a child that it starts, a hundred levels a frame. Gives the depth.
    #[func]
    fn tower(case: Case, depth: u32) -> Started {
        case.watch(storey(case.clone(), depth))
    }
}

fn sleepers(frames: &PackedInt64Array) -> Vec<impl Future<Output = i64> + use<>> {
    let sleeper = |&count: &i64| value_after(count.cast_unsigned(), count);
    frames.as_slice().iter().map(sleeper).collect()
}

type Boxed<T> = std::pin::Pin<Box<dyn Future<Output = T>>>;

fn level(case: Case, number: u32, last: u32) -> Boxed<()> {
    Box::pin(async move {
        let _cleanup = case.guard(number);
        if number < last {
            let next = level(case.clone(), number + 1, last);
            case.build().child().spawn(next);
        }
        forever().await;
    })
}

async fn nest(case: Case, depth: u32, source: Signal) -> Variant {
    if depth == 0 {
        return or_none(wait::untyped_signal(&source).await);
    }
    let value = Box::pin(nest(case.clone(), depth - 1, source)).await;
    case.note(depth);
    value
}

fn storey(case: Case, left: u32) -> Boxed<u32> {
    Box::pin(async move {
        if left.is_multiple_of(100) {
            wait::next_frame().await;
        }
        if left == 0 {
            return 0;
        }
        let above = case.build().child().spawn(storey(case, left - 1));
        above.await.map_or(0, |height| height + 1)
    })
}
