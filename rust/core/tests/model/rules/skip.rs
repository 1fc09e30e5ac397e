//! A skip does what playing would have done, in the same order.

use std::collections::BTreeMap;

use godot_coroutines_core::ProcessMode;

use super::event::{Event, Id};
use super::program::{Action, Change, Launch, Line, Program, Start};
use super::stage;

/// More than the longest cutscene takes.
const FRAMES: usize = 400;

/// Names a coroutine whatever the order of starts: which child it is, from the root down.
type Path = Vec<usize>;

/// A wait that has ended: its coroutine, and how many that had ended before.
type Turn = (Path, usize);

struct Ending {
    turn: Turn,
    winner: usize,
    frame: usize,
}

/// Compares the winner of each race, and the order of those that end in different frames.
pub fn compare_with_playing(scripts: &[Vec<Line>]) -> Result<(), String> {
    let (played, skipped) = (endings(scripts, false)?, endings(scripts, true)?);
    let winners = |all: &[Ending]| -> BTreeMap<_, _> {
        all.iter().map(|it| (it.turn.clone(), it.winner)).collect()
    };
    let (expected, got) = (winners(&played), winners(&skipped));
    if expected != got {
        return Err(format!("played:  {expected:?}\nskipped: {got:?}"));
    }
    let frames: BTreeMap<_, _> = played.iter().map(|it| (&it.turn, it.frame)).collect();
    let order: Vec<_> = (skipped.iter().map(|it| (frames[&it.turn], &it.turn))).collect();
    match order.is_sorted_by_key(|it| it.0) {
        true => Ok(()),
        false => Err(format!(
            "the skip's order, with the played frames: {order:?}"
        )),
    }
}

fn endings(scripts: &[Vec<Line>], skips: bool) -> Result<Vec<Ending>, String> {
    let start = Action::Start(Start {
        script: 0,
        launch: Launch::AtOnce,
        priority: 0,
        owner: 0,
        mode: ProcessMode::Inherit,
    });
    let mut frames = vec![vec![start]];
    match skips {
        true => frames[0].push(Action::Change(0, Change::Skip)),
        false => frames.resize(FRAMES, Vec::new()),
    }
    let scripts = scripts.to_vec();
    let events = stage::run_up_to(&Program { scripts, frames }, usize::MAX);

    // Each coroutine's path, and how many children and ended waits it has had.
    let mut all: Vec<(Path, usize, usize)> = Vec::new();
    let (mut endings, mut frame) = (Vec::new(), 0);
    let child_of = |parent: Id, all: &mut Vec<(Path, usize, usize)>| {
        all[parent].1 += 1;
        [&all[parent].0[..], &[all[parent].1]].concat()
    };
    for event in events {
        match event {
            Event::TickBegins if skips => break,
            Event::TickBegins => frame += 1,
            Event::Starts(_, parent) => {
                let path = parent.map_or_else(Path::new, |it| child_of(it, &mut all));
                all.push((path, 0, 0));
            }
            Event::GoesOn(id, winner) => {
                let turn = (all[id].0.clone(), all[id].2);
                all[id].2 += 1;
                endings.push(Ending {
                    turn,
                    winner,
                    frame,
                });
            }
            Event::CleanedUp(0) => return Ok(endings),
            _ => {}
        }
    }
    Err(format!("the cutscene has not ended; with a skip: {skips}"))
}
