//! Coroutines that panic, fail, or are given what no longer exists.

use godot::classes::{AnimationPlayer, Camera2D};
use godot::obj::NewAlloc;
use godot::prelude::*;
use godot_coroutines::prelude::*;
use godot_coroutines::{current, on_exit};

use crate::case::{Case, Started, forever, outcome, pair, value_after};

#[derive(GodotClass)]
#[class(no_init)]
struct SampleFailures;

#[godot_api]
impl SampleFailures {
    /// Panics in frame 1, after noting where. Notes "cleanup" too.
    #[func]
    fn panic(case: Case) -> Started {
        case.clone().watch(async move {
            let _cleanup = case.guard("cleanup");
            wait::next_frame().await;
            case.note(format!("{}:{}", file!(), line!() + 1));
            assert!(current().is_none(), "out of cheese");
        })
    }

    /// Notes where it is going to panic.
    #[func]
    fn panic_on_worker(case: Case) -> Started {
        case.note(format!("{}:{}", file!(), line!() + 1));
        case.watch(wait::thread(|| -> bool { panic!("out of cheese") }))
    }

    #[func]
    fn panic_in_predicate(case: Case) -> Started {
        case.clone().watch(wait::until(move || {
            case.note("asked");
            assert!(case.now().to::<i64>() < 1, "out of cheese");
            false
        }))
    }

    /// Notes "cleanup" from the cleanup that follows the one that panics.
    #[func]
    fn panic_in_cleanup(case: Case) -> Started {
        case.clone().watch(async move {
            on_exit(move || case.note("cleanup"));
            on_exit(|| panic!("out of cheese"));
            forever().await;
        })
    }

    #[func]
    fn parse(case: Case, text: String) -> Started {
        let parse = value_after(1, text.parse::<i64>());
        case.runner().try_spawn(&case.0, parse).into()
    }

    #[func]
    fn fail(case: Case, message: String) -> Started {
        case.watch(wait::fail::<()>(message))
    }

    #[func]
    fn join_itself(case: Case) -> Started {
        case.watch(async { outcome(current().expect("it is running").ended().await) })
    }

    /// Each start is nested in the one before; notes the depth of each that ran.
    #[func]
    fn nest_starts(case: Case, depth: u32) {
        nest_starts(case, 1, depth);
    }

    /// gdext refuses the worker. With `experimental-threads` the library would, and this would give
    /// a count of 0 and the error.
    #[func]
    fn start_on_worker(case: Case) -> Started {
        let id = case.runner().instance_id();
        case.watch(async move {
            let (count, error) = wait::thread(move || {
                let runner = Gd::<CoroutineRunner>::from_instance_id(id);
                (
                    runner.count(),
                    runner.build_unowned().spawn(forever()).error(),
                )
            })
            .await;
            pair(count as u32, error.unwrap_or_default())
        })
    }

    /// Gives whether the worker got a runner that is alive.
    #[func]
    fn global_on_worker(case: Case) -> Started {
        case.watch(wait::thread(|| {
            CoroutineRunner::global().is_instance_valid()
        }))
    }

    #[func]
    fn for_freed_owner(case: Case) -> Started {
        case.runner().spawn(&freed::<Node>(), forever()).into()
    }

    #[func]
    fn shake_freed_camera(case: Case) -> Started {
        let camera = freed::<Camera2D>();
        case.runner().shake(&camera, 1.0, 1.0, 30.0).into()
    }

    /// Notes the runner's count.
    #[func]
    fn on_freed_runner(case: Case) -> Started {
        let runner = freed::<CoroutineRunner>();
        runner.advance(1.0);
        let handle = runner.spawn(&case.0, forever());
        case.note(runner.count() as u32);
        handle.into()
    }

    /// Gives what `move_to` and `animation` make of freed nodes.
    #[func]
    fn wait_on_freed_nodes(case: Case) -> Started {
        case.watch(async {
            let moved = wait::move_to(&freed::<Node2D>(), Vector2::ONE, 1.0).await;
            let played = wait::animation(&freed::<AnimationPlayer>(), "slide").await;
            pair(moved, played)
        })
    }
}

fn freed<T: NewAlloc + Inherits<Node>>() -> Gd<T> {
    let node = T::new_alloc();
    node.clone().upcast::<Node>().free();
    node
}

fn nest_starts(case: Case, depth: u32, last: u32) {
    case.build().at_once().spawn(async move {
        case.note(depth);
        if depth < last {
            nest_starts(case, depth + 1, last);
        }
    });
}
