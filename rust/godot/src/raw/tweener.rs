//! The Tween of a Tweener, which keeps that one's id and has no method to tell it.

use godot::classes::{IntervalTweener, Tween};
use godot::prelude::*;

use super::{Counted, is_class, search};

/// The least that an IntervalTweener has from its reference count on: the count's word, its way to
/// its Tween, the time that has passed, and its duration.
const ROOM: usize = 4 * 8;

/// Where a Tweener keeps the id.
pub struct TweenerLayout {
    offset: usize,
    class: GString,
}

impl TweenerLayout {
    /// Finds out by adding a Tweener to `tween`.
    pub fn find(tween: &mut Gd<Tween>) -> Option<Self> {
        #[allow(
            clippy::useless_conversion,
            reason = "it is no Option from API level 4.6 on"
        )]
        let tweener: Option<Gd<IntervalTweener>> = tween.tween_interval(0.0).into();
        let tweener = Counted::of(tweener?.instance_id())?;
        // SAFETY: it has that room, and is new.
        let offset = unsafe { search::places_of(&tweener, tween.instance_id(), ROOM) }.next()?;
        let class = "Tweener".into();
        Some(Self { offset, class })
    }

    pub fn tween_of(&self, tweener: InstanceId) -> Option<InstanceId> {
        let tweener = Counted::of(tweener).filter(|_| is_class(tweener, &self.class))?;
        // SAFETY: it is a living Tweener, and they all have that member.
        let id = unsafe {
            tweener
                .pointer
                .byte_add(self.offset)
                .cast::<i64>()
                .read_unaligned()
        };
        InstanceId::try_from_i64(id)
    }
}
