//! The `docs` stage: every example of the manual is run, and every link and command is checked.
//!
//! `docs/contributing/development.md` says how an example finds its test in `tests/docs`.

mod csharp;
mod page;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use clap::error::ErrorKind;

pub use self::csharp::write_csharp_examples;
use self::page::{Block, Page};
use super::harness::{self, Session};
use super::{Run, Verdict, consumer};
use crate::library::{ADDON, SAMPLE_GAME};
use crate::project::Project;
use crate::scratch::Scratch;
use crate::{Task, files, process, site, workspace};

/// The pages outside `docs`, and the names that their tests go by.
const READMES: [(&str, &str); 3] = [
    ("README.md", "readme"),
    ("addons/coroutines/README.md", "addon_readme"),
    ("rust/godot/README.md", "crate_readme"),
];
const TESTS: &str = "tests/docs";
/// Rust examples are compiled as part of the sample game.
const RUST_SOURCES: &str = "tests/game/src";
/// What a GDScript example without an `extends` of its own is given.
const PREAMBLE: &str = "extends Node2D\n\nvar runner := CoroutineRunner.get_global()\n\n";

struct Source {
    path: String,
    name: String,
    text: String,
    page: Page,
}

pub fn run(run: &mut Run) -> Result<()> {
    let manual = read_manual()?;
    for source in &manual {
        let folder = workspace::path(&source.path).with_file_name("");
        if !source.page.links.is_empty() {
            run.check(&format!("docs/{}/links", source.name), || {
                check_links(&source.page, &folder)
            });
        }
        if !source.page.blocks.is_empty() {
            run.check(&format!("docs/{}/blocks", source.name), || {
                every(&source.page.blocks, |block| {
                    check_block(source, block)
                        .with_context(|| format!("{}, the block `{}`", source.path, block.name))
                })
            });
        }
    }

    run.check("docs/pages_named_outside_the_manual", check_named_pages);
    check_site(run, &manual);

    for (language, library) in [("gdscript", ADDON), ("rust", SAMPLE_GAME)] {
        let project = Project::copy_of(TESTS, "docs")?;
        project.add_library(library, run.freshness)?;
        project.add_folder("tests/project/harness", "harness")?;
        project.add_folder("tests/project/support", "support")?;
        // The manual's recipe for testing is run on this example.
        for folder in ["examples/cutscene", "art", "ui"] {
            project.add_folder(&format!("godot_project/{folder}"), folder)?;
        }
        write_scripts(&manual, &project.dir.join("examples"))?;
        project.import()?;

        let mut session = Session::cases(run);
        session.prefix = format!("[{language}] ");
        session.user_args.push(format!("--cases=res://{language}"));
        harness::play(run, &project, &session)?;
    }
    Ok(())
}

/// The addon's papers and the class reference name pages by their paths, which a release turns into
/// links.
fn check_named_pages() -> Result<()> {
    let classes = workspace::path("rust/godot/doc_classes");
    let mut papers = Vec::from_iter(files::list(&classes)?.iter().map(|it| classes.join(it)));
    papers.extend(READMES[1..].iter().map(|(path, _)| workspace::path(path)));
    papers.push(workspace::path("CHANGELOG.md"));
    let mut page = Page::default();
    for paper in &papers {
        for rest in files::read(paper)?.split("docs/").skip(1) {
            let name = rest.split(['`', '<']).next().unwrap_or_default();
            page.links.push(name.to_owned());
        }
    }
    check_links(&page, &workspace::path("docs"))
}

fn check_site(run: &mut Run, manual: &[Source]) {
    const NAME: &str = "docs/site";
    if run.wants(NAME) && process::find(site::GENERATOR).is_none() {
        return run
            .tally
            .record(NAME, Verdict::Skipped("it needs mdBook".into()));
    }
    run.check(NAME, || {
        let site = Scratch::new("site")?;
        site::build(site.path(), None)?;
        every(manual, |source| {
            let Some(page) = source.path.strip_prefix("docs/") else {
                return Ok(());
            };
            let html = files::read(&site.path().join(page).with_extension("html"))?;
            let has = |anchor: &String| html.contains(&format!("id=\"{anchor}\""));
            let missing = source.page.anchors.iter().find(|it| !has(it));
            ensure!(missing.is_none(), "{page} has lost the anchor {missing:?}");
            Ok(())
        })
    });
}

fn read_manual() -> Result<Vec<Source>> {
    let mut pages = Vec::from(READMES.map(|(path, name)| (path.to_owned(), name.to_owned())));
    for file in files::list_with_extension(&workspace::path("docs"), "md")? {
        let name = page::identifier(&file.with_extension("").to_string_lossy());
        pages.push((format!("docs/{}", files::with_slashes(&file)), name));
    }
    let read = |(path, name): (String, String)| {
        let text = files::read(&workspace::path(&path))?;
        let page = Page::parse(&text).with_context(|| format!("in {path}"))?;
        Ok(Source {
            path,
            name,
            text,
            page,
        })
    };
    pages.into_iter().map(read).collect()
}

