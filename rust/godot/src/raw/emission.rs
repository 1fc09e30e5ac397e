//! The arguments of an emission.

use godot::prelude::*;

pub enum Emission {
    Empty,
    One(Variant),
    Many(Vec<Variant>),
}

impl Emission {
    pub(super) fn new(mut args: impl ExactSizeIterator<Item = Variant>) -> Self {
        match args.len() {
            0 | 1 => args.next().map_or(Self::Empty, Self::One),
            _ => Self::Many(args.collect()),
        }
    }

    /// Gives what `await` does: null, the one argument, or an Array.
    pub fn into_value(self) -> Variant {
        match self {
            Self::Empty => super::nil(),
            Self::One(value) => value,
            Self::Many(values) => VarArray::from_iter(values).to_variant(),
        }
    }

    pub fn as_slice(&self) -> &[Variant] {
        match self {
            Self::Empty => &[],
            Self::One(value) => std::slice::from_ref(value),
            Self::Many(values) => values,
        }
    }
}
