//! Starting a Callable as a coroutine.

use godot::prelude::*;
use godot_coroutines_core::{Builder, Coroutine, Guard, Owner, ProcessMode};

use super::chain::Chain;
use super::csharp::{self, CSharp};
use super::driver::{Body, Driver};
use crate::engine::report;
use crate::handle::{Record, refusal};
use crate::owner::{self, Caller};
use crate::raw::Callee;
use crate::runner::Runner;
use crate::vm::{self, errors};

/// A start in the making.
pub struct Start {
    builder: Builder,
    /// Messages name this call, which has asked for the start.
    origin: &'static str,
    caller: Caller,
    /// The builder has its owner already. Otherwise the owner is the Callable's object.
    owner_given: bool,
    /// An adopted coroutine takes over the settings, as it must for a replacement.
    passes_settings_on: bool,
    /// The coroutine has a place in a queue, and keeps it until a coroutine that it returns has ended.
    takes_turns: bool,
    /// See [`Record::is_item`].
    is_item: bool,
    /// The coroutine holds this permit until its end, and the end of a coroutine that it returns.
    permit: Option<Box<Guard>>,
}

impl Start {
    #[inline]
    pub fn on(runner: &Runner, origin: &'static str) -> Self {
        let mut builder = runner.scheduler.build();
        if let Some(place) = runner.profiling.get().then(errors::call_site).flatten() {
            builder = builder.started_at(place);
        }
        Self::with(builder, origin, Caller::Script)
    }

    #[inline]
    pub fn with(builder: Builder, origin: &'static str, caller: Caller) -> Self {
        Self {
            builder,
            origin,
            caller,
            owner_given: false,
            passes_settings_on: false,
            takes_turns: false,
            is_item: false,
            permit: None,
        }
    }

    /// Prepares a restart of `old`.
    pub fn after(old: &Coroutine) -> Self {
        let mut builder = old.successor();
        if let Some(place) = old.info().started_at {
            builder = builder.started_at(place);
        }
        let start = Self::with(builder, "CoroutineHandle.restart", Caller::Script);
        Self {
            owner_given: true,
            passes_settings_on: true,
            takes_turns: old.takes_turns(),
            ..start
        }
    }

    pub fn child_of(self, parent: &Coroutine) -> Self {
        Self {
            builder: self.builder.child_of(parent),
            ..self
        }
    }

    /// Prepares a child that a wait of `parent` runs.
    pub(super) fn item_of(self, parent: &Coroutine) -> Self {
        Self {
            is_item: true,
            ..self.child_of(parent)
        }
    }

    pub fn holding(self, permit: Guard) -> Self {
        permit.pass_to(None);
        Self {
            permit: Some(Box::new(permit)),
            ..self
        }
    }

    pub fn replacing(self, owner: Option<Owner>, name: String) -> Self {
        self.under(owner, |builder| builder.replacing(name))
    }

    pub fn enqueued(self, owner: Option<Owner>, name: String) -> Self {
        Self {
            takes_turns: true,
            ..self.under(owner, |builder| builder.enqueued(name))
        }
    }

    fn under(self, owner: Option<Owner>, named: impl FnOnce(Builder) -> Builder) -> Self {
        Self {
            builder: owner.into_iter().fold(named(self.builder), Builder::owner),
            owner_given: true,
            passes_settings_on: true,
            ..self
        }
    }

    /// Gives the owner's live coroutine of that name, or else runs the Callable under it.
    pub fn run_if_idle(self, owner: Option<Owner>, name: String, callable: &Variant) -> Coroutine {
        let start = self.enqueued(owner, name.clone());
        let live = start.builder.live_namesake(&name);
        live.unwrap_or_else(|| start.run(callable))
    }

    /// Gives a coroutine that has failed for a bad argument, and that replaces nothing.
    pub fn refuse(self, cause: &str) -> Coroutine {
        let message = format!("{}: {cause}", self.origin);
        let message = errors::with_call_site(message);
        report::error(&message);
        self.builder
            .name(refusal::NAME)
            .failing(message)
            .logged()
            .spawn(async {})
            .untyped()
    }

