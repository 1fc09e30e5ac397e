//! The editor's built-in class reference.
//!
//! gdext's `register-docs` would be forced on every game that links this crate, and does not see
//! the methods that `raw` registers.

use godot::classes::{EditorInterface, Engine, GDScript};
use godot::prelude::*;

use crate::raw;

const CLASSES: [&str; 8] = [
    include_str!("../../doc_classes/CoroutineChannel.xml"),
    include_str!("../../doc_classes/CoroutineLock.xml"),
    include_str!("../../doc_classes/CoroutinePromise.xml"),
    include_str!("../../doc_classes/CoroutineGuard.xml"),
    include_str!("../../doc_classes/CoroutineHandle.xml"),
    include_str!("../../doc_classes/CoroutineMonitor.xml"),
    include_str!("../../doc_classes/CoroutineResult.xml"),
    include_str!("../../doc_classes/CoroutineRunner.xml"),
];

/// The address of the repository's files, which the release workflow sets.
const SOURCE_URL: Option<&str> = option_env!("COROUTINES_SOURCE_URL");
const PLACEHOLDER: &str = "$SOURCE_URL";

/// Hands the reference to the editor. A game that the editor's binary plays goes through the Editor
/// stage too, and gets nothing.
pub fn load() {
    let engine = Engine::singleton();
    if !engine.is_editor_hint() {
        return;
    }
    for xml in CLASSES {
        raw::load_class_reference(&with_links(xml, SOURCE_URL));
    }
    // There is a main loop this early only if the running editor has discovered the extension.
    if engine.get_main_loop().is_some() {
        join_documentation_thread_soon();
    }
}

/// Fills in the links to the manual, or leaves their lines out if the address is unknown.
fn with_links(xml: &str, source_url: Option<&str>) -> String {
    let lines = xml.split_inclusive('\n');
    match source_url {
        Some(url) => xml.replace(PLACEHOLDER, url),
        None => lines.filter(|line| !line.contains(PLACEHOLDER)).collect(),
    }
}

/// Keeps the first `godot --headless --import` of a project from crashing as it exits.
///
/// An editor that discovers an extension loads its documentation anew, on a thread that ends by
/// deferring a call. An import quits before that call, which then runs on freed documentation.
/// `clear_docs_from_script` waits for the thread, so the thread's call runs among the same deferred
/// calls as ours. The script has no name, so no documentation is cleared.
fn join_documentation_thread_soon() {
    if let Some(mut script_editor) = EditorInterface::singleton().get_script_editor() {
        let mut script = GDScript::new_gd();
        script.set_source_code("extends RefCounted");
        script.reload();
        script_editor.call_deferred("clear_docs_from_script", &[script.to_variant()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_gets_the_address_or_is_left_out() {
        let xml = "<a>\n<link>$SOURCE_URL/docs/waits.md</link>\n</a>\n";
        let linked = "<a>\n<link>https://host/docs/waits.md</link>\n</a>\n";
        assert_eq!(with_links(xml, Some("https://host")), linked);
        assert_eq!(with_links(xml, None), "<a>\n</a>\n");
    }
}
