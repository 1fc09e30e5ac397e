//! The builder's options, and the runner's.

use godot::prelude::*;
use godot_coroutines::prelude::*;
use godot_coroutines::{Builder, Callback};

use crate::case::{Case, Started};

#[derive(GodotClass)]
#[class(no_init)]
struct SampleOptions;

#[godot_api]
impl SampleOptions {
    /// Waits for game time, with each builder method that `options` names. Gives `[null, frame]`.
    #[func]
    fn sleep(case: Case, seconds: f64, options: VarDictionary) -> Started {
        let sleep = case.stamp(wait::seconds(seconds));
        builder(&case, &options).spawn(sleep).into()
    }

    /// Notes `label` in each frame.
    #[func]
    fn repeat(case: Case, label: Variant, options: VarDictionary) -> Started {
        let builder = builder(&case, &options);
        let repeat = async move {
            for _ in 0.. {
                wait::next_frame().await;
                case.note(label.clone());
            }
        };
        builder.spawn(repeat).into()
    }

    /// Has the default name and place.
    #[func]
    fn nap(case: Case) -> Started {
        case.runner().spawn(&case.0, wait_a_while()).into()
    }

    /// Changes every setting, and gives what the getters then say.
    #[func]
    fn configure(runner: Gd<CoroutineRunner>) -> VarArray {
        let runner = runner.bind();
        runner.set_process_callback(Callback::Physics);
        runner.set_speed_scale(2.0);
        runner.set_frame_budget_usec(500);
        runner.set_max_steps_per_frame(7);
        runner.set_profiling(true);
        varray![
            runner.process_callback() as i64,
            runner.speed_scale(),
            runner.frame_budget_usec(),
            runner.max_steps_per_frame(),
            runner.is_profiling(),
        ]
    }
}

async fn wait_a_while() {
    wait::seconds(1.0).await;
}

fn builder(case: &Case, options: &VarDictionary) -> Builder {
    let runner = options.get("runner").map_or(case.runner(), |it| it.to());
    let mut builder = match options.get("owner") {
        Some(owner) if owner.is_nil() => runner.build_unowned(),
        Some(owner) => runner.build(&owner.to::<Gd<Object>>()),
        None => runner.build(&case.0),
    };
    for (key, value) in options.iter_shared() {
        builder = match key.to_string().as_str() {
            "runner" | "owner" => builder,
            "name" => builder.name(&value.to_string()),
            "replacing" => builder.replacing(&value.to_string()),
            "replacing_on_any_runner" => builder.replacing_on_any_runner(&value.to_string()),
            "tag" => builder.tag(&value.to_string()),
            "priority" => builder.priority(value.to()),
            "speed_scale" => builder.speed_scale(value.to()),
            "ignore_time_scale" => builder.ignore_time_scale(),
            "physics" => builder.callback(Callback::Physics),
            "manual" => builder.callback(Callback::Manual),
            "child" => builder.child(),
            "at_once" => builder.at_once(),
            other => panic!("{other} is no option"),
        };
    }
    builder
}
