//! The node through which the benchmark scripts start crowds of Rust coroutines.

use std::pin::Pin;
use std::task::{Context, Waker};

use godot::classes::SceneTree;
use godot::prelude::*;
use godot_coroutines::prelude::*;
use godot_coroutines::{Callback, Coroutine};

use crate::bodies::{Steps, YieldOnce, random_lengths, repeat};

#[derive(GodotClass)]
#[class(init, base = Node)]
struct RustCrowd {
    steps: Steps,
    runner: Option<Gd<CoroutineRunner>>,
    owners: Vec<Gd<Node>>,
    handles: Vec<Coroutine>,
    floor: Vec<Pin<Box<dyn Future<Output = ()>>>>,
    base: Base<Node>,
}

impl RustCrowd {
    fn runner(&self) -> &Gd<CoroutineRunner> {
        self.runner.as_ref().expect("prepare comes first")
    }

    /// The owners in turn: one for all, or one each.
    fn owners(&self, count: u32) -> impl Iterator<Item = (usize, &Gd<Node>)> {
        self.owners.iter().cycle().take(count as usize).enumerate()
    }

    fn tree(&self) -> Gd<SceneTree> {
        self.base().get_tree()
    }
}

#[godot_api]
impl INode for RustCrowd {
    fn process(&mut self, _delta: f64) {
        let mut cx = Context::from_waker(Waker::noop());
        self.floor
            .retain_mut(|future| future.as_mut().poll(&mut cx).is_pending());
    }
}

#[godot_api]
impl RustCrowd {
    #[func]
    fn prepare(&mut self, runner: Gd<CoroutineRunner>, owners: Array<Gd<Node>>) {
        self.steps.set(0);
        self.runner = Some(runner);
        self.owners = owners.iter_shared().collect();
    }

    #[func]
    fn get_steps(&self) -> i64 {
        self.steps.get().cast_signed()
    }

    #[func]
    fn frames_ours(&self, count: u32, frames: u32) {
        for (_, owner) in self.owners(count) {
            self.runner()
                .spawn(owner, repeat(self.steps.clone(), frames, wait::next_frame));
        }
    }

    #[func]
    fn frames_task(&self, count: u32, frames: u32) {
        let signal = Signal::from_object_signal(&self.tree(), "process_frame");
        for _ in 0..count {
            let signal = signal.clone();
            godot::task::spawn(repeat(self.steps.clone(), frames, move || {
                signal.to_future::<()>()
            }));
        }
    }

    #[func]
    fn frames_floor(&mut self, count: u32, frames: u32) {
        for _ in 0..count {
            self.floor.push(Box::pin(repeat(
                self.steps.clone(),
                frames,
                YieldOnce::default,
            )));
        }
    }

    #[func]
    fn timers_ours(&self, count: u32, times: u32) {
        for (index, owner) in self.owners(count) {
            let mut length = random_lengths(index);
            let body = repeat(self.steps.clone(), times, move || wait::seconds(length()));
            self.runner().spawn(owner, body);
        }
    }

    #[func]
    fn timers_task(&self, count: u32, times: u32) {
        for index in 0..count as usize {
            let (mut tree, mut length) = (self.tree(), random_lengths(index));
            godot::task::spawn(repeat(self.steps.clone(), times, move || {
                let timer = tree.create_timer(length()).expect("the tree makes timers");
                timer.signals().timeout().to_future()
            }));
        }
    }

    #[func]
    fn sleep_on_time(&self, count: u32, seconds: f64) {
        for (_, owner) in self.owners(count) {
            self.runner().spawn(
                owner,
                repeat(self.steps.clone(), 1, move || wait::seconds(seconds)),
            );
        }
    }

    #[func]
    fn sleep_on_signal(&self, count: u32, name: StringName) {
        for (_, owner) in self.owners(count) {
            let signal = Signal::from_object_signal(owner, &name);
            let body = repeat(self.steps.clone(), 1, move || wait::untyped_signal(&signal));
            self.runner().spawn(owner, body);
        }
    }

    /// Starts coroutines that step for ever, and keeps their handles for `stop_each`.
    #[func]
    fn start_kept(&mut self, count: u32) {
        let mut handles = std::mem::take(&mut self.handles);
        handles.extend(self.owners(count).map(|(_, owner)| {
            let body = repeat(self.steps.clone(), u32::MAX, wait::next_frame);
            self.runner().spawn(owner, body).untyped()
        }));
        self.handles = handles;
    }

    #[func]
    fn stop_each(&mut self) {
        self.handles.drain(..).for_each(|handle| handle.stop());
    }

    /// One coroutine that waits for `count` children, each of which waits a frame.
    #[func]
    fn wait_all(&self, count: u32) -> Gd<CoroutineHandle> {
        let (runner, owner, steps) = (
            self.runner().clone(),
            self.owners[0].clone(),
            self.steps.clone(),
        );
        let all = async move {
            let child = |_| {
                runner
                    .build(&owner)
                    .child()
                    .spawn(repeat(steps.clone(), 1, wait::next_frame))
            };
            wait::all((0..count).map(child)).await;
        };
        self.runner().spawn(&self.owners[0], all).into()
    }

    /// Heap bytes per coroutine beside its future, and allocations per step in steady state, on a
    /// fresh runner. It is a manual one, so that nothing else runs while the allocator counts.
    #[func]
    fn footprint(&self, count: u32, asleep: bool) -> Vector2 {
        const FRAMES: u32 = 120;
        let runner = CoroutineRunner::new_alloc();
        runner.bind().set_process_callback(Callback::Manual);
        let advance = || (0..FRAMES).for_each(|_| runner.advance(1.0 / 60.0));
        let mut futures = 0;
        let started = allocation_counter::measure(|| {
            for (index, owner) in self.owners(count) {
                let (steps, mut length) = (self.steps.clone(), random_lengths(index));
                futures += match asleep {
                    true => spawn_sized(
                        &runner,
                        owner,
                        repeat(steps, u32::MAX, move || wait::seconds(length())),
                    ),
                    false => spawn_sized(&runner, owner, repeat(steps, u32::MAX, wait::next_frame)),
                };
            }
            advance();
        });
        let before = self.steps.get();
        let steady = allocation_counter::measure(advance);
        let steps = self.steps.get() - before;
        runner.free();
        let bytes = (started.bytes_current - futures as i64) as f32 / count as f32;
        Vector2::new(bytes, steady.count_total as f32 / steps as f32)
    }
}

fn spawn_sized(
    runner: &Gd<CoroutineRunner>,
    owner: &Gd<Node>,
    future: impl Future<Output = ()> + 'static,
) -> usize {
    let size = size_of_val(&future);
    runner.spawn(owner, future);
    size
}