    /// Runs the Callable up to its first wait.
    #[inline]
    pub fn run(self, callable: &Variant) -> Coroutine {
        // A replacement has to be known to be good before anything is stopped for it. Debug builds
        // verify every Callable now, while they can name the caller's line.
        let callee = if self.passes_settings_on || report::is_debug_build() {
            Callee::new(callable)
        } else {
            Callee::unverified(callable)
        };
        self.make(callee, true)
    }

    /// Runs a Callable that has been kept, as [`Self::run`] does.
    pub fn run_kept(self, callee: Result<Callee, String>) -> Coroutine {
        self.make(callee.and_then(|it| it.verify().map(|()| it)), true)
    }

    pub fn create(self, callable: &Variant) -> Coroutine {
        self.make(Callee::new(callable), false)
    }

    fn make(self, callee: Result<Callee, String>, start: bool) -> Coroutine {
        let callee = callee.and_then(csharp::refuse_async);
        let callee = match vm::prepare().map_err(str::to_owned).and(callee) {
            Ok(callee) => callee,
            Err(cause) => return self.refuse(&cause),
        };
        if callee.foreign().is_some() {
            self.drive(CSharp, callee, start)
        } else {
            let chain = Chain::new(self.origin, callee.object());
            self.drive(chain, callee, start)
        }
    }

    #[inline]
    fn drive<B: Body>(self, body: B, callee: Callee, start: bool) -> Coroutine {
        let object = callee.object().filter(|_| !self.owner_given);
        let record = Record::of_script(callee, B::stack);
        record.is_item.set(self.is_item);
        record
            .may_adopt
            .set(start && !self.takes_turns && self.permit.is_none());

        let mut builder = self.builder.record(record.clone()).at_once();
        if let Some(owner) = object.and_then(|id| owner::of_callable_object(id, self.caller)) {
            builder = builder.owner(owner);
        }
        let driver = Driver::new(record.clone(), body, self.permit);
        let coroutine = if start {
            builder.spawn(driver).untyped()
        } else {
            builder.create(driver).untyped()
        };
        record.may_adopt.set(false);
        match record.adopted.take() {
            Some(adopted) => hand_over(&coroutine, &record, adopted, self.passes_settings_on),
            None => coroutine,
        }
    }
}

#[cold]
fn hand_over(
    stand_in: &Coroutine,
    record: &Record,
    adopted: Coroutine,
    settings: bool,
) -> Coroutine {
    // With the Callable, the adopted coroutine can be restarted and stopped. It keeps its own name.
    adopted.set_name(if settings {
        stand_in.name()
    } else {
        adopted.name()
    });
    let adopted_record = Record::ensure(&adopted);
    adopted_record
        .is_item
        .update(|it| it || record.is_item.get());
    if let Some(callee) = record.callee.get() {
        adopted_record.callee.get_or_init(|| callee.clone());
        adopted.list_key();
    }
    if settings {
        adopted.set_owner(stand_in.owner());
        if !stand_in.tags().is_empty() {
            adopted.set_tags(stand_in.tags());
        }
        if stand_in.priority() != 0 {
            adopted.set_priority(stand_in.priority());
        }
        if stand_in.speed_scale() != 1.0 {
            adopted.set_speed_scale(stand_in.speed_scale());
        }
        if stand_in.process_mode() != ProcessMode::Inherit {
            adopted.set_process_mode(stand_in.process_mode());
        }
        if stand_in.ignores_time_scale() {
            adopted.set_ignore_time_scale(true);
        }
        if stand_in.drives_sources() != stand_in.spawner().drives_sources() {
            adopted.set_drives_sources(stand_in.drives_sources());
        }
        if stand_in.callback() != stand_in.spawner().callback() {
            adopted.set_callback(stand_in.callback());
        }
    }
    adopted.start();
    adopted_record.hold_handle(&adopted);
    adopted
}
