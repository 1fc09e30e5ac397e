//! `cargo xtask docs`: the README and the manual as a searchable site, built by mdBook.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::scratch::Scratch;
use crate::{files, process, workspace};

pub const GENERATOR: &str = "mdbook";

const SETTINGS: &str = r#"[book]
title = "godot-coroutines"
language = "en"

[build]
create-missing = false

[output.html]
no-section-label = true
smart-punctuation = false

[output.html.playground]
runnable = false
"#;

#[derive(clap::Args)]
pub struct Args {
    /// Where links to source files lead, such as a repository's `…/blob/v1.0`; by default this checkout
    #[arg(long, value_name = "URL")]
    source_url: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let site = workspace::target_dir()?.join("site");
    build(&site, args.source_url.as_deref())?;
    println!("The site is {}", site.join("index.html").display());
    Ok(())
}

pub fn build(site: &Path, source_url: Option<&str>) -> Result<()> {
    let mut mdbook = process::tool(GENERATOR, "run `cargo install --locked mdbook`")?;
    let checkout = format!("file://{}", files::with_slashes(workspace::root()));
    let source_url = source_url.unwrap_or(&checkout).trim_end_matches('/');

    let book = Scratch::new("book")?;
    let pages = book.path().join("src");
    files::copy_tree(&workspace::path("docs"), &pages, &[])?;
    let names = files::list_with_extension(&pages, "md")?;
    for name in &names {
        let (page, path) = (pages.join(name), Path::new("docs").join(name));
        let folder = files::with_slashes(path.parent().unwrap_or(&path));
        files::write(&page, adapt(&files::read(&page)?, &folder, source_url))?;
    }
    let readme = files::read(&workspace::path("README.md"))?;
    files::write(&pages.join("index.md"), adapt(&readme, "", source_url))?;
    files::write(&pages.join("SUMMARY.md"), summary(&readme, &names)?)?;
    files::write(&book.path().join("book.toml"), SETTINGS)?;
    process::run(
        mdbook
            .arg("build")
            .arg(book.path())
            .arg("--dest-dir")
            .arg(site),
    )
}

/// The sidebar, in the order of the README's table of pages.
fn summary(readme: &str, pages: &[PathBuf]) -> Result<String> {
    let table = readme
        .split_once("## Manual")
        .context("the README has no manual")?;
    let mut summary = "# Summary\n\n[Overview](index.md)\n\n".to_owned();
    for row in table.1.lines().filter_map(|row| row.strip_prefix("| [")) {
        let link = row.split_once(" |").map_or(row, |(link, _)| link);
        summary += &format!("- [{}\n", link.replace("](docs/", "]("));
    }
    for page in pages.iter().map(|page| files::with_slashes(page)) {
        ensure!(
            summary.contains(&format!("({page})")),
            "the README's table lacks docs/{page}"
        );
    }
    Ok(summary)
}

/// Makes the links of a page in `folder` work on the site, and has GDScript highlighted.
fn adapt(page: &str, folder: &str, source_url: &str) -> String {
    let mut is_code = false;
    let adapt_line = |line: &str| {
        is_code ^= line.trim_start().starts_with("```");
        if is_code {
            // mdBook does not know GDScript, and Python looks much like it.
            return line.replace("```gdscript", "```python") + "\n";
        }
        let mut parts = line.split("](");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, rest| {
            text + "](" + &relink(rest, folder, source_url)
        }) + "\n"
    };
    page.lines().map(adapt_line).collect()
}

/// Adapts a link of a page in `folder`. The rest of the link's line follows in `link`.
fn relink(link: &str, folder: &str, source_url: &str) -> String {
    if link.starts_with('#') || link.starts_with("https://") {
        return link.to_owned();
    }
    let mut folders = Vec::from_iter(folder.split_terminator('/'));
    let to_site = "../".repeat(folders.len().saturating_sub(1));
    let mut rest = link;
    while let Some(below) = rest.strip_prefix("../") {
        folders.pop();
        rest = below;
    }
    folders.push(rest);
    let path = folders.join("/");
    match (path.strip_prefix("docs/"), path.strip_prefix("README.md")) {
        (Some(page), _) => format!("{to_site}{page}"),
        (_, Some(anchor)) => format!("{to_site}index.md{anchor}"),
        _ => format!("{source_url}/{path}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_stay_on_the_site_or_lead_to_the_source() {
        let page = "[a](a.md#x), [b](../rust/b.rs), [c](../README.md#c), [d](#d), [e](https://e)\n";
        let site = "[a](a.md#x), [b](url/rust/b.rs), [c](index.md#c), [d](#d), [e](https://e)\n";
        assert_eq!(adapt(page, "docs", "url"), site);
        let page = "[a](a.md), [b](../b.md), [c](../../README.md), [d](../../rust)\n";
        let site = "[a](../in/a.md), [b](../b.md), [c](../index.md), [d](url/rust)\n";
        assert_eq!(adapt(page, "docs/in", "url"), site);
        let readme = "![a](docs/images/a.png) [b](LICENSE)\n```gdscript\nf[0](x)\n```\n";
        let index = "![a](images/a.png) [b](url/LICENSE)\n```python\nf[0](x)\n```\n";
        assert_eq!(adapt(readme, "", "url"), index);
    }

    #[test]
    fn a_page_that_the_readme_does_not_list_is_an_error() {
        let readme = "## Manual\n| Page | Topic |\n| [A](docs/a.md) | [B](docs/b.md) |\n";
        assert!(
            summary(readme, &["a.md".into()])
                .unwrap()
                .ends_with("\n- [A](a.md)\n")
        );
        assert!(summary(readme, &["b.md".into()]).is_err());
    }
}
