//! Tells which kind of source an object is, and makes the adapter for it.

use godot::prelude::*;

use super::audio::Audio;
use super::player::Player;
use super::scene_timer::SceneTimer;
use super::sprite::Sprite;
use super::timer_node::TimerNode;
use super::tree::Tree;
use super::tween::Tweening;
use super::{AnyObject, Origin, Source, Status};
use crate::raw;
use crate::waits::STATE;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Tween,
    Tweener,
    SceneTimer,
    TimerNode,
    Player,
    Tree,
    Sprite,
    Audio,
}

const CLASSES: [(&str, Kind); 11] = [
    ("Tween", Kind::Tween),
    ("Tweener", Kind::Tweener),
    ("SceneTreeTimer", Kind::SceneTimer),
    ("Timer", Kind::TimerNode),
    ("AnimationPlayer", Kind::Player),
    ("AnimationTree", Kind::Tree),
    ("AnimatedSprite2D", Kind::Sprite),
    ("AnimatedSprite3D", Kind::Sprite),
    ("AudioStreamPlayer", Kind::Audio),
    ("AudioStreamPlayer2D", Kind::Audio),
    ("AudioStreamPlayer3D", Kind::Audio),
];

/// Each class of source is listed with the name of the signal that tells its end.
pub struct Classes([(GString, StringName, Kind); CLASSES.len()]);

impl Default for Classes {
    fn default() -> Self {
        Self(CLASSES.map(|(class, kind)| {
            let end = match kind {
                Kind::Tween | Kind::Tweener | Kind::Audio => "finished",
                Kind::SceneTimer | Kind::TimerNode => "timeout",
                Kind::Player | Kind::Tree | Kind::Sprite => "animation_finished",
            };
            (class.into(), end.into(), kind)
        }))
    }
}

impl Kind {
    pub fn of(id: InstanceId) -> Option<Self> {
        let classes = &STATE.get().classes.0;
        Some(classes.iter().find(|it| raw::is_class(id, &it.0))?.2)
    }

    /// Finds the source whose end a signal tells, if its kind is `wanted`. The name alone rules
    /// most signals out, without a call to the engine.
    #[inline]
    pub(super) fn ending_with(
        signal: &Signal,
        wanted: impl Fn(Self) -> bool,
    ) -> Option<(Self, InstanceId)> {
        let classes = &STATE.if_open()?.classes.0;
        (classes.iter())
            .filter(|(_, end, kind)| raw::has_name(signal, end) && wanted(*kind))
            .find_map(|(class, _, kind)| {
                let id = raw::emitter(signal).filter(|&id| raw::is_class(id, class))?;
                Some((*kind, id))
            })
    }

    pub(super) fn end_signal(self, id: InstanceId) -> Option<Signal> {
        let classes = &STATE.get().classes.0;
        raw::signal_of(id, &classes.iter().find(|it| it.2 == self)?.1)
    }

    /// Makes the adapter for a living object of this kind. `clip` names an awaited animation.
    pub(super) fn source(
        self,
        id: InstanceId,
        clip: Option<StringName>,
        origin: Origin,
    ) -> Option<Box<dyn Source>> {
        let (object, is_awaited) = (AnyObject(id), origin != Origin::Drive);
        Some(match self {
            Self::Tween | Self::Tweener => Box::new(Tweening::new(id, self == Self::Tweener)?),
            Self::SceneTimer => Box::new(SceneTimer::new(object)),
            Self::TimerNode => Box::new(TimerNode::new(object, is_awaited)),
            Self::Player => Box::new(Player::new(object, clip)),
            Self::Tree => Box::new(Tree::new(object, clip?)),
            Self::Sprite => Box::new(Sprite::new(object, clip)),
            Self::Audio => Box::new(Audio::new(object, is_awaited)?),
        })
    }

    /// Finds the node that plays an animation. A tree may do that in place of an idle player.
    pub fn playing(id: InstanceId, clip: &StringName) -> Option<(Self, InstanceId)> {
        let kind = Self::of(id)?;
        if kind == Self::Player
            && super::player::status(AnyObject(id), Some(clip)) == Status::Cancelled
            && let Some(tree) = super::tree::driving(AnyObject(id))
        {
            return Some((Self::Tree, tree));
        }
        Some((kind, id))
    }
}
