//! The running GDScript test, as Rust sees it.

use godot::prelude::*;
use godot_coroutines::Builder;
use godot_coroutines::prelude::*;

/// What the classes here return to GDScript.
pub type Started = Gd<CoroutineHandle>;

/// A node of `harness/case.gd`.
#[derive(GodotConvert, Clone, Debug)]
#[godot(transparent)]
pub struct Case(pub Gd<Node>);

impl Case {
    pub fn runner(&self) -> Gd<CoroutineRunner> {
        self.0.get("runner").to()
    }

    /// A builder for a coroutine that the case owns.
    pub fn build(&self) -> Builder {
        self.runner().build(&self.0)
    }

    /// Frames since the test began.
    pub fn now(&self) -> Variant {
        self.0.clone().call("now", &[])
    }

    /// Adds to the case's trace, unless that is being torn down.
    pub fn note(&self, entry: impl ToGodot) {
        if self.0.is_instance_valid() {
            self.0.clone().call("note", &[entry.to_variant()]);
        }
    }

    /// Notes `label` when it is dropped.
    pub fn guard(&self, label: impl ToGodot) -> Guard {
        Guard(self.clone(), label.to_variant())
    }

    /// Starts a coroutine that awaits `wait`. Its result is `[value, frame]`.
    pub fn watch(&self, wait: impl Future<Output: ToGodot> + 'static) -> Started {
        self.build().name("watch").spawn(self.stamp(wait)).into()
    }

    /// Adds to a wait's value the frame in which it ended.
    pub fn stamp<F: Future<Output: ToGodot>>(
        &self,
        wait: F,
    ) -> impl Future<Output = VarArray> + use<F> {
        let case = self.clone();
        async move { pair(wait.await, case.now()) }
    }
}

pub struct Guard(Case, Variant);

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.note(self.1.clone());
    }
}

pub fn pair(first: impl ToGodot, second: impl ToGodot) -> VarArray {
    VarArray::from_iter([first.to_variant(), second.to_variant()])
}

/// The result, or else the `Debug` text of how it ended.
pub fn outcome(result: Result<impl ToGodot, Ended>) -> Variant {
    result.map_or_else(
        |ended| format!("{ended:?}").to_variant(),
        |value| value.to_variant(),
    )
}

/// The value, or else the text "None", which null could not be told from.
pub fn or_none(value: Option<impl ToGodot>) -> Variant {
    value.map_or_else(|| "None".to_variant(), |value| value.to_variant())
}

pub async fn value_after<T>(frames: u64, value: T) -> T {
    wait::frames(frames).await;
    value
}

pub async fn forever() {
    std::future::pending().await
}
