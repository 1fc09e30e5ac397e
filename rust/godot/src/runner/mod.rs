//! The `CoroutineRunner` node.

mod global;
mod methods;
mod settings;
pub mod state;
mod ticker;
mod waits;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use godot_coroutines_core::Callback;
use godot_coroutines_core::embed::SchedulerExt;

use self::settings::Settings;
pub use self::state::Runner;
pub use self::ticker::follow_priorities;
use crate::handle::{self, CoroutineHandle};
use crate::local::local;
use crate::raw::{self, Exposed, Method, Property};
use crate::{frame, link};

/// A runner has been made on another thread, so gdext was built to allow that.
static CROSSES_THREADS: AtomicBool = AtomicBool::new(false);

/// The node that runs coroutines. From Rust, use it through [`RunnerExt`](crate::RunnerExt).
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct CoroutineRunner {
    settings: Cell<Settings>,
    /// Made on first use, which is on the main thread even if the node was made on another.
    runner: RefCell<Option<Rc<Runner>>>,
    /// The global runner holds nothing while it waits to join the tree.
    joining: Cell<bool>,
    in_use: Cell<bool>,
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
    /// A runner that outlives scene changes, usable at any time and from any object.
    pub fn global() -> Gd<Self> {
        global::get()
    }

    fn runner(&self) -> Rc<Runner> {
        let current = self.runner.borrow().clone();
        // Quitting closes every runner, but `_exit_tree` may still want one afterwards.
        let reopen = |runner: &Rc<Runner>| {
            runner.scheduler.is_closed() && !self.freed.get() && crate::lifecycle::may_reopen()
        };
        current.filter(|runner| !reopen(runner)).unwrap_or_else(|| {
            let runner = Runner::new(self.base().instance_id());
            let mut settings = self.settings.get();
            settings.profiling |= crate::debugger::profiles_new_runners();
            self.settings.set(settings);
            settings.apply(&runner);
            self.update_holds(&runner, self.base().is_inside_tree());
            if self.freed.get() {
                runner.close();
            }
            self.runner.replace(Some(runner.clone()));
            self.in_use.set(true);
            runner
        })
    }

    fn update_holds(&self, runner: &Runner, in_tree: bool) {
        self.joining.update(|joining| joining && !in_tree);
        runner.in_tree.set(in_tree);
        let paused = match in_tree {
            true => !self.base().can_process(),
            false => frame::tree().is_some_and(|tree| tree.is_paused()),
        };
        runner
            .scheduler
            .set_holds(!in_tree && !self.joining.get(), paused);
    }
}

/// The scheduler behind a runner node; `None` if the node has been freed, or with an error.
#[inline]
pub fn of(node: &Gd<CoroutineRunner>) -> Option<Rc<Runner>> {
    try_of(node).unwrap_or_else(|error| {
        crate::report::error(&error);
        None
    })
}

/// Fails on other threads, which a game with `experimental-threads` can have a `Gd` on.
#[inline]
pub fn try_of(node: &Gd<CoroutineRunner>) -> Result<Option<Rc<Runner>>, String> {
    match state::find(node.instance_id_unchecked()) {
        None if !raw::on_main_thread() => {
            Err("RunnerExt: it was called from another thread".to_owned())
        }
        None => Ok(node.is_instance_valid().then(|| node.bind().runner())),
        found => Ok(found),
    }
}

local!(DETACHED: Rc<Runner> = {
    let anchor = link::new_signal("detached").object_id().expect("the anchor lives until shutdown");
    Runner::new(anchor)
});

/// A scheduler without a node, for `join` outside a coroutine. That must be released even when the
/// joined coroutine's runner is what goes, and while the game is paused.
pub fn detached() -> Rc<Runner> {
    DETACHED.with(|runner| runner.clone())
}

pub fn tick_detached() {
    if let Some(runner) = DETACHED.if_made(|runner| runner.clone()) {
        runner.scheduler.run_tick(Callback::Idle, 0.0, 0.0);
    }
}

pub fn shut_down() {
    DETACHED.take();
    global::shut_down();
    state::shut_down();
}

#[godot_api]
impl INode for CoroutineRunner {
    fn init(base: Base<Node>) -> Self {
        if !raw::on_main_thread() {
            CROSSES_THREADS.store(true, Ordering::Relaxed);
        }
        Self {
            settings: Cell::default(),
            runner: RefCell::default(),
            joining: Cell::new(false),
            in_use: Cell::new(false),
            freed: Cell::new(false),
            base,
        }
    }

    // Notifications, unlike `_ready` and its kin, still arrive when a script extends the class.
    fn on_notification(&mut self, what: NodeNotification) {
        use NodeNotification as N;
        if !raw::on_main_thread() {
            return;
        }
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED if self.base().is_inside_tree() => {
                frame::connect();
                let runner = self.runner();
                self.update_holds(&runner, true);
                let mut node = self.to_gd().upcast();
                let _reentrant = self.base_mut();
                ticker::install(&mut node, &runner);
            }
            N::PAUSED | N::UNPAUSED | N::Unknown(crate::owner::UNSUSPENDED) => {
                self.update_holds(&self.runner(), true);
            }
            N::CHILD_ORDER_CHANGED if !self.freed.get() && self.base().is_inside_tree() => {
                let runner = self.runner();
                frame::later(move || ticker::mend(&runner));
            }
            N::EXIT_TREE if !self.freed.get() => {
                let runner = self.runner();
                self.update_holds(&runner, false);
                runner.request_flush();
            }
            N::PREDELETE => {
                self.freed.set(true);
                let runner = self.runner.borrow().clone();
                let mut node = self.to_gd().upcast();
                let _reentrant = self.base_mut();
                runner.iter().for_each(|runner| runner.close());
                ticker::spare(&mut node);
                if frame::is_closed() {
                    // No deferred call will come, and the scripts are about to go.
                    frame::run_later();
                }
            }
            _ => {}
        }
    }
}

impl Drop for CoroutineRunner {
    fn drop(&mut self) {
        if let Some(runner) = self.runner.take().filter(|_| !raw::on_main_thread()) {
            // Its count of references may only be touched on the main thread.
            let runner = raw::Homebound::new(runner);
            link::post(move || runner.into_inner().close());
        }
    }
}

impl Exposed for CoroutineRunner {
    type This = Rc<Runner>;
    const NAME: &str = "CoroutineRunner";
    const METHODS: &[&[Method<Self>]] = &[methods::METHODS, waits::METHODS, settings::METHODS];
    const PROPERTIES: &[Property] = settings::PROPERTIES;
    const ENUMS: &[(&str, &[(&str, i64)])] = &[(
        "ProcessCallback",
        &[
            ("CALLBACK_PHYSICS", 0),
            ("CALLBACK_IDLE", 1),
            ("CALLBACK_MANUAL", 2),
        ],
    )];

    #[inline]
    fn this(&self) -> Rc<Runner> {
        self.runner()
    }

    fn crosses_threads() -> bool {
        CROSSES_THREADS.load(Ordering::Relaxed)
    }

    fn refuse(method: &'static str) -> Option<InstanceId> {
        handle::refusal::refuse(Self::NAME, method)
    }
}
