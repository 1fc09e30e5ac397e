//! The manual's C# examples. `test --on dotnet` runs them; here they only have to have a test.

use std::path::Path;

use anyhow::{Result, ensure};

use super::page::Block;
use crate::test::dotnet::SOURCE;
use crate::{files, workspace};

const TESTS: &str = "Cases/ManualTests.cs";
const PREAMBLE: &str = "using System;\nusing System.Collections;\nusing System.Threading.Tasks;\n\
                        using Godot;\nusing GodotCoroutines;\n\n";

pub fn require_test(block: &Block) -> Result<()> {
    let (file, test) = (format!("{SOURCE}/{TESTS}"), format!(" {}()", name(block)));
    let is_it = |line: &str| line.starts_with("    public ") && line.ends_with(&test);
    ensure!(
        files::read(&workspace::path(&file))?.lines().any(is_it),
        "it has no test: add `public async Task{test}` to {file}"
    );
    Ok(())
}

/// A block without `using` lines becomes the members of a Node2D, which is named after its heading.
pub fn write_csharp_examples(folder: &Path) -> Result<()> {
    for source in super::read_manual()? {
        for block in source
            .page
            .blocks
            .iter()
            .filter(|it| it.language == "csharp")
        {
            let class = format!("{}Example", name(block));
            let indent = |line| format!("    {line}").trim_end().to_owned() + "\n";
            let members: String = block.code.lines().map(indent).collect();
            let text = match block.code.starts_with("using ") {
                true => block.code.clone(),
                false => {
                    format!("{PREAMBLE}public partial class {class} : Node2D\n{{\n{members}}}\n")
                }
            };
            files::write(&folder.join(class + ".cs"), text)?;
        }
    }
    Ok(())
}

/// Its name in Pascal case.
fn name(block: &Block) -> String {
    let capitalise = |word: &str| word[..1].to_uppercase() + &word[1..];
    block.name.split('_').map(capitalise).collect()
}
