//! Exporting a project with the release template, which refuses to run a folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::{Game, Project};
use crate::platform::{Os, Platform};
use crate::{files, web};

const PRESET: &str = "Release";

/// A release build of a project, for this machine.
pub struct Exported<'a> {
    pub project: &'a Project,
    pub program: PathBuf,
}

impl Project {
    /// Exports the project, which must have been imported.
    pub fn export(&self) -> Result<Exported<'_>> {
        let host = Platform::host()?;
        let architecture = format!("binary_format/architecture=\"{}\"", host.arch);
        let (platform, file, options) = match host.os {
            Os::Linux => ("Linux", "game.bin", architecture),
            Os::Windows => (
                "Windows Desktop",
                "game.exe",
                format!("{architecture}\napplication/modify_resources=false"),
            ),
            Os::Mac => {
                // Godot refuses to export for Apple's processors without this.
                self.set(
                    "rendering/textures/vram_compression/import_etc2_astc",
                    "true",
                )?;
                let options = "application/bundle_identifier=\"org.example.game\"";
                ("macOS", "game.app", options.into())
            }
            _ => bail!("games are only exported on a desktop"),
        };
        let template = self.godot.release_template()?;
        let path = self.export_with(platform, "release", &template, &options, file)?;
        let program = if host.os == Os::Mac {
            program_in_bundle(&path)?
        } else {
            path
        };
        Ok(Exported {
            project: self,
            program,
        })
    }

    /// Exports a debug build for the web, and returns its folder.
    pub fn export_for_web(&self, platform: &'static Platform) -> Result<PathBuf> {
        let options = format!(
            "variant/extensions_support=true\nvariant/thread_support={}",
            platform.os == Os::Web { threads: true }
        );
        let template = self.godot.web_template(platform)?;
        let mut path = self.export_with("Web", "debug", &template, &options, web::PAGE)?;
        path.pop();
        Ok(path)
    }

    fn export_with(
        &self,
        platform: &str,
        mode: &str,
        template: &Path,
        options: &str,
        file: &str,
    ) -> Result<PathBuf> {
        let template = files::with_slashes(template);
        // Tests of a debug build's line numbers read their own source, which 0 keeps as text.
        let scripts = if mode == "debug" { 0 } else { 2 };
        let preset = format!(
            "[preset.0]\nname=\"{PRESET}\"\nplatform=\"{platform}\"\nrunnable=true\n\
             export_filter=\"all_resources\"\ninclude_filter=\"\"\nexclude_filter=\"\"\n\
             script_export_mode={scripts}\n\n\
             [preset.0.options]\ncustom_template/{mode}={template:?}\n{options}\n"
        );
        files::write(&self.dir.join("export_presets.cfg"), preset)?;

        let folder = self.scratch.path().join("export");
        fs::create_dir_all(&folder)?;
        let path = folder.join(file);
        let export = format!("--export-{mode}");
        let output = self
            .run_headless(&[&export, PRESET, &files::with_slashes(&path)])?
            .succeeded("exporting the project")?;
        ensure!(path.exists(), "the export made no game:\n{}", output.tail());
        Ok(path)
    }
}

impl Game for Exported<'_> {
    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(self.project.scratch.path());
        self.project.isolate(&mut command);
        command
    }

    fn project(&self) -> &Project {
        self.project
    }
}

fn program_in_bundle(bundle: &Path) -> Result<PathBuf> {
    let folder = bundle.join("Contents/MacOS");
    let programs = files::list(&folder)?;
    Ok(folder.join(
        programs
            .first()
            .context("the exported app holds no program")?,
    ))
}
