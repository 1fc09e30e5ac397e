//! Starting coroutines from Rust.

use std::fmt::Display;
use std::future::ready;

use godot::classes::Camera2D;
use godot::prelude::*;
use godot_coroutines_core::embed::Template;
use godot_coroutines_core::{self as core, Callback, Coroutine, Owner, ProcessMode, Spawner};

use super::{CoroutineRunner, STATE, awaits, fast_forward, node, shake, starts};
use crate::awaits::chains;
use crate::engine::{report, table};
use crate::handle::{self, CoroutineHandle, Handle, refusal};
use crate::owner::{self, Caller};
use crate::raw;
use crate::runner::{Runner, dump};
use crate::script::{Start, ports};
use crate::vm::errors;
use crate::waits::fast_forward::LIMIT;
use crate::waits::sources;

mod sealed {
    pub trait Sealed {}
    impl Sealed for godot::obj::Gd<super::CoroutineRunner> {}
}

/// The Rust methods of a `Gd<CoroutineRunner>`. They need no `bind`, and belong on the main thread.
///
/// On a runner that has been freed, a new coroutine is stopped before its first step.
pub trait RunnerExt: sealed::Sealed {
    /// Sets options for a coroutine of `owner`. It is held while a `Node` owner is outside the tree
    /// or cannot process, and stopped when the owner is freed. A `RefCounted` is kept alive.
    fn build<O: Inherits<Object>>(&self, owner: &Gd<O>) -> Builder;

    /// Sets options for a coroutine that has no owner.
    fn build_unowned(&self) -> Builder;

    /// Starts a coroutine. Its first step comes later in this frame, so this is safe to call under
    /// `&mut self`.
    #[track_caller]
    fn spawn<O: Inherits<Object>, F>(&self, owner: &Gd<O>, future: F) -> Handle<F::Output>
    where
        F: Future<Output: 'static> + 'static;

