//! Locks, promises, channels and queues that are shared with GDScript.

use godot::prelude::*;
use godot_coroutines::prelude::*;
use godot_coroutines::{
    Channel, CoroutineChannel, CoroutineLock, CoroutinePromise, SharedValue, listen, listen_untyped,
};

use crate::case::{Case, Started, forever, or_none};

struct DropWitness(Case, std::thread::ThreadId);

impl Drop for DropWitness {
    fn drop(&mut self) {
        self.0.note(std::thread::current().id() == self.1);
    }
}

#[derive(GodotClass)]
#[class(no_init)]
struct SampleCoordination;

#[godot_api]
impl SampleCoordination {
    #[func]
    fn hold(case: Case, lock: Gd<CoroutineLock>, frames: u32) -> Started {
        case.watch(async move {
            let _guard = lock.shared().acquire().await;
            wait::frames(frames.into()).await;
        })
    }

    #[func]
    fn double(case: Case, numbers: Gd<CoroutineChannel>) -> Gd<CoroutineChannel> {
        let (numbers, doubled) = (numbers.shared(), Channel::new(1));
        let for_scripts = Gd::<CoroutineChannel>::sharing(doubled.clone());
        case.build().try_spawn(async move {
            while let Some(number) = numbers.receive().await {
                let number: i64 = number.into_variant().to();
                doubled.send(SharedValue::new(2 * number)).await?;
            }
            doubled.close();
            Ok::<(), godot_coroutines::SendError<_>>(())
        });
        for_scripts
    }

    #[func]
    fn outcome(case: Case, promise: Gd<CoroutinePromise>) -> Started {
        case.watch(async move {
            match promise.shared().wait().await {
                Ok(value) => value.into_variant(),
                Err(error) => format!("rejected: {error}").to_variant(),
            }
        })
    }

    #[func]
    fn resolve_on_a_thread(promise: Gd<CoroutinePromise>) {
        let promise = promise.shared();
        let work = move || promise.resolve(SharedValue::new("from a thread".to_owned()));
        assert!(std::thread::spawn(work).join().unwrap());
    }

    /// A thread drops a Callable whose closure is not `Send`, after `wrap` has had it. The case's
    /// trace gets whether the closure was dropped on the main thread.
    #[func]
    fn drop_on_a_thread(case: Case, wrap: Callable) {
        let witness = DropWitness(case, std::thread::current().id());
        let callable = Callable::from_fn("local", move |_| {
            let DropWitness(case, _) = &witness;
            case.now()
        });
        let value = SharedValue::from(wrap.call(&[callable.to_variant()]));
        drop(callable);
        let work = move || drop((value.clone(), value));
        std::thread::spawn(work).join().unwrap();
    }

    #[func]
    fn enqueue(case: Case) -> Started {
        case.build().enqueued("say").spawn(wait::frames(2)).into()
    }

    #[func]
    fn spawn_if_idle(case: Case) -> i64 {
        case.build()
            .spawn_if_idle("say", forever())
            .id()
            .cast_signed()
    }

    /// Gives each new child's name and then a value of `source`, until the node is freed.
    #[func]
    fn listen(case: Case, node: Gd<Node>, source: Signal) -> Started {
        let children = listen(&node.signals().child_entered_tree(), 8);
        let values = listen_untyped(&source, 8);
        case.watch(async move {
            let mut heard = VarArray::new();
            while let Some((child,)) = children.receive().await {
                heard.push(&child.get_name().to_variant());
                heard.push(&or_none(values.receive().await));
            }
            heard
        })
    }

    /// Gives the class of the first new child that is a Timer.
    #[func]
    fn timer_child(case: Case, node: Gd<Node>) -> Started {
        let added = node.signals().child_entered_tree();
        let timer = wait::signal_where(&added, |(child,)| child.is_class("Timer"));
        case.watch(async { or_none(timer.await.map(|(child,)| child.get_class())) })
    }

    #[func]
    fn above_two(case: Case, source: Signal) -> Started {
        let is_above = |value: &Variant| value.try_to::<i64>().expect("no number") > 2;
        let value = wait::untyped_signal_where(&source, is_above);
        case.watch(async { or_none(value.await) })
    }
}
