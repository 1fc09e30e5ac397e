//! As much of Markdown as the manual uses: headings, fenced blocks and inline links.

use anyhow::{Context, Result};

#[derive(Debug, Default)]
pub struct Page {
    /// What a link can name after `#`.
    pub anchors: Vec<String>,
    pub blocks: Vec<Block>,
    /// The targets of links and pictures.
    pub links: Vec<String>,
}

#[derive(Debug)]
pub struct Block {
    pub language: String,
    /// The heading above it as an identifier, with `_2` for the second block of its language.
    pub name: String,
    pub code: String,
}

impl Page {
    pub fn parse(text: &str) -> Result<Self> {
        let mut page = Self::default();
        let mut heading = String::new();
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let unindented = line.trim_start();
            if let Some(language) = unindented.strip_prefix("```") {
                let indent = &line[..line.len() - unindented.len()];
                let code = code(&mut lines, indent)
                    .with_context(|| format!("a block under `{heading}` is never closed"))?;
                page.add_block(language.trim(), &heading, code);
                continue;
            }
            if line.starts_with('#') {
                let title = line.trim_start_matches('#').trim();
                page.anchors.push(anchor(title));
                heading = identifier(title);
            }
            page.links.extend(links(line));
        }
        Ok(page)
    }

    fn add_block(&mut self, language: &str, heading: &str, code: String) {
        let mut name = heading.to_owned();
        let mut number = 1;
        while (self.blocks.iter()).any(|it| it.language == language && it.name == name) {
            number += 1;
            name = format!("{heading}_{number}");
        }
        self.blocks.push(Block {
            language: language.to_owned(),
            name,
            code,
        });
    }
}

/// The lines up to the closing fence.
fn code<'a>(lines: &mut impl Iterator<Item = &'a str>, indent: &str) -> Option<String> {
    let mut code = String::new();
    loop {
        let line = lines.next()?;
        if line.trim() == "```" {
            return Some(code);
        }
        code.extend([line.strip_prefix(indent).unwrap_or(line), "\n"]);
    }
}

fn links(line: &str) -> Vec<String> {
    let outside_code: String = line.split('`').step_by(2).collect();
    let targets = outside_code.split("](").skip(1);
    targets
        .filter_map(|rest| rest.split([')', ' ']).next())
        .map(str::to_owned)
        .collect()
}

/// The anchor that GitHub gives a heading.
fn anchor(title: &str) -> String {
    let mut anchor = title.to_lowercase().replace(' ', "-");
    anchor.retain(|it| it.is_alphanumeric() || it == '-' || it == '_');
    anchor
}

/// The words of a text in snake case.
pub fn identifier(text: &str) -> String {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join("_").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_named_after_their_heading() {
        let text = "# Top\n## A `plain` one, too\n```gdscript\n# one\n```\n```sh\ntwo\n```\n\
                    1. Step\n   ```gdscript\n   \tthree\n   ```\n";
        let page = Page::parse(text).unwrap();
        let blocks = Vec::from_iter(page.blocks.iter().map(|it| (&*it.name, &*it.code)));
        let expected = [
            ("a_plain_one_too", "# one\n"),
            ("a_plain_one_too", "two\n"),
            ("a_plain_one_too_2", "\tthree\n"),
        ];
        assert_eq!(blocks, expected);
        assert_eq!(page.anchors, ["top", "a-plain-one-too"]);
    }

    #[test]
    fn links_are_found_outside_code_only() {
        let text = "[`a`](a.md#x), ![b](b.png \"B\") and `c[0](no)`\n```text\n[d](no)\n```\n";
        assert_eq!(Page::parse(text).unwrap().links, ["a.md#x", "b.png"]);
    }

    #[test]
    fn a_block_that_is_never_closed_is_an_error() {
        assert!(Page::parse("```sh\ncargo xtask test\n").is_err());
    }
}
