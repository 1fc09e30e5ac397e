//! The licence texts of the crates that end up in a library.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::platform::PLATFORMS;
use crate::{files, process, workspace};

/// Lists each outside crate that `package` links on any platform, with its licence files.
pub fn of_dependencies(package: &str) -> Result<String> {
    let mut tree = workspace::cargo();
    tree.args([
        "tree",
        "--edges=normal,no-proc-macro",
        "--prefix=none",
        "--package",
        package,
    ]);
    tree.args(
        PLATFORMS
            .iter()
            .map(|platform| format!("--target={}", platform.triple)),
    );
    let tree = process::stdout(&mut tree)?;
    let linked: BTreeSet<_> = tree.lines().filter_map(name_and_version).collect();

    let metadata = workspace::metadata(&[])?;
    let packages = metadata["packages"]
        .as_array()
        .context("cargo lists no packages")?;
    let mut text = String::from("The libraries in bin/ contain these Rust crates, unmodified.\n");
    for (name, version) in linked {
        let package = packages
            .iter()
            .find(|package| package["name"] == name && package["version"] == version)
            .with_context(|| format!("cargo knows no {name} {version}"))?;
        let is_ours = package["source"].is_null();
        if !is_ours {
            describe(package, &mut text).with_context(|| format!("no notice for {name}"))?;
        }
    }
    Ok(text)
}

fn name_and_version(tree_line: &str) -> Option<(&str, &str)> {
    let mut words = tree_line.split_whitespace();
    Some((words.next()?, words.next()?.strip_prefix('v')?))
}

fn describe(package: &Value, text: &mut String) -> Result<()> {
    let field = |key: &str| {
        package[key]
            .as_str()
            .with_context(|| format!("its manifest has no {key}"))
    };
    let license = field("license")?;
    writeln!(
        text,
        "\n{}\n{} {}",
        "=".repeat(78),
        field("name")?,
        field("version")?
    )?;
    writeln!(text, "Licence: {license}\nSource: {}", field("repository")?)?;

    let folder = Path::new(field("manifest_path")?).with_file_name("");
    let mut names = BTreeSet::new();
    for entry in fs::read_dir(&folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if ["LICEN", "COPYING", "NOTICE"]
            .iter()
            .any(|it| name.to_uppercase().starts_with(it))
        {
            names.insert(name);
        }
    }
    if names.is_empty() {
        // The MPL is content with a pointer to its text. Other licences must travel with the code.
        ensure!(license == "MPL-2.0", "it ships no licence file");
        writeln!(text, "Text of the licence: https://mozilla.org/MPL/2.0/")?;
    }
    for name in names {
        writeln!(
            text,
            "\n--- {name} ---\n\n{}",
            files::read(&folder.join(&name))?.trim_end()
        )?;
    }
    Ok(())
}
