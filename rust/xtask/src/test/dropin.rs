//! The `dropin` stage: the addon's zip, unpacked into a project that knows nothing of it, and the
//! demo's zip, unpacked by itself.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Run;
use super::harness::{self, Session};
use crate::godot::log;
use crate::library::ADDON;
use crate::platform::{Os, Platform};
use crate::project::{EXTENSION_LIST, Project};
use crate::scratch::Scratch;
use crate::{addon, archive, files, package};

/// The stage's tests depend on one another, so a filter takes all or none.
const NAME: &str = "dropin";
/// An engine in which these names are changed acts as if it lacked them: a method that the addon
/// never calls, one that it does call, a module's class and a 3D class.
const TRIMMED: [&str; 4] = [
    "set_tap_back_pos",
    "is_task_completed",
    "FastNoiseLite",
    "Camera3D",
];

pub fn run(run: &mut Run) -> Result<()> {
    if !run.wants(NAME) {
        return Ok(());
    }
    addon::install(&ADDON.get(run.freshness)?, Platform::host()?)?;
    let scratch = Scratch::new("zip")?;
    let [zip, demo_zip] = ["addon.zip", "demo.zip"].map(|name| scratch.path().join(name));
    package::write(&zip)?;
    package::write_demo(&demo_zip)?;
    with_zips(run, &zip, &demo_zip)
}

pub fn with_zips(run: &mut Run, zip: &Path, demo_zip: &Path) -> Result<()> {
    if !run.wants(NAME) {
        return Ok(());
    }
    run.check("dropin/the_demo_opens_and_plays", || demo_plays(demo_zip));
    let project = Project::copy_of("tests/dropin", NAME)?;
    archive::unpack(zip, &project.dir)?;

    run.check("dropin/the_zip_has_its_papers", || has_its_papers(&project));
    run.check("dropin/the_zip_lists_exactly_its_libraries", || {
        lists_its_libraries(&project)
    });
    run.check("dropin/the_editor_finds_the_addon_by_itself", || {
        is_discovered(&project)
    });
    harness::play(run, &project, &session("editor"))?;
    let game = project.export()?;
    harness::play(run, &game, &session("release"))?;
    // macOS does not run a program that was changed after it was signed.
    if Platform::host()?.os != Os::Mac {
        trim(&game.program)?;
        harness::play(run, &game, &session("trimmed"))?;
    }
    Ok(())
}

fn session(name: &str) -> Session {
    Session {
        prefix: format!("[{name}] "),
        user_args: vec![name.to_owned()],
        ..Session::new(name)
    }
}

fn trim(engine: &Path) -> Result<()> {
    let mut bytes = fs::read(engine)?;
    for name in TRIMMED.map(str::as_bytes) {
        let places = bytes.windows(name.len()).enumerate();
        let places = places.filter(|(_, window)| window[0] == name[0] && *window == name);
        let places: Vec<usize> = places.map(|(place, _)| place).collect();
        ensure!(
            !places.is_empty(),
            "the engine has no {}",
            name.escape_ascii()
        );
        for place in places {
            bytes[place + 1] = b'X';
        }
    }
    Ok(fs::write(engine, bytes)?)
}

fn has_its_papers(project: &Project) -> Result<()> {
    for (file, must_mention) in [
        ("LICENSE", "MIT License"),
        ("README.md", concat!("version ", env!("CARGO_PKG_VERSION"))),
        ("CHANGELOG.md", concat!("## ", env!("CARGO_PKG_VERSION"))),
        ("THIRD_PARTY_NOTICES.md", "MPL-2.0"),
        ("THIRD_PARTY_LICENSES.txt", "godot-core"),
    ] {
        let text = files::read(&project.dir.join(addon::FOLDER).join(file))?;
        ensure!(
            text.contains(must_mention),
            "{file} does not mention {must_mention}"
        );
    }
    Ok(())
}

fn lists_its_libraries(project: &Project) -> Result<()> {
    let folder = project.dir.join(addon::FOLDER);
    let description = files::read(&folder.join("coroutines.gdextension"))?;
    let listed = description.lines().filter_map(package::library_in);
    let mut listed: Vec<PathBuf> = listed.map(PathBuf::from).collect();
    listed.sort();
    let mut held = files::list(&folder)?;
    held.retain(|file| file.starts_with("bin"));
    ensure!(listed == held, "it lists {listed:?}, and holds {held:?}");
    Ok(())
}

fn demo_plays(zip: &Path) -> Result<()> {
    let scratch = Scratch::new("demo-zip")?;
    archive::unpack(zip, scratch.path())?;
    let project = Project::at(scratch.path().join(package::DEMO_FOLDER), scratch)?;
    is_discovered(&project)?;
    let output = project.run_headless(&["--fixed-fps", "60", "--", "--scripted"])?;
    log::require_clean(&output, "the demo")?;
    ensure!(
        output.log.contains("The shake ended"),
        "the demo shook no camera:\n{}",
        output.tail()
    );
    Ok(())
}

/// The first import of a fresh checkout finds the addon, and exits cleanly.
fn is_discovered(project: &Project) -> Result<()> {
    // `Project::import` would list the extension beforehand.
    let first = project.run_headless(&["--import"])?;
    log::require_clean(&first, "the first import")?;
    let list = files::read(&project.dir.join(EXTENSION_LIST)).unwrap_or_default();
    ensure!(
        list.contains(addon::FOLDER),
        "the editor found no extension:\n{}",
        first.tail()
    );
    log::require_clean(
        &project.run_headless(&["--import"])?,
        "opening the project again",
    )
}