    /// Works like [`Self::spawn`], but an `Err` fails the coroutine.
    #[track_caller]
    fn try_spawn<O: Inherits<Object>, T: 'static, E: Display>(
        &self,
        owner: &Gd<O>,
        future: impl Future<Output = Result<T, E>> + 'static,
    ) -> Handle<T> {
        self.build(owner).try_spawn(future)
    }

    /// Runs a GDScript function up to its first wait, as `start` does in GDScript. Await it with
    /// [`wait::join`](crate::wait::join).
    fn start(&self, callable: &Callable) -> Gd<CoroutineHandle> {
        let start = Start::with(self.build_unowned().0, "RunnerExt::start", Caller::Rust);
        handle::of(&start.run(&callable.to_variant()))
    }

    /// Plays the whole game `speed` times as fast until a coroutine has ended, however it ends.
    /// The pace is normal while that coroutine or the returned one is paused or held.
    ///
    /// At [`f64::INFINITY`] the game runs as fast as it can, every coroutine
    /// [is skipping](Coroutine::is_skipping), and after 600 game seconds the fast-forward is
    /// stopped. A speed that is NaN or not above 0 fails the fast-forward, and changes nothing. So
    /// does a game that does not call [`on_main_loop_frame`](crate::on_main_loop_frame).
    #[track_caller]
    fn fast_forward(&self, until: &Coroutine, speed: f64) -> Handle<()> {
        let (builder, end) = (self.build_unowned().at_once(), until.ended());
        let end = async { _ = end.await };
        builder.fast_forward(speed, LIMIT, Some(until.clone()), end, fast_forward::stop())
    }

    /// Works like [`Self::fast_forward`] at an infinite speed, for at most `limit` game seconds.
    /// The result tells whether the coroutine has ended within the limit.
    #[track_caller]
    fn fast_forward_within(&self, until: &Coroutine, limit: f64) -> Handle<bool> {
        let (builder, end) = (self.build_unowned().at_once(), until.ended());
        let end = async {
            _ = end.await;
            true
        };
        builder.fast_forward(f64::INFINITY, limit, Some(until.clone()), end, ready(false))
    }

    /// Works like [`Self::fast_forward`], until a future has finished. That future is first polled
    /// later in this frame, and is dropped if the fast-forward is stopped.
    #[track_caller]
    fn fast_forward_until<F>(&self, until: F, speed: f64) -> Handle<F::Output>
    where
        F: Future<Output: 'static> + 'static,
    {
        (self.build_unowned()).fast_forward(speed, LIMIT, None, until, fast_forward::stop())
    }

    /// Tells how many times as fast a fast-forward makes this frame, or 1. A camera or a menu keeps
    /// its own pace by dividing its delta by this factor.
    fn game_speed(&self) -> f64 {
        crate::engine::fast_forward::game_speed()
    }

    /// Shakes the camera's picture by decaying noise of `magnitude` world units and `frequency`
    /// hertz. The camera itself is not changed. The shake replaces the camera's previous one.
    fn shake(
        &self,
        camera: &Gd<Camera2D>,
        duration: f64,
        magnitude: f64,
        frequency: f64,
    ) -> Handle<()> {
        self.shake_layer(camera, duration, magnitude, frequency, "")
    }

    /// Works like [`Self::shake`], but replaces only the previous shake of this `layer`, and layers
    /// add up. A `Camera3D` is shaken too: sideways and upwards, in its own units.
    fn shake_layer<C: Inherits<Object>>(
        &self,
        camera: &Gd<C>,
        duration: f64,
        magnitude: f64,
        frequency: f64,
        layer: &str,
    ) -> Handle<()> {
        let camera_id = camera.instance_id_unchecked();
        shake::from_rust(
            self.build(camera),
            camera_id,
            (duration, magnitude, frequency),
            layer,
        )
    }

    /// Gives the present noise of a camera's shakes in world units: that of all layers and runners.
    fn get_shake_offset<C: Inherits<Object>>(&self, camera: &Gd<C>) -> Vector2 {
        shake::offset_from_rust(camera.instance_id_unchecked())
    }

    /// Makes a Tween, a SceneTreeTimer, a Timer, an AnimationPlayer, an animated sprite or an audio
    /// player follow the current coroutine, awaited or not: it is paused, held, scaled and skipped with
    /// it. If the coroutine is stopped or fails, the source is stopped; if it completes, the source
    /// plays on. Another class, or a call outside a coroutine, is logged and changes nothing.
    fn drive<T: Inherits<Object>>(&self, source: Gd<T>) -> Gd<T> {
        let driven = if raw::on_main_thread() {
            table::living(Some(source.instance_id_unchecked()), "source").and_then(sources::drive)
        } else {
            Err("it was called from another thread".to_owned())
        };
        if let Err(cause) = driven {
            report::error(&format!("RunnerExt::drive: {cause}"));
        }
        source
    }

    /// Runs one frame of `delta` seconds for the runner's [`Callback::Manual`] coroutines.
    fn advance(&self, delta: f64);

    /// Tells how many of the runner's coroutines have started and not ended.
    fn count(&self) -> usize;

    /// Gives the runner's live coroutines, in start order.
    fn coroutines(&self) -> Vec<Coroutine>;

    /// Gives the runner's live coroutines of one owner, in start order.
    fn owned_by<O: Inherits<Object>>(&self, owner: &Gd<O>) -> Vec<Coroutine>;

    /// Gives the runner's live coroutines of one owner that have this name, in start order.
    fn named<O: Inherits<Object>>(&self, owner: &Gd<O>, name: &str) -> Vec<Coroutine>;

    /// Gives the runner's live coroutines that have this tag, in start order.
    fn tagged(&self, tag: &str) -> Vec<Coroutine>;

    /// Stops the runner's coroutines of one owner, and returns how many.
    fn stop_owned_by<O: Inherits<Object>>(&self, owner: &Gd<O>) -> usize {
        Coroutine::stop_together(self.owned_by(owner))
    }

    /// Ends every GDScript `await` of an object and of all nodes below it, whether or not a runner has
    /// started it, and their coroutines on any runner. The function that is running is spared.
    /// Returns how many have ended. A freed object is logged.
    fn stop_awaits<O: Inherits<Object>>(&self, object: &Gd<O>) -> usize {
        awaits::stop_from_rust(object.instance_id_unchecked())
    }

    /// Gives the tree of the runner's live coroutines, and then the game's unstarted functions, with
    /// what each waits for and where. Those that are alike are counted.
    fn dump(&self) -> String;

    /// Stops all the runner's coroutines, and returns how many.
    fn stop_all(&self) -> usize {
        Coroutine::stop_together(self.coroutines())
    }
}

