//! Options for a coroutine that is about to start.

use std::fmt::Display;
use std::panic::Location;
use std::rc::Rc;

use crate::context;
use crate::coroutine::{self, Coroutine, Factory, Flag, Identity, ProcessMode, Task};
use crate::embed::Attachment;
use crate::handle::Handle;
use crate::owner::Owner;
use crate::scheduler::{self, BoxedRoutine, Core};
use crate::state::{Callback, State};

/// Sets a coroutine's options, then starts it. Made by [`Spawner::build`](crate::Spawner::build).
#[must_use = "a builder starts nothing until it is given a future"]
pub struct Builder {
    pub(crate) core: Rc<Core>,
    pub(crate) owner: Option<Owner>,
    priority: i32,
    callback: Option<Callback>,
    flags: Flag,
    pub(crate) attachment: Option<Rc<dyn Attachment>>,
    rare: Option<Box<Rare>>,
}

#[derive(Default)]
pub(crate) struct Rare {
    name: Option<Rc<str>>,
    tags: Vec<String>,
    speed_scale: Option<f64>,
    process_mode: ProcessMode,
    pub option: Option<bool>,
    pub parent: Option<Rc<Task>>,
    replaces_namesakes: bool,
    on_any_scheduler: bool,
    enqueued: bool,
    replaces: Option<Rc<Task>>,
    pub factory: Option<Factory>,
    pub started_at: Option<Box<str>>,
    /// Fails the coroutine instead of starting it.
    pub error: Option<String>,
    pub is_reported: bool,
}

impl Builder {
    #[inline]
    pub(crate) fn new(core: Rc<Core>) -> Self {
        Self {
            flags: core.flags.get(),
            core,
            owner: None,
            priority: 0,
            callback: None,
            attachment: None,
            rare: None,
        }
    }

    /// With the settings of `old`, and set to replace it.
    pub(crate) fn succeeding(old: &Coroutine) -> Self {
        let task = &old.0;
        let rare = Rare {
            name: Some(old.name()),
            tags: old.tags(),
            speed_scale: Some(old.speed_scale()),
            process_mode: old.process_mode(),
            option: Some(task.has(Flag::OPTION)),
            parent: task.parent(),
            replaces: Some(task.clone()),
            enqueued: task.takes_turns(),
            ..Rare::default()
        };
        Self {
            owner: old.owner(),
            priority: old.priority(),
            callback: Some(old.callback()),
            flags: task.flags.get() & (Flag::IGNORES_TIME_SCALE | Flag::AT_ONCE),
            rare: Some(Box::new(rare)),
            ..Self::new(task.core.clone())
        }
    }

