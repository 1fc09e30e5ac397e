//! Ready-made coroutines, written with the public Rust API.

pub mod move_to;
pub mod shake;
