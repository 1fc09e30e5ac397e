//! What makes crowds of Rust coroutines fast. Nothing here changes what a coroutine does.
//!
//! A step in the [hot loop](hot_loop) touches only its future and 32 bytes beside it, and a
//! [frame wait](frame) in such a step never looks at its task. Both may assume this of a slot that
//! is not marked as special:
//!
//! - Its task has stepped, is not frozen, and has the clock and the delta of its lane.
//! - The task is in no race, and nothing has woken, stopped or moved it since its latest step.
//! - The scheduler is not tracing, and the lane has had its tick in this frame.
//!
//! So whatever changes one of these for a task has to call `Task::touch`, which marks the slot.
//! A start mostly allocates nothing, because [boxes] and [tasks](reuse) are used again.

pub(crate) mod boxes;
mod frame;
mod hot_loop;
mod reuse;

pub(crate) use self::boxes::BoxedFuture;
pub(crate) use self::frame::Claim;
