//! Options for a coroutine that is about to start.

use std::fmt::Display;
use std::panic::Location;
use std::rc::{Rc, Weak};

use crate::context;
use crate::coroutine::{self, Coroutine, Factory, Flag, Identity, ProcessMode, Task};
use crate::embed::Record;
use crate::fast_path::{BoxedFuture, boxes};
use crate::handle::Handle;
use crate::owner::Owner;
use crate::scheduler::{Core, Spawner};
use crate::state::{Callback, State};

/// Sets a coroutine's options, then starts it. Made by [`Spawner::build`](crate::Spawner::build).
#[must_use = "a builder starts nothing until it is given a future"]
pub struct Builder {
    core: Rc<Core>,
    owner: Option<Owner>,
    parent: Option<Rc<Task>>,
    priority: i32,
    callback: Option<Callback>,
    flags: Flag,
    record: Option<Rc<dyn Record>>,
    options: Option<Box<Options>>,
}

#[derive(Default)]
struct Options {
    name: Option<Rc<str>>,
    tags: Vec<String>,
    speed_scale: Option<f64>,
    process_mode: ProcessMode,
    drives_sources: Option<bool>,
    replaces_namesakes: bool,
    on_any_scheduler: bool,
    enqueued: bool,
    replaces: Option<Rc<Task>>,
    factory: Option<Factory>,
    started_at: Option<Box<str>>,
    /// This message fails the coroutine instead of starting it.
    error: Option<String>,
    is_reported: bool,
}

impl Builder {
    #[inline]
    pub(crate) fn new(core: Rc<Core>) -> Self {
        Self {
            flags: core.flags.get(),
            core,
            owner: None,
            parent: None,
            priority: 0,
            callback: None,
            record: None,
            options: None,
        }
    }

    fn options(&mut self) -> &mut Options {
        self.options.get_or_insert_default()
    }

    #[inline]
    fn flag(mut self, flag: Flag) -> Self {
        self.flags |= flag;
        self
    }

    /// Names the coroutine.
    pub fn name(mut self, name: impl Into<Rc<str>>) -> Self {
        self.options().name = Some(name.into());
        self
    }

    /// Names the coroutine, and first stops its owner's coroutines of that name. Their cleanup
    /// comes before its first line.
    pub fn replacing(mut self, name: impl Into<Rc<str>>) -> Self {
        self.options().replaces_namesakes = true;
        self.name(name)
    }

    /// Does what [`Self::replacing`] does, whichever scheduler the namesakes are on.
    pub fn replacing_anywhere(mut self, name: impl Into<Rc<str>>) -> Self {
        self.options().on_any_scheduler = true;
        self.replacing(name)
    }

    /// Names the coroutine, and starts it once its owner's earlier coroutines of that name have
    /// ended and been cleaned up. Until then it is [`State::Ready`], but is listed and counted like
    /// a running one. Without an owner, it fails.
    pub fn enqueued(mut self, name: impl Into<Rc<str>>) -> Self {
        self.options().enqueued = true;
        self.name(name)
    }

    /// Gives the owner's live coroutine of this name, or else starts `future` under
    /// that name.
    #[track_caller]
    pub fn spawn_if_idle(
        self,
        name: &str,
        future: impl Future<Output: 'static> + 'static,
    ) -> Coroutine {
        // A namesake that is ending has to be cleaned up first.
        let live = self.live_namesake(name);
        live.unwrap_or_else(|| self.enqueued(name).spawn(future).untyped())
    }

    /// Ties the coroutine to an owner.
    #[inline]
    pub fn owner(mut self, owner: Owner) -> Self {
        self.owner = Some(owner);
        self
    }

    /// Adds a tag.
    pub fn tag(mut self, tag: impl Into<String>) -> Self {
        self.options().tags.push(tag.into());
        self
    }

    /// Higher priorities step earlier in a frame; the default is 0.
    pub fn priority(mut self, priority: i32) -> Self {
        self.priority = priority;
        self
    }