    pub(crate) fn rare(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    #[inline]
    pub(crate) fn flag(mut self, flag: Flag) -> Self {
        self.flags |= flag;
        self
    }

    /// Names it.
    pub fn name(mut self, name: impl Into<Rc<str>>) -> Self {
        self.rare().name = Some(name.into());
        self
    }

    /// Names it, and first stops its owner's coroutines of that name. Their cleanup comes before
    /// its first line.
    pub fn replacing(mut self, name: impl Into<Rc<str>>) -> Self {
        self.rare().replaces_namesakes = true;
        self.name(name)
    }

    /// Like [`Self::replacing`], whichever scheduler they are on.
    pub fn replacing_anywhere(mut self, name: impl Into<Rc<str>>) -> Self {
        self.rare().on_any_scheduler = true;
        self.replacing(name)
    }

    /// Names it, and starts it once its owner's earlier coroutines of that name have ended and
    /// been cleaned up. Until then it is [`State::Ready`], but is listed and counted like a running
    /// one. Without an owner, it fails.
    pub fn enqueued(mut self, name: impl Into<Rc<str>>) -> Self {
        self.rare().enqueued = true;
        self.name(name)
    }

    /// Gives its owner's live coroutine of this name, or else starts `future` under that name.
    #[track_caller]
    pub fn spawn_if_idle(
        self,
        name: &str,
        future: impl Future<Output: 'static> + 'static,
    ) -> Coroutine {
        // One that is ending has to be cleaned up first.
        let live = self.live_namesake(name);
        live.unwrap_or_else(|| self.enqueued(name).spawn(future).untyped())
    }

    /// Ties it to an owner.
    #[inline]
    pub fn owner(mut self, owner: Owner) -> Self {
        self.owner = Some(owner);
        self
    }

    /// Adds a tag.
    pub fn tag(mut self, tag: impl Into<String>) -> Self {
        self.rare().tags.push(tag.into());
        self
    }

    /// Higher priorities step earlier in a frame; the default is 0.
    pub fn priority(mut self, priority: i32) -> Self {
        self.priority = priority;
        self
    }

    /// Multiplies its game time. A factor that is negative or not finite fails it.
    pub fn speed_scale(mut self, speed_scale: f64) -> Self {
        match coroutine::check_speed(speed_scale) {
            Ok(()) => self.rare().speed_scale = Some(speed_scale),
            Err(cause) => self.rare().error = Some(format!("Builder::speed_scale: {cause}")),
        }
        self
    }

    /// Leaves the engine's time scale out of its game time.
    pub fn ignore_time_scale(self) -> Self {
        self.flag(Flag::IGNORES_TIME_SCALE)
    }

    /// The kind of frame that moves it; by default its parent's, or else the scheduler's.
    pub fn callback(mut self, callback: Callback) -> Self {
        self.callback = Some(callback);
        self
    }

    /// Decides when it is held; by default its parent's mode does, or else its owner.
    pub fn process_mode(mut self, mode: ProcessMode) -> Self {
        self.core.follow_pause();
        self.rare().process_mode = mode;
        self
    }

    /// Makes it a child of the current coroutine: paused, scaled and skipped with it, and stopped
    /// however that ends. Outside a coroutine, the child fails.
    pub fn child(mut self) -> Self {
        match context::current() {
            Some(parent) => self.rare().parent = Some(parent.0),
            None => self.rare().error = Some("Builder::child: no coroutine is running".to_owned()),
        }
        self
    }

    /// Takes the first step inside the call that starts it, rather than later in the frame.
    #[inline]
    pub fn at_once(self) -> Self {
        self.flag(Flag::AT_ONCE)
    }

    /// Starts it.
    #[track_caller]
    #[inline]
    pub fn spawn<F: Future<Output: 'static> + 'static>(self, future: F) -> Handle<F::Output> {
        Handle::new(self.with_future(future, std::any::type_name::<F>, true))
    }

    /// Starts it; an `Err` fails it.
    #[track_caller]
    pub fn try_spawn<T: 'static, E: Display, F>(self, future: F) -> Handle<T>
    where
        F: Future<Output = Result<T, E>> + 'static,
    {
        let at = Location::caller();
        let checked = async move {
            let message = match future.await {
                Ok(value) => return value,
                Err(error) => format!("{error} (started at {}:{})", at.file(), at.line()),
            };
            crate::wait::fail(message).await
        };
        Handle::new(self.with_future(checked, std::any::type_name::<F>, true))
    }

    /// Starts a future from `factory`, which [`Coroutine::restart`] calls again.
    #[track_caller]
    pub fn spawn_restartable<F: Future<Output: 'static> + 'static>(
        self,
        factory: impl Fn() -> F + 'static,
    ) -> Handle<F::Output> {
        self.spawn_from(Rc::new(factory))
    }

    #[track_caller]
    fn spawn_from<F: Future<Output: 'static> + 'static>(
        mut self,
        factory: Rc<dyn Fn() -> F>,
    ) -> Handle<F::Output> {
        let future = factory();
        let again = move |builder: Self| builder.spawn_from(factory.clone()).untyped();
        self.rare().factory = Some(Rc::new(again));
        self.spawn(future)
    }

    /// Makes it in [`State::Ready`], for [`Coroutine::start`] to start. It replaces nothing.
    #[track_caller]
    pub fn create<F: Future<Output: 'static> + 'static>(self, future: F) -> Handle<F::Output> {
        Handle::new(self.with_future(future, std::any::type_name::<F>, false))
    }

    #[track_caller]
    #[inline]
    fn with_future(
        self,
        future: impl Future<Output: 'static> + 'static,
        type_name: fn() -> &'static str,
        launch: bool,
    ) -> Coroutine {
        let routine = scheduler::pack(future, self.core.arena.take_spare());
        self.finish(routine, type_name, launch)
    }

    #[track_caller]
    fn finish(
        mut self,
        future: BoxedRoutine,
        type_name: fn() -> &'static str,
        launch: bool,
    ) -> Coroutine {
        let attached = self.attachment.take();
        let place = Location::caller();
        let unattached = || Identity::Future(Some(self.core.site(place, type_name)));
        let identity = attached.map_or_else(unattached, Identity::Attached);
        let task = Task::create(&self.core, future, identity);
        task.set(self.flags, true);
        task.priority.set(self.priority);
        if launch && self.rare.is_none() && !self.core.profiling.get() {
            self.callback
                .into_iter()
                .for_each(|callback| task.callback.set(callback));
            task.join(self.owner);
            task.launch();
        } else {
            self.configure(&task, launch);
        }
        Coroutine(task)
    }

    #[track_caller]
    #[inline(never)]
    fn configure(self, task: &Rc<Task>, launch: bool) {
        if self.core.profiling.get() {
            let at = Location::caller();
            task.extra_mut().started_at = Some(format!("{}:{}", at.file(), at.line()).into());
        }
        let mut predecessors = Vec::new();
        let (mut pending, mut enqueued) = ((None, None), false);
        if let Some(mut rare) = self.rare {
            enqueued = rare.enqueued && !rare.replaces_namesakes;
            if enqueued && self.owner.is_none() && rare.replaces.is_none() {
                let cause = "Builder::enqueued: a queue needs an owner";
                rare.error.get_or_insert(cause.to_owned());
            }
            if let (true, Some(owner), Some(name)) =
                (rare.replaces_namesakes, &self.owner, &rare.name)
            {
                predecessors = owner.named(name);
                predecessors.retain(|old| {
                    (rare.on_any_scheduler || Rc::ptr_eq(&old.core, &self.core))
                        && (old.state.get() != State::Ready || old.is_queued())
                });
            }
            predecessors.extend(rare.replaces);
            let inherited = || Some(rare.parent.as_ref()?.has(Flag::OPTION));
            if let Some(on) = rare.option.or_else(inherited) {
                task.set(Flag::OPTION, on);
            }
            let mut extra = task.extra_mut();
            (extra.name, extra.tags) = (rare.name, rare.tags);
            (extra.speed_scale, extra.factory) = (rare.speed_scale, rare.factory);
            extra.holding.own_mode = rare.process_mode;
            extra.is_reported = rare.is_reported;
            extra.started_at = rare.started_at.or(extra.started_at.take());
            pending = (rare.parent, rare.error);
        }
        let (parent, error) = pending;
        if let Some(callback) = self.callback.or(parent.as_ref().map(|p| p.callback.get())) {
            task.callback.set(callback);
        }
        task.join(self.owner);
        if let Some(error) = error {
            task.fail(error);
        }
        if parent.is_some() {
            task.set_parent(parent.as_ref());
        }
        if !task.is_done() && (launch || self.core.closed.get()) {
            match enqueued {
                true => task.enqueue(predecessors.pop()),
                false => task.launch_after(predecessors),
            }
        }
    }
}
