//! `drive`: a source follows a coroutine, awaited or not.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::embed::{self, Follower};
use godot_coroutines_core::{State, on_scope_exit};

use super::audio::Audio;
use super::player::Player;
use super::scene_timer::SceneTimer;
use super::sprite::Sprite;
use super::timer_node::TimerNode;
use super::tween::Tweening;
use super::{Grip, Playback, Subject, Tie};
use crate::waits::STATE;

fn playback(source: Subject) -> Option<Rc<dyn Playback>> {
    fn erased(playback: impl Playback + 'static) -> Rc<dyn Playback> {
        Rc::new(playback)
    }
    let tween = Gd::try_from_instance_id(source.0).ok().map(Tweening::new);
    (tween.map(erased))
        .or_else(|| SceneTimer::of(source).map(erased))
        .or_else(|| TimerNode::of(source, false).map(erased))
        .or_else(|| Player::of(source, None).map(erased))
        .or_else(|| Sprite::of(source, None).map(erased))
        .or_else(|| Audio::of(source, false).map(erased))
}

/// Makes a living object follow the current coroutine, or says what is wrong.
pub fn drive(source: InstanceId) -> Result<(), String> {
    let coroutine = embed::running().filter(|it| !it.is_hidden() && !it.is_done());
    let coroutine = coroutine
        .ok_or("no coroutine is running; call it from a function that a runner started")?;
    let playback = playback(Subject(source)).ok_or_else(|| {
        format!(
            "the source is a {}, and no Tween, SceneTreeTimer, Timer, AnimationPlayer, animated \
             sprite or audio player",
            Subject(source).class()
        )
    })?;
    let ties = &STATE.get().ties;
    let driver = ties.driver(source).and_then(|it| it.coroutine());
    if driver.as_ref() == Some(&coroutine) || playback.is_spent() {
        return Ok(());
    }
    ties.remove_driver(source);
    let (tie, awaiting) = (Tie::new(playback, Grip::Drive), ties.on(source));
    let weak = Rc::downgrade(&tie);
    let cleanup = on_scope_exit(move || weak.upgrade().iter().for_each(|tie| end(tie)));
    ties.add_driver(tie.clone(), cleanup);
    // They put back what they have changed, before this one changes anything.
    awaiting.iter().for_each(|it| it.follow());
    tie.bind(&coroutine);
    tie.follow();
    Ok(())
}

fn end(tie: &Tie) {
    let Some((coroutine, state)) = tie.coroutine().zip(STATE.if_open()) else {
        return;
    };
    state.ties.remove_driver(tie.playback().subject());
    if coroutine.state() != State::Completed {
        tie.playback().stop();
    }
}
