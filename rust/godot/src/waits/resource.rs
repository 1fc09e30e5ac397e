//! Threaded loading.

use std::time::{Duration, Instant};

use godot::classes::ResourceLoader;
use godot::prelude::*;
use godot_coroutines_core::embed;

use super::STATE;
use crate::engine::report;
use crate::raw::Callee;

const IN_PROGRESS: i64 = 1;
const LOADED: i64 = 3;

/// A worker reports a load as done a moment before letting go of that load, and the engine leaks a
/// load whose last request is fetched in between. So we keep a request for this long.
const GRACE: Duration = Duration::from_millis(250);

/// A request that nobody waits for. The engine keeps the load until the request is fetched.
pub(super) struct Unfetched {
    path: GString,
    done: Option<Instant>,
}

/// gdext has these methods only with `experimental-threads`.
fn loader(method: &str, path: &GString) -> Variant {
    ResourceLoader::singleton().call(method, &[path.to_variant()])
}

fn status(path: &GString) -> i64 {
    let status = loader("load_threaded_get_status", path);
    status.try_to().unwrap_or_default()
}

/// Tells how far a load has come, unless the load is over.
fn progress(path: &GString) -> Option<f64> {
    let out = VarArray::new();
    let args = [path.to_variant(), out.to_variant()];
    let status = ResourceLoader::singleton().call("load_threaded_get_status", &args);
    let part = out.front().and_then(|part| part.try_to().ok());
    (status == IN_PROGRESS.to_variant()).then(|| part.unwrap_or_default())
}

fn request(path: &GString) -> bool {
    loader("load_threaded_request", path) == 0.to_variant()
}

struct Request(Option<GString>);

impl Drop for Request {
    fn drop(&mut self) {
        if let Some((path, state)) = self.0.take().zip(STATE.if_open()) {
            let load = Unfetched { path, done: None };
            state.unfetched.borrow_mut().push(load);
        }
    }
}

/// Loads a resource on other threads. If that fails, it logs an error and gives `None`.
///
/// In a web game without threads, it blocks until the resource is loaded.
#[track_caller]
pub fn resource<P: Into<GString>>(path: P) -> impl Future<Output = Option<Gd<Resource>>> + use<P> {
    embed::described("a resource", load("wait::resource", path.into(), |_| {}))
}

/// Works like [`resource`], and calls `on_progress` on the main thread: with 0 as the load begins,
/// with a higher number in each frame in which it has advanced, and with 1 only once it has
/// succeeded.
#[track_caller]
pub fn resource_with_progress<P: Into<GString>, F: FnMut(f64)>(
    path: P,
    on_progress: F,
) -> impl Future<Output = Option<Gd<Resource>>> + use<P, F> {
    embed::described(
        "a resource",
        load("wait::resource_with_progress", path.into(), on_progress),
    )
}

/// Loads for `wait_resource`. A progress bar that is freed or faulty does not spoil the load.
pub fn load_for_script(
    path: GString,
    on_progress: &Variant,
) -> Result<impl Future<Output = Option<Gd<Resource>>> + use<>, String> {
    const ORIGIN: &str = "CoroutineRunner.wait_resource";
    let is_given = !on_progress.try_to().is_ok_and(|it: Callable| it.is_null());
    let callee = is_given.then(|| Callee::new(on_progress)).transpose()?;
    let mut listener = callee.map(|callee| (callee.keep_alive(), callee));
    Ok(load(ORIGIN, path, move |part| {
        if let Some((_, callee)) = &listener
            && callee.verify().is_ok()
            && let Err(cause) = callee.call(&[&part.to_variant()])
        {
            report::error(&format!("{ORIGIN}: on_progress: {cause}"));
            listener = None;
        }
    }))
}

async fn load(
    origin: &'static str,
    path: GString,
    mut on_progress: impl FnMut(f64),
) -> Option<Gd<Resource>> {
    let failed = |cause| {
        report::error(&format!("{origin}: \"{path}\" {cause}"));
        None
    };
    if path.is_empty() || !ResourceLoader::singleton().exists(&path) {
        return failed("does not exist, or is not a resource");
    }
    if !request(&path) {
        return failed("could not be requested");
    }
    let mut first = Request(Some(path.clone()));
    let mut told = 0.0;
    on_progress(told);
    embed::yield_point().await;
    while let Some(part) = progress(&path) {
        if told < part && part < 1.0 {
            told = part;
            on_progress(part);
        }
        embed::poll_frame().await;
    }
    // A failure is not kept, or a retry would get it again.
    if !(status(&path) == LOADED && request(&path)) {
        first.0 = None;
    }
    let Ok(resource) = loader("load_threaded_get", &path).try_to() else {
        return failed("could not be loaded");
    };
    on_progress(1.0);
    // The callback may have stopped or paused its coroutine.
    embed::yield_point().await;
    Some(resource)
}

/// Fetches and drops the loads that have been done for long enough, or with `all` waits for each.
pub fn reap(all: bool) {
    let (mut pending, mut ripe) = (Vec::new(), Vec::new());
    for mut load in STATE.get().unfetched.take() {
        if load.done.is_none() && status(&load.path) != IN_PROGRESS {
            load.done = Some(Instant::now());
        }
        if all || load.done.is_some_and(|done| done.elapsed() >= GRACE) {
            ripe.push(load.path);
        } else {
            pending.push(load);
        }
    }
    STATE.get().unfetched.borrow_mut().append(&mut pending);
    for path in ripe {
        loader("load_threaded_get", &path);
    }
}
