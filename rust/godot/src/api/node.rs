//! The `CoroutineRunner` node.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::{Mutex, OnceLock};

use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use super::settings::{self, Settings};
use super::{awaits, fast_forward, foreign, global, shake, starts, ticker, waits};
use crate::awaits::{Switch, tree_paused};
use crate::engine::{self, report};
use crate::handle::CoroutineHandle;
use crate::owner;
use crate::raw::{self, Exposed, MainOnly, Members};
use crate::runner::{self, Runner};

/// The node that runs coroutines. From Rust, use it through [`RunnerExt`](crate::RunnerExt).
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct CoroutineRunner {
    /// A worker that instantiates a scene sets these.
    pub(super) settings: Mutex<Settings>,
    /// The node's id is here from its first use, which is on the main thread wherever it was made.
    pub(super) in_use: OnceLock<InstanceId>,
    /// The global runner holds nothing while it waits to join the tree.
    pub(super) joining: Cell<bool>,
    /// `pauses_awaits` is to cover this node, and does so for as long as there is a switch.
    pub(super) covered: Cell<Option<InstanceId>>,
    pub(super) switch: Cell<Option<MainOnly<Switch>>>,
    freed: Cell<bool>,
    base: Base<Node>,
}

#[godot_api]
impl CoroutineRunner {
    /// A coroutine of this runner has failed, and has been cleaned up.
    #[signal]
    pub fn coroutine_failed(handle: Gd<CoroutineHandle>);
}

impl CoroutineRunner {
    /// Gives a runner that outlives scene changes, and can be used at any time and from any object.
    ///
    /// Any thread gets it, but only the main one may use it. Without `experimental-threads`, gdext
    /// panics on the others, as for any call.
    pub fn global() -> Gd<Self> {
        Gd::from_instance_id(global::id().expect("godot-coroutines is not loaded"))
    }

    #[inline]
    pub(super) fn runner(&self) -> Rc<Runner> {
        let open = self.in_use.get().copied().and_then(runner::find);
        open.unwrap_or_else(|| self.open())
    }

    #[cold]
    fn open(&self) -> Rc<Runner> {
        // Quitting closes every runner, but `_exit_tree` may still want one afterwards.
        let stays_closed = self.in_use.get().is_some() && engine::phase().closes_runners();
        let runner = Runner::new(*self.in_use.get_or_init(|| self.base().instance_id()));
        self.settings().profiling |= runner::profiles_new_runners();
        self.settings().apply(&runner);
        self.update_holds(&runner, self.base().is_inside_tree());
        if stays_closed || self.freed.get() {
            runner.close();
        }
        runner
    }

    fn update_holds(&self, runner: &Runner, in_tree: bool) {
        self.joining.update(|joining| joining && !in_tree);
        runner.in_tree.set(in_tree);
        let paused = if in_tree {
            !self.base().can_process()
        } else {
            engine::tree().is_some_and(|tree| tree.is_paused())
        };
        runner
            .scheduler
            .set_holds(!in_tree && !self.joining.get(), paused);
    }
}

/// Gives the scheduler behind a runner node, unless the node has been freed or an error is logged.
#[inline]
pub fn of(node: &Gd<CoroutineRunner>) -> Option<Rc<Runner>> {
    try_of(node).unwrap_or_else(|error| {
        report::error(&error);
        None
    })
}

/// Fails on other threads, which a game with `experimental-threads` can have a `Gd` on.
#[inline]
pub fn try_of(node: &Gd<CoroutineRunner>) -> Result<Option<Rc<Runner>>, String> {
    match runner::find(node.instance_id_unchecked()) {
        None if !raw::on_main_thread() => {
            Err("RunnerExt: it was called from another thread".to_owned())
        }
        None => Ok(node.is_instance_valid().then(|| node.bind().runner())),
        found => Ok(found),
    }
}

#[godot_api]
impl INode for CoroutineRunner {
    fn init(base: Base<Node>) -> Self {
        raw::note_instance(&base);
        Self {
            settings: Mutex::default(),
            joining: Cell::new(false),
            in_use: OnceLock::new(),
            covered: Cell::default(),
            switch: Cell::default(),
            freed: Cell::new(false),
            base,
        }
    }

    // Notifications, unlike `_ready` and its kin, still arrive when a script extends the class.
    fn on_notification(&mut self, what: NodeNotification) {
        use NodeNotification as N;
        if !raw::on_main_thread() || !engine::is_open() {
            return;
        }
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED if self.base().is_inside_tree() => {
                engine::frame::connect();
                let runner = self.runner();
                self.update_holds(&runner, true);
                let this = self.to_gd();
                let _reentrant = self.base_mut();
                ticker::install(this.clone().upcast(), runner);
                this.bind().update_switch(true);
            }
            N::PARENTED | N::UNPARENTED if self.settings().pauses_awaits => {
                let this = self.to_gd();
                let _reentrant = self.base_mut();
                this.bind().update_switch(what == N::PARENTED);
            }
            N::PAUSED | N::UNPAUSED | N::Unknown(owner::UNSUSPENDED) => {
                self.update_holds(&self.runner(), true);
                let _reentrant = self.base_mut();
                tree_paused();
            }
            N::EXIT_TREE if !self.freed.get() => {
                let runner = self.runner();
                self.update_holds(&runner, false);
                runner.request_flush();
            }
            N::PREDELETE => {
                let stays = global::outlives_free(&self.base());
                self.freed.set(!stays);
                self.joining.set(stays);
                if stays {
                    self.base_mut().cancel_free();
                }
                let runner = self.in_use.get().copied().and_then(runner::find);
                let _reentrant = self.base_mut();
                if let Some(runner) = runner {
                    runner.close();
                }
                if !engine::phase().has_frames() {
                    // No deferred call will come, and the scripts are about to go.
                    engine::run_later();
                }
            }
            _ => {}
        }
    }
}

impl Drop for CoroutineRunner {
    fn drop(&mut self) {
        // A runner that another thread frees has not been closed yet.
        if let Some(&id) = self.in_use.get().filter(|_| !raw::on_main_thread()) {
            raw::post(move || {
                if let Some(runner) = runner::find(id) {
                    runner.close()
                }
            });
        }
    }
}

impl Exposed for CoroutineRunner {
    type This = Rc<Runner>;
    const MEMBERS: &[Members<Self>] = &[
        starts::MEMBERS,
        shake::MEMBERS,
        fast_forward::MEMBERS,
        waits::MEMBERS,
        awaits::MEMBERS,
        settings::CONSTANTS,
        settings::MEMBERS,
        foreign::MEMBERS,
    ];

    #[inline]
    fn this(&self) -> Rc<Runner> {
        self.runner()
    }

    #[inline]
    fn find(object: InstanceId) -> Option<Rc<Runner>> {
        runner::find(object)
    }
}
