//! A node that owns coroutines and starts them from its own methods.

use godot::classes::notify::CanvasItemNotification;
use godot::classes::{Engine, Sprite2D};
use godot::prelude::*;
use godot_coroutines::prelude::*;
use godot_coroutines::{Callback, on_exit};

use crate::case::{Case, Started, pair};

#[derive(GodotClass)]
#[class(init, base = Node2D)]
pub struct SampleEnemy {
    #[var]
    #[init(val = CoroutineRunner::global())]
    runner: Gd<CoroutineRunner>,
    #[var]
    #[init(val = OnReady::new(Sprite2D::new_alloc))]
    sprite: OnReady<Gd<Sprite2D>>,
    /// Frames spent on patrol.
    #[var]
    steps: i64,
    /// How often it has been told that its children changed, as they do when it first owns a
    /// coroutine.
    #[var]
    child_changes: i64,
    #[var]
    patrols_when_ready: bool,
    base: Base<Node2D>,
}

#[godot_api]
impl INode2D for SampleEnemy {
    fn ready(&mut self) {
        let sprite = self.sprite.clone();
        self.base_mut().add_child(&sprite);
        if self.patrols_when_ready {
            self.patrol();
        }
    }

    // With this, every notification binds the enemy mutably, and panics if it is bound already.
    fn on_notification(&mut self, what: CanvasItemNotification) {
        self.child_changes += i64::from(what == CanvasItemNotification::CHILD_ORDER_CHANGED);
    }
}

#[godot_api]
impl SampleEnemy {
    #[signal]
    pub fn hit(damage: i64, weapon: GString);

    #[signal]
    pub fn died();

    #[func]
    fn blink(&self) -> Gd<CoroutineHandle> {
        let mut sprite = self.sprite.clone();
        let blinking = self.runner.spawn(&self.sprite, async move {
            for _ in 0..6 {
                let visible = sprite.is_visible();
                sprite.set_visible(!visible);
                wait::seconds(0.1).await;
            }
        });
        blinking.into()
    }

    #[func]
    fn patrol(&mut self) -> Started {
        let mut this = self.to_gd();
        let brain = self.runner.build(&this).replacing("brain");
        let walk = async move {
            for _ in 0.. {
                wait::next_frame().await;
                this.bind_mut().steps += 1;
            }
        };
        brain.spawn(walk).into()
    }

    #[func]
    fn stun(&mut self, case: Case, seconds: f64) -> Started {
        let mut this = self.to_gd();
        let brain = self.runner.build(&this).replacing("brain");
        let stunned = async move {
            case.note("stunned");
            let _recovery = case.guard("recovered");
            wait::seconds(seconds).await;
            this.bind_mut().patrol();
        };
        brain.spawn(stunned).into()
    }

    #[func]
    fn sleep(&mut self, case: Case, seconds: f64) -> Started {
        let sleep = case.stamp(wait::seconds(seconds));
        self.runner.spawn(&self.to_gd(), sleep).into()
    }

    /// Its cleanup notes the enemy's position, which works only while the node can still be used.
    #[func]
    fn hit_stop(&mut self, case: Case) -> Started {
        let this = self.to_gd();
        let builder = self.runner.build(&this).at_once();
        let freeze = async move {
            Engine::singleton().set_time_scale(0.0);
            on_exit(move || {
                Engine::singleton().set_time_scale(1.0);
                case.note(this.get_position());
            });
            wait::real_seconds(60.0).await;
        };
        builder.spawn(freeze).into()
    }

    /// Starts a manual coroutine and plays it to its end, all under `&mut self`.
    #[func]
    fn simulate(&mut self, seconds: f64) -> Started {
        let builder = self.runner.build(&self.to_gd()).callback(Callback::Manual);
        let simulation = builder.at_once().spawn(wait::seconds(seconds));
        self.runner.advance(seconds);
        simulation.into()
    }

    #[func]
    fn next_hit(&mut self, case: Case) -> Started {
        let hit = wait::signal(&self.signals().hit());
        case.watch(async {
            let arguments = hit.await.map(|(damage, weapon)| pair(damage, weapon));
            crate::case::or_none(arguments)
        })
    }

    /// Each call replaces the previous waiter.
    #[func]
    fn mourn(&mut self, case: Case) -> Started {
        let died = wait::signal(&self.signals().died());
        let builder = self.runner.build(&self.to_gd()).replacing("mourn");
        let mourn = async move { case.note(died.await.is_some()) };
        builder.spawn(mourn).into()
    }

    /// Emits under `&mut self`, to a coroutine that binds the enemy.
    #[func]
    fn take_hit(&mut self, damage: i64) {
        self.signals().hit().emit(damage, "sword");
    }

    #[func]
    fn step_back_when_hit(&mut self) -> Started {
        let hit = wait::signal(&self.signals().hit());
        let mut this = self.to_gd();
        let builder = self.runner.build(&this);
        let step_back = async move {
            if let Some((damage, _)) = hit.await {
                this.bind_mut().steps -= damage;
            }
        };
        builder.spawn(step_back).into()
    }
}
