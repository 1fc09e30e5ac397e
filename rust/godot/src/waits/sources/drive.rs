//! `drive`: a source follows a coroutine, awaited or not.

use std::rc::Rc;

use godot::prelude::*;
use godot_coroutines_core::{State, embed, on_scope_exit};

use super::{AnyObject, Kind, Origin, Tie};
use crate::waits::STATE;

/// Makes a living object follow the current coroutine, or says what is wrong.
pub fn drive(source: InstanceId) -> Result<(), String> {
    let coroutine = embed::running().filter(|it| !it.is_hidden() && !it.is_done());
    let coroutine = coroutine
        .ok_or("no coroutine is running; call it from a function that a runner started")?;
    let kind = Kind::of(source).filter(|it| !matches!(it, Kind::Tweener | Kind::Tree));
    let Some(tie) = kind.and_then(|kind| Tie::new(kind, source, None, Origin::Drive)) else {
        return Err(format!(
            "the source is a {}, and no Tween, SceneTreeTimer, Timer, AnimationPlayer, animated \
             sprite or audio player",
            AnyObject(source).class()
        ));
    };
    if tie.driver().as_ref() == Some(&coroutine) {
        return Ok(());
    }
    let ties = &STATE.get().ties;
    ties.remove_driver(source);
    let weak = Rc::downgrade(&tie);
    let cleanup = on_scope_exit(move || _ = weak.upgrade().map(end));
    (ties.drivers.borrow_mut()).insert(source, (tie.clone(), cleanup));
    // Those who await the source put back what they have changed, before the driver changes it.
    for awaiting in ties.on(source, usize::MAX) {
        awaiting.set_speed(1.0);
    }
    tie.bind(&coroutine);
    tie.leave_if_spent();
    Ok(())
}

fn end(tie: Rc<Tie>) {
    if let Some((coroutine, state)) = tie.coroutine().zip(STATE.if_open()) {
        state.ties.remove_driver(tie.id);
        if coroutine.state() != State::Completed {
            tie.source.stop();
        }
    }
}
