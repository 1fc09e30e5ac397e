//! Turns the protocol's structs into Dictionaries, which the engine's debugger carries as they are.

use godot::prelude::*;

use super::protocol::{Column, Command};
use crate::runner::entry::Trouble;

/// The engine routes messages by the part of their names before the colon.
pub const CAPTURE: &str = "coroutines";
/// The editor sends a query under this name. The game answers each with one [`SNAPSHOT`].
pub const QUERY: &str = "coroutines:query";
pub const SNAPSHOT: &str = "coroutines:snapshot";
/// The game sends a link that was clicked in a monitor under this name.
pub const LINK: &str = "coroutines:link";

/// This variable is set while the editor's switch is on. A message would reach a game only after
/// its first `_ready`, where most coroutines start; a game on this machine inherits a variable.
pub const PROFILE_VARIABLE: &str = "GODOT_COROUTINES_PROFILE";

/// A value of this kind can cross the connection.
pub trait Wire: Sized {
    fn write(&self) -> Variant;
    fn read(value: &Variant) -> Option<Self>;

    fn to_message(&self) -> VarArray {
        varray![&self.write()]
    }

    fn from_message(data: &VarArray) -> Option<Self> {
        Self::read(&data.front()?)
    }
}

/// Declares a struct that crosses the connection as a Dictionary of its fields.
macro_rules! message {
    ($(#[$doc:meta])* struct $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Default)]
        pub struct $name {
            $($(#[$about])* pub $field: $type,)*
        }

        impl Wire for $name {
            fn write(&self) -> Variant {
                vdict! { $(stringify!($field) => &self.$field.write(),)* }.to_variant()
            }

            fn read(value: &Variant) -> Option<Self> {
                let fields: VarDictionary = value.try_to().ok()?;
                Some(Self { $($field: Wire::read(&fields.get(stringify!($field))?)?,)* })
            }
        }
    };
}
pub(super) use message;

/// These types are Variants already.
macro_rules! variants {
    ($($type:ty),*) => {$(
        impl Wire for $type {
            fn write(&self) -> Variant {
                self.to_variant()
            }

            fn read(value: &Variant) -> Option<Self> {
                value.try_to().ok()
            }
        }
    )*};
}
variants!(bool, f64, String, Column, Command, Trouble);

impl Wire for u64 {
    fn write(&self) -> Variant {
        self.cast_signed().to_variant()
    }

    fn read(value: &Variant) -> Option<Self> {
        value.try_to().ok().map(i64::cast_unsigned)
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self) -> Variant {
        VarArray::from_iter(self.iter().map(T::write)).to_variant()
    }

    fn read(value: &Variant) -> Option<Self> {
        let items: VarArray = value.try_to().ok()?;
        items.iter_shared().map(|item| T::read(&item)).collect()
    }
}
