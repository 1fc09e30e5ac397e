//! Starting, stopping, joining and finding coroutines from Rust.

use godot::classes::Camera2D;
use godot::prelude::*;
use godot_coroutines::prelude::*;
use godot_coroutines::{Coroutine, current, on_exit};

use crate::case::{Case, Started, forever, or_none, outcome, pair, value_after};

#[derive(GodotClass)]
#[class(no_init)]
struct SampleControl;

#[godot_api]
impl SampleControl {
    #[func]
    fn log_around_start(case: Case, at_once: bool) -> Started {
        let (builder, body) = (case.build(), case.clone());
        let builder = if at_once { builder.at_once() } else { builder };
        case.note("before");
        let handle = builder.spawn(async move {
            body.note("body");
            42
        });
        case.note("after");
        handle.into()
    }

    /// Stops itself, or everything, in frame 1; its cleanups note 1 to 3.
    #[func]
    fn stop_from_inside(case: Case, everything: bool) -> Started {
        case.clone().watch(async move {
            for number in [3, 2] {
                let case = case.clone();
                on_exit(move || case.note(number));
            }
            let _dropped_first = case.guard(1);
            wait::next_frame().await;
            match current() {
                Some(this) if !everything => this.stop(),
                _ => drop(case.runner().stop_all()),
            }
            case.note("ran on");
            wait::next_frame().await;
            case.note("too far");
        })
    }

    /// Three join before the end and one after it; each notes `[result, frame]`.
    #[func]
    fn joiners(case: Case) {
        let answer = case.build().spawn(value_after(3, 42));
        for delay in [1, 1, 2, 5] {
            let (case, answer) = (case.clone(), answer.clone());
            case.build().spawn(async move {
                wait::frames(delay).await;
                case.note(pair(outcome(answer.join().await), case.now()));
            });
        }
    }

    /// Notes "top", and gives 42 three frames later.
    #[func]
    fn restartable(case: Case) -> Started {
        restartable(case).into()
    }

    /// Notes what a typed handle tells at each point of its life.
    #[func]
    fn steer(case: Case) -> Started {
        case.clone().watch(async move {
            let report = |handle: &Handle<i64>| {
                case.note(pair(
                    format!("{:?}", handle.state()),
                    or_none(handle.result()),
                ));
            };
            let first = restartable(case.clone());
            wait::frames(1).await;
            first.pause();
            wait::frames(5).await;
            report(&first);
            first.resume();
            report(&first);
            let second = first.restart().expect("it has a factory");
            case.note(outcome(first.await));
            second.skip();
            case.note(outcome(second.clone().untyped().ended().await));
            report(&second);
            let plain = case.build().spawn(value_after(1, 7));
            case.note(plain.restart().is_none());
            outcome(plain.await)
        })
    }

    /// Gives its owner's class, two frames later.
    #[func]
    fn work_for_temporary(case: Case) -> Started {
        let owner = RefCounted::new_gd();
        let id = owner.instance_id();
        case.note(id.to_i64());
        let work = async move {
            wait::frames(2).await;
            Gd::<Object>::from_instance_id(id).get_class()
        };
        case.runner().spawn(&owner, work).into()
    }

    /// Waits for ever with a RefCounted local, whose id it notes.
    #[func]
    fn hoard(case: Case, owner: Gd<Object>) -> Started {
        let builder = case.runner().build(&owner).at_once();
        let hoard = async move {
            let local = RefCounted::new_gd();
            case.note(local.instance_id().to_i64());
            forever().await;
        };
        builder.spawn(hoard).into()
    }

    #[func]
    fn give(case: Case, node: Gd<Node>) -> Started {
        case.build().spawn(value_after(1, node)).into()
    }

    #[func]
    fn start_script(case: Case, function: Callable) -> Started {
        case.runner().start(&function)
    }

    #[func]
    fn shake(case: Case, camera: Gd<Camera2D>, duration: f64, magnitude: f64) -> Started {
        let runner = case.runner();
        runner.shake(&camera, duration, magnitude, 30.0).into()
    }

    #[func]
    fn advance(runner: Gd<CoroutineRunner>, delta: f64) {
        runner.advance(delta);
    }

    #[func]
    fn stop_all(runner: Gd<CoroutineRunner>) -> u32 {
        runner.stop_all() as u32
    }

    #[func]
    fn stop(handle: Started) {
        handle.coroutine().stop();
    }

    /// The count, then the ids of all coroutines and of those that each query finds.
    #[func]
    fn find(case: Case, owner: Gd<Object>, name: String, tag: String) -> VarArray {
        let runner = case.runner();
        let ids = |found: Vec<Coroutine>| {
            let ids = found.iter().map(|found| found.id().cast_signed());
            ids.collect::<Vec<_>>().to_variant()
        };
        VarArray::from_iter([
            (runner.count() as u32).to_variant(),
            ids(runner.coroutines()),
            ids(runner.owned_by(&owner)),
            ids(runner.named(&owner, &name)),
            ids(runner.tagged(&tag)),
        ])
    }
}

fn restartable(case: Case) -> Handle<i64> {
    case.build().spawn_restartable(move || {
        let case = case.clone();
        async move {
            case.note("top");
            value_after(3, 42).await
        }
    })
}
