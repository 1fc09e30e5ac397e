//! What C# asks of the library. `Library.cs` has the same list.
//!
//! Each argument and each result is [encoded](super::Values). A request may also have one text.

use std::cell::OnceCell;
use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::{Coroutine, State, embed};

use super::{OTHER_VERSION, Values, code};
use crate::engine::frame::{self, Moment};
use crate::engine::{self, report};
use crate::handle::{self, Record};
use crate::raw::{self, Connection, Counted, Emission, Event, ForeignBody, Hear, Server, Word};
use crate::script::STATE;
use crate::script::lost::{self, Loss};
use crate::warnings::Trace;

/// `(target, arguments…)` calls the method that the text names, and leaves the target's key valid.
const CALL: i64 = 0;
/// `(value)` keeps the value, and gives the key as a number.
const KEEP: i64 = 1;
/// `(value)` uses the value's key up.
const DROP: i64 = 2;
/// `()` drops all that is kept, because the assembly is about to be unloaded.
const CLEAR: i64 = 3;
const NEW_ARRAY: i64 = 4;
/// `(id, owner)` makes a Callable that stands for the body that the text names.
const NEW_BODY: i64 = 5;
/// `(emitter's id as a number)` makes the Signal that the text names.
const NEW_SIGNAL: i64 = 6;
/// `(handle, message)` reports an exception in a predicate, which the engine would only log.
const FAIL: i64 = 7;
/// `(handle)` tells that the Task or the like which the coroutine awaits has ended.
const RESUME: i64 = 8;
/// `(handle, object)` stops the coroutine if the object is freed before the result is dropped.
const WATCH: i64 = 9;
/// `(handle, calls)` asks, as a body ends, whether any other language has the handle or may yet get
/// it. C# is in that many calls of the handle.
const IS_SHARED: i64 = 10;

pub struct Requests;

impl Server for Requests {
    type Text = StringName;

    fn read(request: i64, text: &str) -> StringName {
        match request {
            CALL | NEW_BODY => STATE.get().csharp.name(text),
            // A port's name must not be kept.
            NEW_SIGNAL => text.into(),
            _ => StringName::default(),
        }
    }

    fn serve(request: i64, words: &[Word], name: StringName) -> Word {
        let values = &STATE.get().csharp;
        let word = |index| words.get(index).copied().unwrap_or_default();
        let (first, second): (Word, Word) = (word(0), word(1));
        match request {
            CALL => return values.encode(call(values, first, &name, &words[1..])),
            KEEP => {
                return Word {
                    code: code::INT,
                    number: values.keep(values.decode(first)),
                };
            }
            DROP => drop(values.decode(first)),
            CLEAR => values.clear(),
            NEW_ARRAY => return values.encode(VarArray::new().to_variant()),
            NEW_BODY => {
                let body = ForeignBody {
                    id: first.number,
                    name,
                };
                let owner = raw::object_id(&values.decode(second));
                return values.encode(body.into_callable(owner).to_variant());
            }
            NEW_SIGNAL => {
                let emitter = InstanceId::try_from_i64(first.number);
                let signal = emitter.and_then(|id| raw::signal_of(id, &name));
                return values.encode(signal.unwrap_or_else(Signal::invalid).to_variant());
            }
            FAIL..=IS_SHARED => {
                let result = about_coroutine(values, request, values.peek(first), second);
                return result.unwrap_or_default();
            }
            _ => report::error(&format!("CoroutineRunner: {OTHER_VERSION}")),
        }
        Word::default()
    }
}

/// Gives `None` if the request has no result, or if the handle has gone with a reload of the library.
fn about_coroutine(values: &Values, request: i64, handle: Variant, argument: Word) -> Option<Word> {
    let (argument, this) = (values.decode(argument), handle::coroutine_in(&handle)?);
    match request {
        FAIL => this.fail(argument.to_string(), false),
        RESUME => Record::ensure(&this).hear(Event::Fired(Emission::Empty)),
        WATCH => return Some(values.keep_opaque(watch(this, &argument))),
        _ => {
            return Some(values.encode(raw::boolean(is_shared(
                &this,
                handle,
                raw::to_integer(&argument),
            ))));
        }
    }
    None
}

/// Keeps what a delegate of C# gives, and gives the key.
pub fn fetch(delegate: &Variant) -> i64 {
    let values = &STATE.get().csharp;
    values.keep(delegate.call(&values.name("call"), &[]))
}

/// Passes a value to a delegate of C#.
pub fn deliver(delegate: &Variant, value: Word) {
    let values = &STATE.get().csharp;
    delegate.call(&values.name("call"), &[values.decode(value)]);
}

fn call(values: &Values, target: Word, method: &StringName, args: &[Word]) -> Variant {
    let decode = |index| {
        args.get(index)
            .map_or_else(raw::nil, |&word| values.decode(word))
    };
    let (target, decoded): (_, [Variant; 5]) = (values.peek(target), std::array::from_fn(decode));
    if raw::type_of(&target) == VariantType::NIL {
        report::error(&format!(
            "{method}: its object is gone, as after a reload of the library"
        ));
        return raw::nil();
    }
    let _untraced = Trace::skip_for_csharp();
    target.call(method, &decoded[..args.len()])
}

/// The coroutine is stopped later, since the free is heard inside the engine's destructors. By then
/// the object's method may have returned, and C# has then dropped the watch.
fn watch(this: Coroutine, object: &Variant) -> Rc<OnceCell<Connection>> {
    let watch = Rc::new(OnceCell::new());
    let weak = Rc::downgrade(&watch);
    let stop_later = move |_| {
        let (this, weak) = (this.clone(), weak.clone());
        frame::at(Moment::Deferred, move || {
            if weak.strong_count() > 0 {
                lost::stop(&this, &Record::ensure(&this), Loss::Object);
            }
        });
    };
    if let Some(id) = raw::object_id(object) {
        watch.get_or_init(|| engine::watch(id, Some(Rc::new(stop_later))));
    }
    watch
}

/// Cleanups can ask for the current handle, and the runner emits the handle of a failure.
fn is_shared(this: &Coroutine, handle: Variant, calls: i64) -> bool {
    /// The record has one reference, C# has one, and `handle` is one.
    const OURS: i64 = 3;
    let has_holders = Counted::new(handle, |it| it.references() > OURS + calls).is_ok();
    has_holders || embed::has_cleanups(this) || this.state() == State::Failed
}
