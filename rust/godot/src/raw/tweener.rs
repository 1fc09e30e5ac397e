//! The Tween of a Tweener, which keeps that one's id and has no method to tell it.

use godot::classes::Tween;
use godot::prelude::*;

use super::{Held, is_class, pointer};

/// In words. The id is a Tweener's first member, so the search ends with the base classes.
const SEARCHED: usize = 96;

/// Where a Tweener keeps the id.
pub struct TweenerLayout {
    word: usize,
    class: GString,
}

impl TweenerLayout {
    /// Finds out by adding a Tweener to `tween`.
    pub fn find(tween: &mut Gd<Tween>) -> Option<Self> {
        let tweener = tween.tween_interval(0.0)?;
        let words = pointer(tweener.instance_id())?.cast::<i64>();
        let id = tween.instance_id().to_i64();
        // SAFETY: the Tweener is alive, and the search stops at the id, which lies inside it.
        let word = (0..SEARCHED).find(|&word| unsafe { words.add(word).read_volatile() } == id)?;
        let class = "Tweener".into();
        Some(Self { word, class })
    }

    pub fn tween_of(&self, tweener: InstanceId) -> Option<InstanceId> {
        let tweener = Held::of(tweener).filter(|_| is_class(tweener, &self.class))?;
        // SAFETY: it is a living Tweener, and they all have that member.
        let id = unsafe { tweener.pointer.cast::<i64>().add(self.word).read() };
        InstanceId::try_from_i64(id)
    }
}
