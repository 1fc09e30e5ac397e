//! The `layers` check: in `rust/godot`, imports point down, and what is unsafe stays in `raw`.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::paths::{self, Name};
use crate::{files, workspace};

const SOURCE: &str = "rust/godot/src";

/// The top-level modules, lowest first. Above them all is `lib.rs`, with its re-exports.
const LAYERS: [&str; 13] = [
    "raw",
    "engine",
    "vm",
    "owner",
    "waits",
    "handle",
    "runner",
    "warnings",
    "script",
    "awaits",
    "api",
    "debugger",
    "lifecycle",
];

pub fn check() -> Result<()> {
    let folder = workspace::path(SOURCE);
    let mut count = 0;
    for file in files::list_with_extension(&folder, "rs")? {
        let name = format!("{SOURCE}/{}", files::with_slashes(&file));
        let faults = faults(&file, &files::read(&folder.join(&file))?)
            .with_context(|| format!("cannot read the tokens of {name}"))?;
        for (line, fault) in &faults {
            println!("{name}:{line}: {fault}");
        }
        count += faults.len();
    }
    ensure!(
        count == 0,
        "{count} against the layers, which are, lowest first: {}, lib.rs",
        LAYERS.join(", ")
    );
    Ok(())
}

/// What is wrong in a file below [`SOURCE`], by line.
fn faults(file: &Path, source: &str) -> Result<Vec<(usize, String)>> {
    let module = module(file);
    let own = match module.first() {
        None => LAYERS.len(),
        Some(top) => match rank(top) {
            Some(own) => own,
            None => return Ok(vec![(1, format!("the module `{top}` is no layer"))]),
        },
    };
    let names = paths::find(source, &module)?.into_iter();
    Ok(names
        .filter_map(|(line, name)| Some((line, fault(own, &name)?)))
        .collect())
}

fn fault(own: usize, name: &Name) -> Option<String> {
    match name {
        Name::Own(path) => {
            let layer = LAYERS.get(own)?;
            let named = path.first().and_then(|top| rank(top));
            let path = spell("crate", path);
            match named {
                Some(named) if named <= own => None,
                Some(_) => Some(format!("`{path}` lies above `{layer}`")),
                None => Some(format!(
                    "`{path}` is in no layer, so it goes through lib.rs"
                )),
            }
        }
        _ if own == 0 => None,
        Name::Unsafe => Some("`unsafe` belongs in `raw`".to_owned()),
        // A glob or another name for the crate would let the other two in unseen.
        Name::Godot(path) => path
            .first()
            .is_none_or(|top| ["sys", "private", "*"].contains(&top.as_str()))
            .then(|| format!("`{}` belongs in `raw`", spell("godot", path))),
    }
}

fn rank(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| *layer == module)
}

fn module(file: &Path) -> Vec<String> {
    let path = files::with_slashes(&file.with_extension(""));
    match path.trim_end_matches("/mod") {
        "lib" => Vec::new(),
        path => path.split('/').map(String::from).collect(),
    }
}

fn spell(root: &str, path: &[String]) -> String {
    path.iter()
        .fold(root.to_owned(), |spelt, segment| spelt + "::" + segment)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(file: &str, source: &str) -> usize {
        faults(Path::new(file), source).unwrap().len()
    }

    #[test]
    fn an_upward_path_is_refused_however_it_is_written() {
        for source in [
            "use crate::api::Runner;",
            "use crate::{raw::Held, engine::{a, b}, api};",
            "use {std::rc::Rc, crate::lifecycle};",
            "fn f() { crate::driver::step::<u8>() }",
            "fn f() { crate::raw::call::<crate::api::Runner>() }",
            "fn f() { assert!(crate::host::ready()) }",
            "macro_rules! m { () => { $crate::api::f() } }",
            "struct S(pub (crate::api::Runner, u8));",
            "use super::super::api;",
            "use self::super::{sibling, super::api};",
            "mod tests { use super::super::super::api; }",
            "use crate::CoroutineRunner;",
            "use crate::prelude::*;",
            "use crate::*;",
            "use crate as root;",
            "use crate::{self as root};",
        ] {
            assert_eq!(count("vm/state.rs", source), 1, "{source}");
        }
        assert_eq!(count("vm/mod.rs", "use super::api;"), 1);
        assert_eq!(count("vm/mod.rs", "use super::*;"), 1);
        assert_eq!(count("lifecycle.rs", "use crate::Handle;"), 1);
    }

    #[test]
    fn the_own_layer_and_lower_ones_are_allowed() {
        for source in [
            "use crate::{engine::report, raw::{self, Held}, vm::probe,};",
            "use super::api;",
            "use super::super::raw;",
            "mod tests { use super::super::*; }",
            "pub(crate) struct S(pub(super) u8, pub(in crate::vm) u8);",
            "fn f(self) -> u8 { self as u8 }",
            "use godot::{classes::Node, prelude::*};",
        ] {
            assert_eq!(count("vm/state.rs", source), 0, "{source}");
        }
        assert_eq!(count("lifecycle.rs", "use crate::debugger;"), 0);
        assert_eq!(count("lib.rs", "mod prelude { use crate::Handle; }"), 0);
    }

    #[test]
    fn comments_and_strings_are_no_code() {
        let source = r##"
            //! [`crate::api`] is not unsafe.
            /* godot::sys /* nested */ crate::api */
            const S: (char, &str, &str) = ('"', "crate::api", r#"" unsafe"#);
        "##;
        assert_eq!(count("vm/state.rs", source), 0);
    }

    #[test]
    fn only_raw_may_be_unsafe() {
        for source in [
            "fn f() { unsafe {} }",
            "unsafe impl Send for S {}",
            "use godot::sys;",
            "use godot::{prelude::*, private::handle_panic};",
            "fn f() { ::godot::sys::get_interface() }",
            "use godot::*;",
            "use godot as engine;",
        ] {
            assert_eq!(count("raw/value.rs", source), 0, "{source}");
            assert_eq!(count("engine/mod.rs", source), 1, "{source}");
            assert_eq!(count("lib.rs", source), 1, "{source}");
        }
    }

    #[test]
    fn a_module_that_is_no_layer_is_refused() {
        assert_eq!(count("util.rs", ""), 1);
        assert_eq!(count("util/raw/mod.rs", ""), 1);
    }

    #[test]
    fn a_fault_has_the_line_and_the_path() {
        let faults = faults(
            Path::new("raw/mod.rs"),
            "use crate::{\nraw,\nvm::State,\n};",
        );
        let expected = (3, "`crate::vm::State` lies above `raw`".to_owned());
        assert_eq!(faults.unwrap(), [expected]);
    }
}
