//! Threaded loading.

use godot::classes::ResourceLoader;
use godot::prelude::*;
use godot_coroutines_core::embed;

use crate::local::local;
use crate::report;

const IN_PROGRESS: i64 = 1;

local!(
    /// Loads that nobody waits for any more. The engine keeps each until it has been fetched.
    ABANDONED: Vec<GString> = Vec::new()
);

/// gdext has these methods only with `experimental-threads`.
fn loader(method: &str, path: &GString) -> Variant {
    ResourceLoader::singleton().call(method, &[path.to_variant()])
}

fn in_progress(path: &GString) -> bool {
    loader("load_threaded_get_status", path) == IN_PROGRESS.to_variant()
}

struct Request(Option<GString>);

impl Drop for Request {
    fn drop(&mut self) {
        self.0
            .take()
            .into_iter()
            .for_each(|path| ABANDONED.with(|paths| paths.push(path)));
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
    if loader("load_threaded_request", &path) != 0.to_variant() {
        return failed("could not be requested");
    }
    let mut request = Request(Some(path.clone()));
    while in_progress(&path) {
        embed::poll_frame(false).await;
    }
    request.0 = None;
    loader("load_threaded_get", &path)
        .try_to()
        .ok()
        .or_else(|| failed("could not be loaded"))
}

/// Fetches and drops the abandoned loads that are done, or with `all` waits for every one.
pub fn reap(all: bool) {
    let (mut pending, mut done) = (Vec::new(), Vec::new());
    for path in ABANDONED.take().into_iter().flatten() {
        if all || !in_progress(&path) {
            &mut done
        } else {
            &mut pending
        }
        .push(path);
    }
    if !pending.is_empty() {
        ABANDONED.with(|paths| paths.append(&mut pending));
    }
    for path in done {
        loader("load_threaded_get", &path);
    }
}
