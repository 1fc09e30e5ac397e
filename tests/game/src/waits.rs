//! One coroutine for each single wait. Their results are `[value, frame]`.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use godot::classes::{AnimationPlayer, Engine, Tween};
use godot::prelude::*;
use godot_coroutines::prelude::*;

use crate::case::{Case, Started, or_none, outcome};

#[derive(GodotClass)]
#[class(no_init)]
struct SampleWaits;

#[godot_api]
impl SampleWaits {
    #[func]
    fn next_frame(case: Case) -> Started {
        case.watch(wait::next_frame())
    }

    #[func]
    fn frames(case: Case, count: u32) -> Started {
        case.watch(wait::frames(count.into()))
    }

    /// Gives whether it resumed inside a physics frame.
    #[func]
    fn physics_frames(case: Case, count: u32) -> Started {
        case.watch(async move {
            wait::physics_frames(count.into()).await;
            Engine::singleton().is_in_physics_frame()
        })
    }

    #[func]
    fn end_of_frame(case: Case) -> Started {
        case.clone().watch(async move {
            wait::end_of_frame().await;
            case.note("end of frame");
        })
    }

    /// Waits for each length in turn.
    #[func]
    fn seconds(case: Case, lengths: PackedFloat64Array) -> Started {
        case.watch(async move {
            for &length in lengths.as_slice() {
                wait::seconds(length).await;
            }
        })
    }

    /// Blocks for `stall` seconds, and then gives the seconds that the wait took.
    #[func]
    fn real_seconds(case: Case, stall: f64, seconds: f64) -> Started {
        case.watch(async move {
            std::thread::sleep(Duration::from_secs_f64(stall));
            let began = Instant::now();
            wait::real_seconds(seconds).await;
            began.elapsed().as_secs_f64()
        })
    }

    #[func]
    fn intervals(case: Case, count: u32, period: f64) -> Started {
        case.watch(async move {
            for _ in 0..count {
                wait::interval(period).await;
            }
        })
    }

    /// Gives false on timeout.
    #[func]
    fn until(case: Case, predicate: Callable, timeout: f64) -> Started {
        let until = wait::until(move || predicate.call(&[]).booleanize());
        case.watch(async move { wait::timeout(timeout, until).await.is_some() })
    }

    #[func]
    fn as_long_as(case: Case, predicate: Callable) -> Started {
        case.watch(wait::while_(move || predicate.call(&[]).booleanize()))
    }

    /// A custom wait of one second per character.
    #[func]
    fn read(case: Case, text: GString) -> Started {
        let mut left = text.len() as f64;
        case.watch(wait::each_frame(move |delta| {
            left -= delta;
            match left < 1e-6 {
                true => ControlFlow::Break(text.clone()),
                false => ControlFlow::Continue(()),
            }
        }))
    }

    /// Notes the frame before, between and after waits of 1, 10 and 1 frames.
    #[func]
    fn log_frames(case: Case) -> Started {
        case.clone().watch(async move {
            case.note(case.now());
            wait::next_frame().await;
            case.note(case.now());
            wait::frames(10).await;
            case.note(case.now());
            wait::next_frame().await;
            case.note(case.now());
        })
    }

    #[func]
    fn emission(case: Case, source: Signal) -> Started {
        let emission = wait::untyped_signal(&source);
        case.watch(async { or_none(emission.await) })
    }

    /// A typed signal of an engine class. Gives the child's name.
    #[func]
    fn child_entered(case: Case, parent: Gd<Node>) -> Started {
        let entered = wait::signal(&parent.signals().child_entered_tree());
        case.watch(async { or_none(entered.await.map(|(child,)| child.get_name())) })
    }

    #[func]
    fn tween(case: Case, tween: Gd<Tween>) -> Started {
        case.watch(wait::tween(&tween))
    }

    #[func]
    fn animation(case: Case, player: Gd<AnimationPlayer>, name: StringName) -> Started {
        case.watch(wait::animation(&player, name))
    }

    #[func]
    fn move_to(case: Case, node: Gd<Node>, target: Variant, duration: f64) -> Started {
        case.watch(wait::move_to(&node, target, duration))
    }

    #[func]
    fn resource(case: Case, path: GString) -> Started {
        case.watch(wait::resource(path))
    }

    /// Notes each step of the progress.
    #[func]
    fn resource_with_progress(case: Case, path: GString) -> Started {
        let noting = case.clone();
        case.watch(wait::resource_with_progress(path, move |part| {
            noting.note(part);
        }))
    }

    /// Gives whether the work ran on another thread, and the next line on this one.
    #[func]
    fn thread(case: Case) -> Started {
        let main = std::thread::current().id();
        case.watch(async move {
            let worker = wait::thread(|| std::thread::current().id()).await;
            let urgent = wait::high_priority_thread(|| std::thread::current().id()).await;
            worker != main && urgent != main && std::thread::current().id() == main
        })
    }

    /// Notes the frame of each piece of work.
    #[func]
    fn checkpoints(case: Case, pieces: u32, usec_each: u32) -> Started {
        case.clone().watch(async move {
            for _ in 0..pieces {
                std::thread::sleep(Duration::from_micros(usec_each.into()));
                case.note(case.now());
                wait::checkpoint().await;
            }
        })
    }

    #[func]
    fn call_script(case: Case, function: Callable) -> Started {
        case.watch(async move { outcome(wait::call(&function).await) })
    }

    #[func]
    fn join(case: Case, handle: Started) -> Started {
        let join = wait::join(&handle);
        case.watch(async { outcome(join.await) })
    }

    /// Notes 1 to 4, each after a wait of another kind.
    #[func]
    fn cutscene(case: Case, actor: Gd<Node2D>, player: Gd<AnimationPlayer>) -> Started {
        case.clone().watch(async move {
            let (mut actor, mut player) = (actor, player);
            wait::seconds(0.5).await;
            case.note(1);
            let mut tween = actor.create_tween().expect("the actor is in the tree");
            tween.tween_property(&actor, "rotation", &1.0.to_variant(), 0.5);
            wait::tween(&tween).await;
            case.note(2);
            player.play_ex().name("slide").done();
            wait::animation(&player, "slide").await;
            case.note(3);
            wait::move_to(&actor, Vector2::new(7.0, 9.0), 0.5).await;
            case.note(4);
        })
    }
}
