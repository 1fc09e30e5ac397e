//! What a program's own code sees of a run.

use super::program::{Action, Item, Start};

/// A coroutine's place in the order of creation.
pub type Id = usize;

/// What an item has given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gift {
    Nothing,
    Value(u32),
    Closed,
}

#[derive(Clone, Debug)]
pub enum Event {
    TickBegins,
    /// With the length of each channel.
    TickEnds(Vec<usize>),
    /// It is about to be done. A target is a coroutine's [`Id`] here.
    Does(Action),
    /// A skip that the game began between two frames has returned.
    SkipReturns(Id),
    /// With its parent. The next [`Id`] is its own.
    Starts(Start, Option<Id>),
    StepBegins(Id),
    /// With whether it has returned.
    StepEnds(Id, bool),
    CleanedUp(Id),
    /// A child is a [`Item::Join`] here, and the limit of a timeout is the last item.
    Waits(Id, Vec<Item>),
    /// The item is about to be polled for the first time.
    ItemBegins(Id, usize),
    /// The item's predicate is called.
    ItemChecks(Id, usize),
    ItemEnds(Id, usize, Gift),
    /// The item is dropped before its end.
    ItemDropped(Id, usize),
    /// With the index that the race has given.
    GoesOn(Id, usize),
    Releases(usize),
    /// The channel, the value, and whether it was taken.
    TriedToSend(usize, u32, bool),
}