impl RunnerExt for Gd<CoroutineRunner> {
    #[inline]
    fn build<O: Inherits<Object>>(&self, owner: &Gd<O>) -> Builder {
        let ids = (self.instance_id_unchecked(), owner.instance_id_unchecked());
        match recent(ids) {
            Some((spawner, owner)) => Builder(spawner.build().owner(owner)),
            None => remembering(self, ids),
        }
    }

    #[track_caller]
    #[inline]
    fn spawn<O: Inherits<Object>, F>(&self, owner: &Gd<O>, future: F) -> Handle<F::Output>
    where
        F: Future<Output: 'static> + 'static,
    {
        // This repeats `build`, because this way the builder is not copied, which is a twentieth of
        // a start.
        let ids = (self.instance_id_unchecked(), owner.instance_id_unchecked());
        match recent(ids) {
            Some((spawner, owner)) => Handle(spawner.build().owner(owner).spawn(future)),
            None => remembering(self, ids).spawn(future),
        }
    }

    fn build_unowned(&self) -> Builder {
        builder(self, None)
    }

    fn advance(&self, delta: f64) {
        if let Some(runner) = node::of(self) {
            runner.advance(delta);
        }
    }

    fn count(&self) -> usize {
        node::of(self).map_or(0, |runner| runner.scheduler.count())
    }

    fn coroutines(&self) -> Vec<Coroutine> {
        node::of(self)
            .map(|runner| runner.scheduler.coroutines())
            .unwrap_or_default()
    }

    fn owned_by<O: Inherits<Object>>(&self, owner: &Gd<O>) -> Vec<Coroutine> {
        let owner = owner.instance_id_unchecked();
        node::of(self).map_or_else(Vec::new, |runner| starts::owned(&runner, owner))
    }

    fn named<O: Inherits<Object>>(&self, owner: &Gd<O>, name: &str) -> Vec<Coroutine> {
        let owner = owner.instance_id_unchecked();
        node::of(self).map_or_else(Vec::new, |runner| starts::named(&runner, owner, name))
    }

    fn dump(&self) -> String {
        node::of(self)
            .map(|it| dump::of(&it, ports::unclaimed(), chains()))
            .unwrap_or_default()
    }

    fn tagged(&self, tag: &str) -> Vec<Coroutine> {
        node::of(self)
            .map(|runner| runner.scheduler.tagged(tag))
            .unwrap_or_default()
    }
}

/// The ids of a runner and an owner.
type Ids = (InstanceId, InstanceId);

/// Many coroutines are often spawned on one runner and for one owner, which so need no looking up.
pub(super) type Recent = (Ids, Template);

fn recent(ids: Ids) -> Option<(Spawner, Owner)> {
    let state = STATE.if_open()?;
    let recent = state.recent.borrow();
    recent.as_ref().filter(|it| it.0 == ids)?.1.parts()
}

#[inline(never)]
fn remembering(node: &Gd<CoroutineRunner>, ids: Ids) -> Builder {
    let builder = builder(node, Some(ids.1));
    if let Some(state) = STATE.if_open() {
        state
            .recent
            .replace(Template::of(&builder.0).map(|template| (ids, template)));
    }
    builder
}

fn builder(node: &Gd<CoroutineRunner>, owner: Option<InstanceId>) -> Builder {
    match node::try_of(node) {
        Ok(Some(runner)) => Builder::new(&runner, owner, Caller::Rust),
        Ok(None) => Builder(refusal::without_runner()),
        Err(error) => Builder(refusal::without_runner().failing(error)),
    }
}

/// Sets a coroutine's options, then starts it. Made by [`RunnerExt::build`].
#[must_use = "a builder starts nothing until it is given a future"]
pub struct Builder(core::Builder);

impl Builder {
    #[inline]
    pub(crate) fn new(runner: &Runner, owner: Option<InstanceId>, caller: Caller) -> Self {
        let builder = runner.scheduler.build();
        Self(match owner.map(|id| owner::of(id, caller)) {
            None => builder,
            Some(Some(owner)) => builder.owner(owner),
            Some(None) => builder.failing("RunnerExt::spawn: the owner has been freed".to_owned()),
        })
    }

    #[inline]
    pub(crate) fn map(self, change: impl FnOnce(core::Builder) -> core::Builder) -> Self {
        Self(change(self.0))
    }

