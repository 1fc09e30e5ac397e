//! The function that a warning is about.

use std::cell::Cell;
use std::fmt;

use godot::classes::{Engine, ScriptBacktrace};
use godot::prelude::*;
use godot_coroutines_core::embed::{self, Record as _, stack_frame};
use godot_coroutines_core::{Coroutine, StackFrame};

use super::STATE;
use crate::engine::report;
use crate::handle::Record;
use crate::raw;

const LAMBDA: &str = "<anonymous lambda>";

/// Traces are rationed, because a trace costs more than a step.
const TRACES_PER_FRAME: u32 = 256;

thread_local! {
    /// While C# is calling the library, this is the [`running`] coroutine of that call.
    static UNTRACED: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Gives the start order of the coroutine whose code is running, or 0.
fn running() -> u64 {
    embed::running().map_or(0, |it| it.start_order())
}

/// Traces are taken again when this is dropped.
pub struct Untraced(Option<u64>);

impl Drop for Untraced {
    fn drop(&mut self) {
        UNTRACED.set(self.0);
    }
}

/// A trace holds the calls of scripts at some moment. They are read only for a warning.
pub struct Trace(Gd<ScriptBacktrace>);

impl Trace {
    /// Takes no traces for a call from C#, which cannot make the mistakes that they are for, and
    /// where a trace costs as much as 200 steps. Other coroutines that the call runs are traced.
    pub fn skip_for_csharp() -> Untraced {
        Untraced(UNTRACED.replace(Some(running())))
    }

    /// Gives `None` if no GDScript is calling us, and where the engine keeps no call stack.
    fn now() -> Option<Self> {
        if UNTRACED.get().is_some_and(|caller| caller == running()) {
            return None;
        }
        let traces = Engine::singleton().capture_script_backtraces();
        traces
            .iter_shared()
            .find(|trace| !trace.is_empty())
            .map(Self)
    }

    /// Takes a trace, unless this frame has had its share of them.
    #[cold]
    pub(super) fn rationed() -> Option<Box<Self>> {
        let (traces, now) = (&STATE.get().traces, raw::process_frames());
        let (frame, taken) = traces.get();
        let taken = if frame == now { taken } else { 0 };
        if taken == TRACES_PER_FRAME {
            return None;
        }
        traces.set((now, taken + 1));
        Self::now().map(Box::new)
    }

    /// Gives the innermost call.
    pub(super) fn place(&self) -> StackFrame {
        stack_frame(
            self.0.get_frame_file(0).to_string(),
            self.0.get_frame_function(0).to_string(),
            self.0.get_frame_line(0).cast_unsigned(),
        )
    }
}

/// A warning names this function of the game, and its coroutine if it has one.
pub struct Function {
    place: StackFrame,
    coroutine: Option<String>,
}

impl Function {
    /// Finds the function in which a coroutine is suspended, or else the one that it was started with.
    pub fn innermost(coroutine: &Coroutine) -> Self {
        let place = Record::of(coroutine).and_then(|it| it.stack().into_iter().next());
        Self {
            place: place.unwrap_or_else(|| start_of(coroutine)),
            coroutine: Some(coroutine.name().to_string()),
        }
    }

    /// Finds the function that a coroutine was started with. A lambda is known only by where it waits.
    pub fn outermost(coroutine: &Coroutine) -> Self {
        match start_of(coroutine) {
            place if place.function == LAMBDA => Self::innermost(coroutine),
            place => Self {
                place,
                coroutine: Some(coroutine.name().to_string()),
            },
        }
    }

    /// Finds the function that is calling us, where the engine keeps a call stack.
    pub fn caller() -> Option<Self> {
        Trace::now().map(|trace| Self::at(trace.place()))
    }

    /// Names a function that may be outside any coroutine.
    pub fn at(place: StackFrame) -> Self {
        Self {
            place,
            coroutine: None,
        }
    }

    /// Warns in debug builds, the first time for each mistake of each function.
    pub fn warn_once(&self, mistake: &str, message: impl FnOnce() -> String) {
        report::warn_once(&self.key(mistake), Some(&self.place), message);
    }

    /// Warns like [`Self::warn_once`], but a click on the warning leads to `place`.
    pub(super) fn warn_once_at(
        &self,
        place: &StackFrame,
        mistake: &str,
        message: impl FnOnce() -> String,
    ) {
        report::warn_once(&self.key(mistake), Some(place), message);
    }

    /// Makes the key of one mistake of this function. Only the line tells one lambda from the next.
    fn key(&self, mistake: &str) -> String {
        let place = &self.place;
        let line = Some(place.line).filter(|_| place.function == LAMBDA);
        format!("{mistake} {} {} {line:?}", place.source, place.function)
    }
}

fn start_of(coroutine: &Coroutine) -> StackFrame {
    let record = Record::of(coroutine);
    let callee = record.as_ref().and_then(|record| record.callee.get());
    let object = callee.and_then(|it| Gd::<Object>::try_from_instance_id(it.object()?).ok());
    let script = object.and_then(|object| object.get_script());
    let source = script.map_or_else(String::new, |it| it.get_path().to_string());
    let function = callee.map_or_else(
        || coroutine.name().to_string(),
        |it| it.method().to_string(),
    );
    stack_frame(source, function, 0)
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let StackFrame {
            source,
            function,
            line,
            ..
        } = &self.place;
        match &self.coroutine {
            None => write!(f, "Function \"{function}\" ({source}:{line})"),
            Some(name) if *line > 0 => write!(
                f,
                "Coroutine \"{name}\" (suspended in {function}, {source}:{line})"
            ),
            Some(name) if source.is_empty() => write!(f, "Coroutine \"{name}\""),
            Some(name) => write!(f, "Coroutine \"{name}\" ({source})"),
        }
    }
}
