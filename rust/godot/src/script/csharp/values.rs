//! The values that the library keeps for C#, which gets only their keys.
//!
//! In C#, a Variant that owns memory costs more than a step. The engine also frees such a Variant
//! through an unpinned address, so a collection from another thread can corrupt the managed heap.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::Time;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::code;
use crate::raw::{self, Word};

enum Kept {
    /// C# has been given the key this many times.
    Value(Variant, u32),
    /// C# can only drop this.
    Opaque(#[expect(dead_code, reason = "it is kept for its drop")] Rc<dyn Any>),
}

/// A RefCounted is kept under its id, which is negative. All other keys are positive.
pub struct Values {
    kept: RefCell<FxHashMap<i64, Kept>>,
    last_key: Cell<i64>,
    /// C# has called the methods of these names.
    names: RefCell<FxHashMap<Box<str>, StringName>>,
}

impl Default for Values {
    fn default() -> Self {
        // C# may still have keys from before a reload of the library.
        let first = Time::singleton().get_ticks_usec().cast_signed() << 10;
        Self {
            kept: RefCell::default(),
            last_key: first.into(),
            names: RefCell::default(),
        }
    }
}

impl Values {
    /// Gives the word that stands for `value` in C#.
    #[inline]
    pub(super) fn encode(&self, value: Variant) -> Word {
        let (code, number) = match raw::type_of(&value) {
            VariantType::NIL => (code::NULL, 0),
            VariantType::BOOL => (code::BOOL, value.booleanize().into()),
            VariantType::INT => (code::INT, raw::to_integer(&value)),
            VariantType::FLOAT => {
                let bits = raw::as_float(&value).unwrap_or(0.0).to_bits();
                (code::FLOAT, bits.cast_signed())
            }
            VariantType::SIGNAL => (code::SIGNAL, self.keep(value)),
            VariantType::OBJECT => match raw::object_id(&value) {
                Some(id) if id.is_ref_counted() => (code::KEPT, self.keep_counted(id, value)),
                Some(id) => (code::OBJECT, id.to_i64()),
                None => (code::NULL, 0),
            },
            _ => (code::KEPT, self.keep(value)),
        };
        Word { code, number }
    }

    /// Keeps any value under a key of its own.
    pub(super) fn keep(&self, value: Variant) -> i64 {
        self.insert(Kept::Value(value, 1))
    }

    pub(super) fn keep_opaque(&self, value: Rc<dyn Any>) -> Word {
        Word {
            code: code::KEPT,
            number: self.insert(Kept::Opaque(value)),
        }
    }

    fn keep_counted(&self, id: InstanceId, value: Variant) -> i64 {
        let mut kept = self.kept.borrow_mut();
        if let Kept::Value(_, count) = kept.entry(id.to_i64()).or_insert(Kept::Value(value, 0)) {
            *count += 1;
        }
        id.to_i64()
    }

    fn insert(&self, kept: Kept) -> i64 {
        self.last_key.update(|key| key + 1);
        self.kept.borrow_mut().insert(self.last_key.get(), kept);
        self.last_key.get()
    }

    /// Gives the value that `word` stands for, and uses its key up.
    #[inline]
    pub(super) fn decode(&self, word: Word) -> Variant {
        match word.code {
            code::KEPT | code::SIGNAL => self.take(word.number),
            _ => self.peek(word),
        }
    }

    /// Gives the value that `word` stands for, and leaves its key valid.
    #[inline]
    pub(super) fn peek(&self, Word { code, number }: Word) -> Variant {
        match code {
            code::NULL => raw::nil(),
            code::BOOL => raw::boolean(number != 0),
            code::INT => raw::integer(number),
            code::FLOAT => f64::from_bits(number.cast_unsigned()).to_variant(),
            code::OBJECT => InstanceId::try_from_i64(number)
                .and_then(raw::object)
                .unwrap_or_default(),
            _ => match self.kept.borrow().get(&number) {
                Some(Kept::Value(value, _)) => value.clone(),
                _ => raw::nil(),
            },
        }
    }

    pub(super) fn name(&self, text: &str) -> StringName {
        let mut names = self.names.borrow_mut();
        let known = names.get(text).cloned();
        known.unwrap_or_else(|| names.entry(text.into()).or_insert(text.into()).clone())
    }

    /// Gives null for a key that is unknown.
    pub(super) fn take(&self, key: i64) -> Variant {
        if let Some(Kept::Value(value, count @ 2..)) = self.kept.borrow_mut().get_mut(&key) {
            *count -= 1;
            return value.clone();
        }
        let removed = self.kept.borrow_mut().remove(&key);
        match removed {
            Some(Kept::Value(value, _)) => value,
            _ => raw::nil(),
        }
    }

    pub fn clear(&self) {
        drop(self.kept.take());
    }
}
