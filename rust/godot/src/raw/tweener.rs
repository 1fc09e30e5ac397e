//! What a Tween and a Tweener know, and have no method to tell.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::{IntervalTweener, Tween, Tweener};
use godot::prelude::*;

use super::{Counted, pointer, search};

/// An IntervalTweener has at least this much from its reference count on: the count's word, its way
/// to its Tween, the time that has passed, and its duration.
const TWEENER_ROOM: usize = 4 * 8;

/// A Tween has more than this from its reference count on, and the id of its node lies within it.
const TWEEN_ROOM: usize = 8 * 8;

/// The search for the speed gives up this far behind the node's id. Godot 4.6 has it at 68.
const SPEED_DISTANCE: usize = 128;

/// More than this many flags follow a Tween's speed.
type Flags = [u8; 8];

#[derive(Clone, Copy)]
pub struct TweenLayout {
    /// A Tweener keeps the id of its Tween at this offset.
    tween_id: usize,
    speed: usize,
    /// This is an index into the [`Flags`].
    is_in_step: Option<usize>,
}

/// # Safety
/// The object has to have a `T` at that offset, and any bits have to be a `T`.
unsafe fn read<T>(object: InstanceId, offset: usize) -> Option<T> {
    // SAFETY: the object is alive, and the caller promises the rest.
    pointer(object).map(|it| unsafe { it.byte_add(offset).cast::<T>().read_unaligned() })
}

impl TweenLayout {
    /// Finds the members by changing a new tween, which is killed. `node` has to be in the tree.
    pub fn find(mut tween: Gd<Tween>, node: &Gd<Node>) -> Option<Self> {
        let layout = Self::find_offsets(&mut tween, node).map(|layout| Self {
            is_in_step: layout.find_flag(&mut tween),
            ..layout
        });
        tween.kill();
        layout
    }

    fn find_offsets(tween: &mut Gd<Tween>, node: &Gd<Node>) -> Option<Self> {
        const SPEED: f32 = 1.234_567_9;
        #[allow(
            clippy::useless_conversion,
            reason = "it is no Option from API level 4.6 on"
        )]
        let tweener: Option<Gd<IntervalTweener>> = tween.tween_interval(0.0).into();
        let (id, tweener) = (tween.instance_id(), Counted::of(tweener?.instance_id())?);
        tween.bind_node(node);
        tween.set_speed_scale(SPEED);
        let counted = Counted::of(id)?;
        // SAFETY: both objects have that room, and are new.
        let (tween_id, node_id) = unsafe {
            (
                search::places_of(&tweener, id, TWEENER_ROOM).next()?,
                search::places_of(&counted, node.instance_id(), TWEEN_ROOM).next()?,
            )
        };
        // SAFETY: the search ends at the speed. It assumes that the speed follows the node's id, as in
        // every Godot 4. In an engine that is not so, it reads a few words of the heap behind the object.
        let is_speed = |&at: &usize| unsafe { read(id, at) } == Some(SPEED.to_bits());
        let mut places = (node_id..node_id + SPEED_DISTANCE).step_by(4);
        Some(Self {
            tween_id,
            speed: places.find(is_speed)?,
            is_in_step: None,
        })
    }

    /// Finds the flag that differs inside a callback and after the step.
    fn find_flag(self, tween: &mut Gd<Tween>) -> Option<usize> {
        let (id, inside) = (tween.instance_id(), Rc::new(Cell::new(None)));
        let noted = inside.clone();
        tween.tween_callback(&Callable::from_fn("note", move |_| {
            noted.set(self.flags(id))
        }));
        tween.tween_interval(1.0);
        tween.custom_step(0.1);
        (inside.get()?.into_iter().zip(self.flags(id)?)).position(|(a, b)| a != b)
    }

    fn flags(self, tween: InstanceId) -> Option<Flags> {
        // SAFETY: the callers pass a Tween, and every Tween has these bytes behind its speed.
        unsafe { read(tween, self.speed + size_of::<f32>()) }
    }

    pub fn tween_of(self, tweener: &Gd<Tweener>) -> Option<InstanceId> {
        // SAFETY: every Tweener has that member.
        InstanceId::try_from_i64(unsafe { read(tweener.instance_id(), self.tween_id) }?)
    }

    pub fn speed(self, tween: &Gd<Tween>) -> f32 {
        // SAFETY: every Tween has that member.
        unsafe { read(tween.instance_id(), self.speed) }.unwrap_or(1.0)
    }

    /// This is always true in an engine whose tweens have no such flag.
    pub fn may_be_in_step(self, tween: &Gd<Tween>) -> bool {
        let flag = || {
            self.flags(tween.instance_id())?
                .get(self.is_in_step?)
                .copied()
        };
        flag() != Some(0)
    }
}

/// Compares a signal's name without a call to the engine.
#[inline]
pub fn has_name(signal: &Signal, name: &StringName) -> bool {
    // SAFETY: both are at least a word long. A StringName is a pointer that equal names share, and
    // the name is a Signal's first member.
    unsafe {
        let signal = std::ptr::from_ref(signal).cast::<usize>().read_unaligned();
        signal == std::ptr::from_ref(name).cast::<usize>().read_unaligned()
    }
}
