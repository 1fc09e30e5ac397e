//! Godot from Debian's packages, without root and without touching the system's own packages.
//!
//! Debian 12 and 13 only have Godot 3. So a private apt state fetches Godot 4 from a newer suite
//! with everything it depends on, the C library included, and the programs are patched to load
//! those copies.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::scratch::Scratch;
use crate::{files, process};

pub const RELEASE_TEMPLATE: &str = "godot-template-release";
/// Each is the name of a package, and of the program in it.
const PROGRAMS: [&str; 3] = ["godot", "godot-template-debug", RELEASE_TEMPLATE];
const SUITE: &str = "forky";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

pub fn is_host() -> bool {
    fs::read_to_string("/etc/os-release").is_ok_and(|text| is_debian(&text))
}

/// The editor below `cache`, installed first if it is not there.
pub fn editor(cache: &Path) -> Result<PathBuf> {
    let prefix = cache.join("godot-debian");
    let editor = prefix.join("usr/bin/godot");
    let packages = [&["patchelf"], &PROGRAMS[..]].concat();
    install(&prefix, None, &packages, || {
        use_private_libraries(&prefix)?;
        process::stdout(Command::new(&editor).args(["--headless", "--version"])).map(drop)
    })?;
    Ok(editor)
}

/// A root folder for qemu, with the arm64 editor as `usr/bin/godot`.
pub fn arm64_root(cache: &Path) -> Result<PathBuf> {
    let prefix = cache.join("godot-debian-arm64");
    install(&prefix, Some("arm64"), &["godot"], || {
        let mut link = Command::new("ln");
        process::run(link.args(["-s", "usr/lib"]).arg(prefix.join("lib")))
    })?;
    Ok(prefix)
}

/// Unpacks packages into `prefix` and calls `finish`, unless that has been done.
fn install(
    prefix: &Path,
    arch: Option<&str>,
    names: &[&str],
    finish: impl FnOnce() -> Result<()>,
) -> Result<()> {
    // Written last, so that an interrupted installation is made again.
    let ready = prefix.join("ready");
    if ready.exists() {
        return Ok(());
    }
    println!(
        "Installing Godot from Debian {SUITE} into {}",
        prefix.display()
    );
    let work = Scratch::outside_checkout("apt")?;
    let packages = download(work.path(), arch, names)?;
    if prefix.exists() {
        fs::remove_dir_all(prefix)?;
    }
    for package in packages {
        let mut dpkg = Command::new("dpkg-deb");
        process::run(dpkg.arg("--extract").arg(package).arg(prefix))?;
    }
    finish()?;
    files::write(&ready, "")
}

/// Fetches the packages. To an apt that believes nothing is installed, that means all they need.
fn download(work: &Path, arch: Option<&str>, names: &[&str]) -> Result<Vec<PathBuf>> {
    let sources = process::stdout(Command::new("apt-get").args([
        "indextargets",
        "--no-release-info",
        "--format",
        "$(REPO_URI)",
    ]))?;
    let mirror = main_mirror(&sources).context("apt's sources name no Debian mirror")?;
    files::write(
        &work.join("sources.list"),
        format!("deb [signed-by={KEYRING}] {mirror} {SUITE} main\n"),
    )?;
    files::write(&work.join("status"), "")?;
    for folder in ["sources.list.d", "lists/partial", "cache/archives/partial"] {
        fs::create_dir_all(work.join(folder))?;
    }

    let apt = || {
        let mut apt = Command::new("apt-get");
        apt.args([
            "-qq",
            "-o",
            "Acquire::Retries=3",
            "-o",
            "Debug::NoLocking=1",
        ]);
        for (option, path) in [
            ("Dir::Etc::SourceList=", "sources.list"),
            ("Dir::Etc::SourceParts=", "sources.list.d"),
            ("Dir::State::Lists=", "lists"),
            ("Dir::State::Status=", "status"),
            ("Dir::Cache=", "cache"),
        ] {
            let mut setting = OsString::from(option);
            setting.push(work.join(path));
            apt.arg("-o").arg(setting);
        }
        for option in ["APT::Architecture", "APT::Architectures"] {
            apt.args(arch.map(|arch| format!("-o{option}={arch}")));
        }
        apt
    };
    process::run(apt().arg("update"))?;
    let download = [
        "install",
        "--download-only",
        "--no-install-recommends",
        "--yes",
    ];
    process::run(apt().args(download).args(names))?;

    let archives = work.join("cache/archives");
    let packages = files::list_with_extension(&archives, "deb")?;
    Ok(packages.iter().map(|file| archives.join(file)).collect())
}

fn use_private_libraries(prefix: &Path) -> Result<()> {
    let libraries = prefix.join(format!("usr/lib/{}-linux-gnu", env::consts::ARCH));
    let loader = fs::read_dir(&libraries)?
        .flatten()
        .find(|entry| entry.file_name().to_string_lossy().starts_with("ld-linux"))
        .context("the packages hold no dynamic loader")?
        .path();
    let search_path = env::join_paths([libraries.clone(), libraries.join("pulseaudio")])?;
    let patchelf = || {
        // patchelf is from the newer suite too, so it only runs under that suite's loader.
        let mut command = Command::new(&loader);
        command
            .arg("--library-path")
            .arg(&libraries)
            .arg(prefix.join("usr/bin/patchelf"));
        // An RPATH is inherited by the libraries that a program loads; a RUNPATH is not.
        command
            .args(["--force-rpath", "--set-rpath"])
            .arg(&search_path);
        command
    };
    for program in PROGRAMS {
        process::run(
            patchelf()
                .arg("--set-interpreter")
                .arg(&loader)
                .arg(prefix.join("usr/bin").join(program)),
        )?;
    }
    // Its own RUNPATH points into the system's folders, and would win over the inherited path.
    process::run(patchelf().arg(fs::canonicalize(libraries.join("libpulse.so.0"))?))
}

fn is_debian(os_release: &str) -> bool {
    os_release
        .lines()
        .filter_map(|line| line.strip_prefix("ID="))
        .any(|id| id.trim_matches('"') == "debian")
}

/// The source that serves Debian's main archive. Cloud images name a list of mirrors instead.
fn main_mirror(sources: &str) -> Option<&str> {
    sources.lines().find(|uri| {
        let name = uri.trim_end_matches('/').rsplit('/').next();
        matches!(name, Some("debian" | "debian.list")) && !uri.contains("/linux/")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_derivative_is_not_debian() {
        assert!(is_debian("NAME=\"Debian GNU/Linux\"\nID=debian\n"));
        assert!(!is_debian("ID=ubuntu\nID_LIKE=debian\n"));
    }

    #[test]
    fn security_and_vendor_sources_are_passed_over() {
        let sources = "http://a.example/debian-security/\nhttp://b.example/linux/debian/\nhttp://c.example/debian/\n";
        assert_eq!(main_mirror(sources), Some("http://c.example/debian/"));
        assert_eq!(main_mirror("http://a.example/ubuntu/\n"), None);
    }
}
