//! An `async void` or Task method returns at its first `await`, and would seem to have completed.

use godot::classes::ResourceLoader;
use godot::prelude::*;

use crate::engine::report;
use crate::raw::Callee;

/// Only C# can tell which methods those are.
const INSPECTOR: &str = "res://addons/coroutines/csharp/Internal/CoroutineInspector.cs";

/// Refuses a Callable that is such a method.
#[inline]
pub fn refuse_async(callee: Callee) -> Result<Callee, String> {
    match callee.as_csharp().and_then(async_name) {
        None => Ok(callee),
        Some(name) => Err(format!(
            "{name} is an async method of C#, which no runner can stop or pause; have it return \
             Routine, and pass that to StartCoroutine"
        )),
    }
}

#[cold]
fn async_name(callable: Variant) -> Option<String> {
    let mut loader = ResourceLoader::singleton();
    // An exported game has the compiled script, but not its file, which only debug builds read.
    let can_load = !report::is_debug_build() || loader.exists(INSPECTOR);
    let mut inspector = can_load.then(|| loader.load(INSPECTOR))??;
    let name = inspector.try_call("AsyncName", &[callable]).ok()?;
    name.try_to().ok().filter(|name: &String| !name.is_empty())
}
