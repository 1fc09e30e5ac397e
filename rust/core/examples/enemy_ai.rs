//! A guard patrols a corridor, chases the player on sight, strikes, and cools down.
//!
//! There is no engine here: `play` is the game loop, and its clock is a number.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;

use godot_coroutines_core::{Scheduler, on_exit, wait};

const DELTA: f64 = 1.0 / 60.0;
const SIGHT: f64 = 3.0;

#[derive(Default)]
struct World {
    time: Cell<f64>,
    guard: Cell<f64>,
    /// `None` while the player hides.
    player: Cell<Option<f64>>,
    story: RefCell<Vec<String>>,
}

impl World {
    fn tell(&self, event: &str) {
        let (time, guard) = (self.time.get(), self.guard.get());
        self.story
            .borrow_mut()
            .push(format!("{time:5.2} s  guard at {guard:.1}  {event}"));
    }

    fn player_in_sight(&self) -> Option<f64> {
        self.player
            .get()
            .filter(|player| (player - self.guard.get()).abs() <= SIGHT)
    }

    /// True once the guard is on the target.
    fn move_guard(&self, target: f64, distance: f64) -> bool {
        let gap = target - self.guard.get();
        self.guard
            .update(|guard| guard + gap.clamp(-distance, distance));
        gap.abs() <= distance
    }
}

async fn patrol(world: &World) {
    loop {
        for post in [4.0, 0.0] {
            while !world.move_guard(post, 2.0 * wait::next_frame().await) {}
            world.tell("looks around");
            wait::seconds(0.5).await;
        }
    }
}

/// True if the guard has caught up, false if the player got away.
async fn chase(world: &World) -> bool {
    wait::each_frame(|delta| match world.player_in_sight() {
        None => ControlFlow::Break(false),
        Some(player) if world.move_guard(player, 4.0 * delta) => ControlFlow::Break(true),
        Some(_) => ControlFlow::Continue(()),
    })
    .await
}

async fn guard(world: Rc<World>) {
    let witness = world.clone();
    on_exit(move || witness.tell("goes off duty"));
    loop {
        world.tell("patrols");
        // The loser of a race is dropped, wherever it was waiting.
        wait::race(
            patrol(&world),
            wait::until(|| world.player_in_sight().is_some()),
        )
        .await;
        world.tell("gives chase");
        if chase(&world).await {
            world.tell("strikes, and cools down");
            wait::seconds(1.5).await;
        } else {
            world.tell("loses the player");
        }
    }
}

async fn player(world: Rc<World>) {
    for (hidden, place, seen) in [(2.25, 6.5, 1.0), (1.75, 3.0, 0.25)] {
        wait::seconds(hidden).await;
        world.player.set(Some(place));
        wait::seconds(seen).await;
        world.player.set(None);
    }
    wait::seconds(1.0).await;
}

fn play() -> String {
    let (scheduler, world) = (Scheduler::new(), Rc::new(World::default()));
    let player = scheduler.build().at_once().spawn(player(world.clone()));
    let guard = scheduler.build().at_once().spawn(guard(world.clone()));
    while !player.is_done() {
        world.time.update(|time| time + DELTA);
        scheduler.tick(DELTA);
    }
    guard.stop();
    world.story.take().join("\n")
}

fn main() {
    println!("{}", play());
}

#[test]
fn the_guard_catches_the_player_once_and_loses_them_once() {
    let story = [
        " 0.00 s  guard at 0.0  patrols",
        " 2.02 s  guard at 4.0  looks around",
        " 2.25 s  guard at 4.0  gives chase",
        " 2.88 s  guard at 6.5  strikes, and cools down",
        " 4.38 s  guard at 6.5  patrols",
        " 5.00 s  guard at 5.3  gives chase",
        " 5.25 s  guard at 4.3  loses the player",
        " 5.25 s  guard at 4.3  patrols",
        " 5.43 s  guard at 4.0  looks around",
        " 6.25 s  guard at 3.4  goes off duty",
    ];
    assert_eq!(play(), story.join("\n"));
}
