//! The examples of `docs/rust.md`, word for word. `tests/docs/rust` drives them.

use godot::prelude::*;
use godot_coroutines::prelude::*;

#[derive(GodotClass)]
#[class(init, base = Node2D)]
pub struct SampleKnight {
    #[init(val = CoroutineRunner::global())]
    runner: Gd<CoroutineRunner>,
    #[var]
    #[init(val = 100)]
    health: i64,
    base: Base<Node2D>,
}

#[godot_api]
impl SampleKnight {
    #[signal]
    fn struck(damage: i64);

    #[func]
    fn poison(&mut self) {
        let mut this = self.to_gd();
        let builder = self.runner.build(&this).replacing("poison");
        builder.spawn(async move {
            for _ in 0..3 {
                wait::interval(1.0).await;
                this.bind_mut().health -= 10;
            }
        });
    }

    #[func]
    fn parry(&mut self) -> Gd<CoroutineHandle> {
        let struck = wait::signal(&self.signals().struck());
        let window = async move {
            match wait::timeout(0.5, struck).await {
                Some(Some((damage,))) => damage,
                _ => 0,
            }
        };
        self.runner.spawn(&self.to_gd(), window).into()
    }

    #[func]
    fn flash(&mut self) -> Gd<CoroutineHandle> {
        let mut node = self.to_gd().upcast::<Node2D>();
        let flashing = async move {
            node.set_modulate(Color::RED);
            godot_coroutines::on_exit(move || node.set_modulate(Color::WHITE));
            wait::seconds(0.2).await;
        };
        self.runner.spawn(&self.to_gd(), flashing).into()
    }

    #[func]
    fn heal_by(&mut self, ask_amount: Callable) -> Gd<CoroutineHandle> {
        let mut this = self.to_gd();
        let healing = async move {
            let amount = wait::call(&ask_amount).await?;
            this.bind_mut().health += amount.to::<i64>();
            Ok::<_, Ended>(())
        };
        self.runner.try_spawn(&self.to_gd(), healing).into()
    }
}
