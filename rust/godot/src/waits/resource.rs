//! Threaded loading.

use std::time::{Duration, Instant};

use godot::classes::ResourceLoader;
use godot::prelude::*;
use godot_coroutines_core::embed;

use super::STATE;
use crate::engine::report;

const IN_PROGRESS: i64 = 1;
const LOADED: i64 = 3;

/// A worker reports a load as done a moment before it lets go of it, and the engine leaks a load
/// whose last request is fetched in between. So we keep a request for this long.
const GRACE: Duration = Duration::from_millis(250);

/// A request that nobody waits for. The engine keeps its load until it has been fetched.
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
pub fn resource<P: Into<GString>>(path: P) -> impl Future<Output = Option<Gd<Resource>>> + use<P> {
    load("wait::resource", path.into())
}

pub async fn load(origin: &'static str, path: GString) -> Option<Gd<Resource>> {
    let failed = |cause| {
        report::error(&format!("{origin}: \"{path}\" {cause}"));
        None
    };
    if path.is_empty() || !ResourceLoader::singleton().exists(&path) {
        return failed("does not exist, or is no resource");
    }
    if !request(&path) {
        return failed("could not be requested");
    }
    let mut first = Request(Some(path.clone()));
    while status(&path) == IN_PROGRESS {
        embed::poll_frame(false).await;
    }
    // A failure is not kept, or a retry would get it again.
    if !(status(&path) == LOADED && request(&path)) {
        first.0 = None;
    }
    loader("load_threaded_get", &path)
        .try_to()
        .ok()
        .or_else(|| failed("could not be loaded"))
}

/// Fetches and drops the loads that have been done for long enough, or with `all` waits for each.
pub fn reap(all: bool) {
    let (mut pending, mut ripe) = (Vec::new(), Vec::new());
    for mut load in STATE.get().unfetched.take() {
        if load.done.is_none() && status(&load.path) != IN_PROGRESS {
            load.done = Some(Instant::now());
        }
        match all || load.done.is_some_and(|done| done.elapsed() >= GRACE) {
            true => ripe.push(load.path),
            false => pending.push(load),
        }
    }
    STATE.get().unfetched.borrow_mut().append(&mut pending);
    for path in ripe {
        loader("load_threaded_get", &path);
    }
}
