//! Coroutines that await what the engine plays.

use godot::classes::tween::{EaseType, TransitionType};
use godot::classes::{AnimatedSprite2D, Camera3D};
use godot::prelude::*;
use godot_coroutines::prelude::*;

use crate::case::{Case, Started};

#[derive(GodotClass)]
#[class(no_init)]
struct SampleSources;

async fn three_seconds(mut sprite: Gd<AnimatedSprite2D>) {
    let mut tween = sprite.create_tween().expect("the sprite is in the tree");
    tween.tween_property(&sprite, "position:x", &100.0.to_variant(), 1.0);
    wait::signal(&tween.signals().finished()).await;
    let timer = sprite.get_tree().create_timer(1.0);
    wait::signal(&timer.expect("as above").signals().timeout()).await;
    sprite.play_ex().name("long").done();
    wait::signal(&sprite.signals().animation_finished()).await;
}

#[godot_api]
impl SampleSources {
    #[func]
    fn three_seconds(case: Case, sprite: Gd<AnimatedSprite2D>, drives: bool) -> Started {
        let builder = case.build().drives_sources(drives);
        builder.spawn(three_seconds(sprite)).into()
    }

    /// Leaves a tween to itself, and ends the first skip.
    #[func]
    fn drive_until_skipped(case: Case, mut node: Gd<Node2D>) -> Started {
        let runner = case.runner();
        case.watch(async move {
            let mut tween = runner.drive(node.create_tween().expect("the node is in the tree"));
            tween.tween_property(&node, "position:x", &120.0.to_variant(), 2.0);
            wait::skip().await;
            wait::seconds(1.0).await;
            godot_coroutines::current()
                .iter()
                .for_each(|it| it.end_skip());
            wait::seconds(0.5).await;
            node.get_position().x
        })
    }

    #[func]
    fn animation_on(case: Case, node: Gd<Node>, name: StringName) -> Started {
        case.watch(wait::animation_on(&node, name))
    }

    #[func]
    fn audio(case: Case, player: Gd<Node>) -> Started {
        case.watch(wait::audio(&player))
    }

    #[func]
    fn accelerate(case: Case, node: Gd<Node2D>, target: Vector2) -> Started {
        let (transition, ease) = (TransitionType::QUAD, EaseType::IN);
        case.watch(wait::move_to_eased(&node, target, 1.0, transition, ease))
    }

    #[func]
    fn shake_layer(case: Case, camera: Gd<Camera3D>, duration: f64, layer: String) -> Started {
        let runner = case.runner();
        (runner.shake_layer(&camera, duration, 0.2, 30.0, &layer)).into()
    }

    #[func]
    fn scale_shakes(case: Case, camera: Gd<Camera3D>, scale: f64) -> Vector2 {
        let runner = case.runner();
        runner.bind().set_shake_scale(scale);
        runner.get_shake_offset(&camera)
    }
}