    /// Multiplies the coroutine's game time. A factor that is negative or not finite fails it.
    pub fn speed_scale(mut self, speed_scale: f64) -> Self {
        match coroutine::check_speed(speed_scale) {
            Ok(()) => self.options().speed_scale = Some(speed_scale),
            Err(cause) => self.options().error = Some(format!("Builder::speed_scale: {cause}")),
        }
        self
    }

    /// Leaves the engine's time scale out of the coroutine's game time.
    pub fn ignore_time_scale(self) -> Self {
        self.flag(Flag::IGNORES_TIME_SCALE)
    }

    /// Sets the kind of frame that moves the coroutine. The default is its parent's, or else the
    /// scheduler's.
    pub fn callback(mut self, callback: Callback) -> Self {
        self.callback = Some(callback);
        self
    }

    /// Decides when the coroutine is held; by default its parent's mode does, or else its owner.
    pub fn process_mode(mut self, mode: ProcessMode) -> Self {
        self.core.follow_pause();
        self.options().process_mode = mode;
        self
    }

    /// Makes the coroutine a child of the current coroutine: paused, scaled and skipped with it,
    /// and stopped however that ends. Outside a coroutine, the child fails.
    pub fn child(mut self) -> Self {
        match context::current() {
            Some(parent) => self.parent = Some(parent.0),
            None => {
                self.options().error = Some("Builder::child: no coroutine is running".to_owned())
            }
        }
        self
    }

    /// Takes the first step inside the call that starts it, rather than later in the frame.
    #[inline]
    pub fn at_once(self) -> Self {
        self.flag(Flag::AT_ONCE)
    }

    /// Starts the coroutine.
    #[track_caller]
    #[inline]
    pub fn spawn<F: Future<Output: 'static> + 'static>(self, future: F) -> Handle<F::Output> {
        Handle::new(self.with_future(future, std::any::type_name::<F>, true))
    }

    /// Starts the coroutine; an `Err` fails it.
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
        self.options().factory = Some(Rc::new(again));
        self.spawn(future)
    }

    /// Makes the coroutine in [`State::Ready`], for [`Coroutine::start`] to start. It replaces
    /// nothing.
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
        let boxed = boxes::pack(future, self.core.arena.take_spare());
        self.finish(boxed, type_name, launch)
    }

    #[track_caller]
    fn finish(
        mut self,
        future: BoxedFuture,
        type_name: fn() -> &'static str,
        launch: bool,
    ) -> Coroutine {
        let record = self.record.take();
        let place = Location::caller();
        let of_future = || Identity::Future(Some(self.core.spawn_place(place, type_name)));
        let identity = record.map_or_else(of_future, Identity::Recorded);
        let task = Task::create(&self.core, future, identity);
        task.set(self.flags, true);
        task.priority.set(self.priority);
        if let Some(parent) = &self.parent {
            task.callback.set(parent.callback.get());
            task.set(Flag::DRIVES_SOURCES, parent.has(Flag::DRIVES_SOURCES));
        }
        if let Some(callback) = self.callback {
            task.callback.set(callback);
        }
        if launch && self.options.is_none() && !self.core.profiling.get() {
            task.join(self.owner);
            if self.parent.is_some() {
                task.set_parent(self.parent.as_ref());
            }
            if !task.is_done() {
                task.launch();
            }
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
        let (mut error, mut enqueued) = (None, false);
        if let Some(mut options) = self.options {
            enqueued = options.enqueued && !options.replaces_namesakes;
            if enqueued && self.owner.is_none() && options.replaces.is_none() {
                let cause = "Builder::enqueued: a queue needs an owner";
                options.error.get_or_insert(cause.to_owned());
            }
            if let (true, Some(owner), Some(name)) =
                (options.replaces_namesakes, &self.owner, &options.name)
            {
                predecessors = owner.named(name);
                predecessors.retain(|old| {
                    (options.on_any_scheduler || Rc::ptr_eq(&old.core, &self.core))
                        && (old.state.get() != State::Ready || old.is_queued())
                });
            }
            predecessors.extend(options.replaces);
            if let Some(on) = options.drives_sources {
                task.set(Flag::DRIVES_SOURCES, on);
            }
            let mut extra = task.extra_mut();
            (extra.name, extra.tags) = (options.name, options.tags);
            (extra.speed_scale, extra.factory) = (options.speed_scale, options.factory);
            extra.holding.own_mode = options.process_mode;
            extra.is_reported = options.is_reported;
            extra.started_at = options.started_at.or(extra.started_at.take());
            error = options.error;
        }
        task.join(self.owner);
        if let Some(error) = error {
            task.fail(error);
        }
        if self.parent.is_some() {
            task.set_parent(self.parent.as_ref());
        }
        if !task.is_done() && (launch || self.core.closed.get()) {
            if enqueued {
                task.enqueue(predecessors.pop());
            } else {
                task.launch_after(predecessors);
            }
        }
    }
}