fn write_scripts(manual: &[Source], folder: &Path) -> Result<()> {
    for source in manual {
        let blocks = source.page.blocks.iter();
        for block in blocks.filter(|block| block.language == "gdscript") {
            let is_whole = block.code.lines().any(|line| line.starts_with("extends "));
            let preamble = if is_whole { "" } else { PREAMBLE };
            let file = folder.join(&source.name).join(format!("{}.gd", block.name));
            files::write(&file, format!("{preamble}{}", block.code))?;
        }
    }
    Ok(())
}

/// Reports every item that fails, not only the first.
fn every<T>(items: &[T], check: impl Fn(&T) -> Result<()>) -> Result<()> {
    let errors = items.iter().filter_map(|item| check(item).err());
    let messages: Vec<String> = errors.map(|error| format!("{error:#}")).collect();
    ensure!(messages.is_empty(), "{}", messages.join("\n"));
    Ok(())
}

fn check_links(page: &Page, folder: &Path) -> Result<()> {
    every(&page.links, |link| {
        if link.contains("://") {
            return Ok(());
        }
        let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = folder.join(path);
        ensure!(target.exists(), "{link} leads to no file");
        if !anchor.is_empty() {
            let anchors = match path {
                "" => page.anchors.clone(),
                _ => Page::parse(&files::read(&target)?)?.anchors,
            };
            ensure!(
                anchors.iter().any(|it| it == anchor),
                "{link} leads to no heading"
            );
        }
        Ok(())
    })
}

fn check_block(source: &Source, block: &Block) -> Result<()> {
    match block.language.as_str() {
        "gdscript" => require_test(source, block),
        "rust" if consumer::builds(&source.path, &source.text, &block.code) => Ok(()),
        "rust" => require_compiled(&block.code).and_then(|()| require_test(source, block)),
        "csharp" => csharp::require_test(block),
        "sh" => block.code.lines().try_for_each(check_command),
        "ini" | "text" | "toml" => Ok(()),
        other => bail!("`{other}` is none of gdscript, rust, csharp, sh, ini, text and toml"),
    }
}

fn require_test(source: &Source, block: &Block) -> Result<()> {
    let file = format!("{TESTS}/{}/{}_test.gd", block.language, source.name);
    let test = format!("func test_{}(", block.name);
    let tests = files::read(&workspace::path(&file)).unwrap_or_default();
    ensure!(
        tests.lines().any(|line| line.starts_with(&test)),
        "it has no test: add `{test})` to {file}"
    );
    Ok(())
}

fn require_compiled(code: &str) -> Result<()> {
    let folder = workspace::path(RUST_SOURCES);
    for file in files::list_with_extension(&folder, "rs")? {
        if has_lines(&files::read(&folder.join(file))?, code) {
            return Ok(());
        }
    }
    bail!("no file in {RUST_SOURCES} has these lines")
}

/// Whether `text` has the lines of `part` in a row, however they are indented.
fn has_lines(text: &str, part: &str) -> bool {
    let [text, part] = [text, part].map(|it| Vec::from_iter(it.lines().map(str::trim)));
    !part.is_empty() && text.windows(part.len()).any(|lines| lines == part)
}

fn check_command(line: &str) -> Result<()> {
    let words = line.split_whitespace();
    let words: Vec<&str> = words.take_while(|word| !word.starts_with('#')).collect();
    match words[..] {
        [] => Ok(()),
        ["cargo", "xtask", ..] => match Task::try_parse_from(&words[1..]) {
            Err(error) if error.kind() != ErrorKind::DisplayHelp => bail!("`{line}`: {error}"),
            _ => Ok(()),
        },
        _ => bail!("`{line}` is no xtask command"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_xtask_commands_that_parse_pass() {
        assert!(check_command("cargo xtask test --only docs  # a remark").is_ok());
        assert!(check_command("cargo xtask --help").is_ok());
        assert!(check_command("cargo xtask test --only nothing").is_err());
        assert!(check_command("cargo build").is_err());
    }

    #[test]
    fn a_link_needs_its_file_and_its_heading() {
        let scratch = Scratch::outside_checkout("docs").unwrap();
        files::write(&scratch.path().join("other.md"), "# Over there\n").unwrap();
        let is_alive = |link: &str| {
            let page = Page::parse(&format!("# Here\n[text]({link})\n")).unwrap();
            check_links(&page, scratch.path()).is_ok()
        };
        for link in ["other.md", "other.md#over-there", "#here"] {
            assert!(is_alive(link), "{link}");
        }
        for link in ["missing.png", "other.md#here", "#over-there"] {
            assert!(!is_alive(link), "{link}");
        }
    }

    #[test]
    fn an_example_needs_a_test_and_a_known_language() {
        for language in ["gdscript", "rust", "csharp", "gd", ""] {
            let text = format!("# Untested\n```{language}\n}}\n```\n");
            let source = Source {
                path: "README.md".into(),
                name: "readme".into(),
                page: Page::parse(&text).unwrap(),
                text,
            };
            let checked = check_block(&source, &source.page.blocks[0]);
            assert!(checked.is_err(), "{language}");
        }
    }

    #[test]
    fn rust_lines_must_follow_one_another() {
        let text = "impl A {\n    fn a() {\n        b();\n    }\n}\n";
        assert!(has_lines(text, "fn a() {\n    b();\n}\n"));
        assert!(!has_lines(text, "fn a() {\n}\n"));
        assert!(!has_lines(text, ""));
    }
}