    /// Makes the builder of a Rust coroutine that a script starts.
    pub(crate) fn for_script(runner: &Runner, owner: Option<InstanceId>) -> Self {
        let builder = Self::new(runner, owner, Caller::Script);
        match runner.profiling.get().then(errors::call_site).flatten() {
            Some(place) => builder.map(|builder| builder.started_at(place)),
            None => builder,
        }
    }

    /// Names the coroutine; by default it has the name of the function that made its future.
    pub fn name(self, name: &str) -> Self {
        Self(self.0.name(name))
    }

    /// Names the coroutine, and first stops its owner's coroutines of that name on this runner.
    /// Their cleanup runs inside the call that starts it, unless they are on the call stack.
    pub fn replacing(self, name: &str) -> Self {
        Self(self.0.replacing(name))
    }

    /// Works like [`Self::replacing`], whichever runner the namesakes are on.
    pub fn replacing_on_any_runner(self, name: &str) -> Self {
        Self(self.0.replacing_anywhere(name))
    }

    /// Names the coroutine, and starts it once its owner's earlier coroutines of that name on this
    /// runner have ended and been cleaned up. Until then it is ready, but is listed like a running
    /// one.
    pub fn enqueued(self, name: &str) -> Self {
        Self(self.0.enqueued(name))
    }

    /// Gives the owner's live coroutine of this name, or else starts `future` under that name.
    #[track_caller]
    pub fn spawn_if_idle(
        self,
        name: &str,
        future: impl Future<Output: 'static> + 'static,
    ) -> Coroutine {
        self.0.spawn_if_idle(name, future)
    }

    /// Adds a tag.
    pub fn tag(self, tag: &str) -> Self {
        Self(self.0.tag(tag))
    }

    /// Higher priorities step earlier in a frame; the default is 0.
    pub fn priority(self, priority: i32) -> Self {
        Self(self.0.priority(priority))
    }

    /// Multiplies the coroutine's game time. A factor that is negative or not finite fails it.
    pub fn speed_scale(self, speed_scale: f64) -> Self {
        Self(self.0.speed_scale(speed_scale))
    }

    /// Leaves `Engine.time_scale` out of the coroutine's game time.
    pub fn ignore_time_scale(self) -> Self {
        Self(self.0.ignore_time_scale())
    }

    /// Sets [`Coroutine::drives_sources`]; by default it is its parent's, or else the runner's.
    pub fn drives_sources(self, on: bool) -> Self {
        Self(self.0.drives_sources(on))
    }

    /// Sets the kind of frame that moves the coroutine. The default is its parent's, or else the
    /// runner's.
    pub fn callback(self, callback: Callback) -> Self {
        Self(self.0.callback(callback))
    }

    /// Decides when the coroutine is held; by default its parent's mode does, or else its owner.
    pub fn process_mode(self, mode: ProcessMode) -> Self {
        Self(self.0.process_mode(mode))
    }

    /// Makes the coroutine a child of the current coroutine: paused, scaled and skipped with it,
    /// and stopped however that ends. Outside a coroutine, the child fails.
    pub fn child(self) -> Self {
        Self(self.0.child())
    }

    /// Takes the first step inside the call that starts the coroutine. That step must not bind an
    /// object which the caller has bound mutably.
    #[inline]
    pub fn at_once(self) -> Self {
        Self(self.0.at_once())
    }

    /// Starts the coroutine.
    #[track_caller]
    #[inline]
    pub fn spawn<F: Future<Output: 'static> + 'static>(self, future: F) -> Handle<F::Output> {
        Handle(self.0.spawn(future))
    }

    /// Starts the coroutine; an `Err` fails it.
    #[track_caller]
    pub fn try_spawn<T: 'static, E: Display>(
        self,
        future: impl Future<Output = Result<T, E>> + 'static,
    ) -> Handle<T> {
        Handle(self.0.try_spawn(future))
    }

    /// Starts a future from `factory`, which `restart` calls again.
    #[track_caller]
    pub fn spawn_restartable<F: Future<Output: 'static> + 'static>(
        self,
        factory: impl Fn() -> F + 'static,
    ) -> Handle<F::Output> {
        Handle(self.0.spawn_restartable(factory))
    }
}
