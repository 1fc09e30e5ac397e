//! What a Rust coroutine tells of its wait.

use godot::prelude::*;
use godot_coroutines::prelude::*;

use crate::case::{Case, Started};

#[derive(GodotClass)]
#[class(no_init)]
struct SampleInspection;

#[godot_api]
impl SampleInspection {
    /// Notes the line of each wait as it begins.
    #[func]
    fn walk(case: Case, node: Gd<Node2D>, source: Signal) -> Started {
        let builder = case.build().name("walk").at_once();
        let walk = async move {
            case.note(line!() + 1);
            wait::move_to(&node, Vector2::ONE, 1.0).await;
            case.note(line!() + 1);
            wait::untyped_signal(&source).await;
        };
        builder.spawn(walk).into()
    }

    #[func]
    fn dump(case: Case) -> String {
        case.runner().dump()
    }
}