#[doc(hidden)]
impl Builder {
    #[inline]
    pub fn record(mut self, record: Rc<dyn Record>) -> Self {
        self.record = Some(record);
        self
    }

    /// Keeps the coroutine out of lists, counts and [`crate::current`].
    pub fn hidden(self) -> Self {
        self.flag(Flag::HIDDEN)
    }

    pub fn child_of(mut self, parent: &Coroutine) -> Self {
        self.parent = Some(parent.0.clone());
        self
    }

    /// Sets [`Coroutine::drives_sources`], which children inherit.
    pub fn drives_sources(mut self, on: bool) -> Self {
        self.options().drives_sources = Some(on);
        self
    }

    pub fn started_at(mut self, place: String) -> Self {
        self.options().started_at = Some(place.into());
        self
    }

    /// Says that the coroutine's failure has been logged already.
    pub fn logged(mut self) -> Self {
        self.options().is_reported = true;
        self
    }

    /// Fails the coroutine instead of starting it.
    pub fn failing(mut self, message: String) -> Self {
        self.options().error = Some(message);
        self
    }

    /// Gives the owner's first coroutine of this name that is live, and not ending.
    pub fn live_namesake(&self, name: &str) -> Option<Coroutine> {
        let named = Spawner(self.core.clone()).named(self.owner.as_ref()?, name);
        named.into_iter().find(|it| !it.is_ending())
    }
}

/// The scheduler and the owner of a builder, for making further ones.
pub struct Template(Weak<Core>, Owner);

impl Template {
    /// Gives `None` for a builder that has no owner.
    pub fn of(builder: &Builder) -> Option<Self> {
        Some(Self(Rc::downgrade(&builder.core), builder.owner.clone()?))
    }

    /// Gives `None` once the scheduler or the owner is gone.
    #[inline]
    pub fn parts(&self) -> Option<(Spawner, Owner)> {
        let core = self
            .0
            .upgrade()
            .filter(|core| !core.closed.get() && !self.1.has_been_freed())?;
        Some((Spawner(core), self.1.clone()))
    }
}

#[doc(hidden)]
impl Coroutine {
    /// Gives a builder with this coroutine's settings, which is set to replace it.
    pub fn successor(&self) -> Builder {
        let task = &self.0;
        let options = Options {
            name: Some(self.name()),
            tags: self.tags(),
            speed_scale: Some(self.speed_scale()),
            process_mode: self.process_mode(),
            drives_sources: Some(self.drives_sources()),
            replaces: Some(task.clone()),
            enqueued: self.takes_turns(),
            ..Options::default()
        };
        Builder {
            owner: self.owner(),
            parent: task.parent(),
            priority: self.priority(),
            callback: Some(self.callback()),
            flags: task.flags.get() & (Flag::IGNORES_TIME_SCALE | Flag::AT_ONCE),
            options: Some(Box::new(options)),
            ..Builder::new(task.core.clone())
        }
    }
}
