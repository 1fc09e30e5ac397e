//! The filter of `wait_signal`.

use godot::prelude::*;

use super::callbacks::Callback;
use super::ports;
use crate::waits::signal::FilteredWait;

/// Waits for the first emission that a script's `filter` accepts; `None` if the emitter is freed.
pub fn filtered(
    signal: &Signal,
    filter: &Variant,
) -> Result<impl Future<Output = Option<Variant>> + use<>, String> {
    const ORIGIN: &str = "CoroutineRunner.wait_signal's filter";
    if ports::is_port(signal) {
        return Err("a wait has no emissions to filter".to_owned());
    }
    let filter = Callback::predicate(filter)?;
    let wait = FilteredWait::new(signal, move |emission| {
        let arguments: Vec<_> = emission.as_slice().iter().collect();
        let accepted = filter.ask(ORIGIN, &arguments)?;
        Ok(accepted.then(|| emission.into_value()))
    })?;
    wait.react(ports::release_awaited);
    Ok(wait.value())
}
