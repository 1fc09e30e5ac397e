//! How each platform's library is linked.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Tools;
use crate::library::Library;
use crate::platform::{Os, Platform};
use crate::{cache, files, process};

/// Android 7, the oldest that Godot runs on.
const ANDROID_API: u32 = 24;
const NDK_PROGRAMS: &str = "toolchains/llvm/prebuilt/linux-x86_64/bin";

/// The flags of the last rustc. They reach no dependency, so a change compiles none again.
pub fn flags(
    tools: &Tools,
    library: Library,
    platform: &Platform,
    work: &Path,
) -> Result<Vec<String>> {
    let cpu = platform.triple.split('-').next().unwrap_or_default();
    let (linker, args): (PathBuf, Vec<String>) = match platform.os {
        Os::Linux => {
            let gcc = format!("{cpu}-conda-linux-gnu-gcc");
            (gcc.clone().into(), linux(tools, &gcc, work)?)
        }
        Os::Windows => (format!("{cpu}-w64-mingw32-gcc").into(), Vec::new()),
        Os::Mac => ("rust-lld".into(), mac(tools, library, platform, work)?),
        Os::Android => {
            let triple = platform.triple.replace("armv7-", "armv7a-");
            let programs = ndk().context("ANDROID_NDK_HOME names no Android NDK")?;
            // Android 15 and later may use 16 KiB pages.
            let args = ["-Wl,-z,max-page-size=16384", "-Wl,--no-undefined"];
            let clang = programs.join(format!("{triple}{ANDROID_API}-clang"));
            (clang, args.map(String::from).into())
        }
        Os::Web { threads } => ("emcc".into(), web(tools, threads, work)?),
        Os::Ios => bail!("iOS needs Xcode"),
    };
    let args = args.iter().map(|arg| format!("-Clink-arg={arg}"));
    let linker = format!("-Clinker={}", linker.display());
    Ok([linker].into_iter().chain(args).collect())
}

/// The folder of the NDK's compilers, if there is an NDK.
pub fn ndk() -> Option<PathBuf> {
    ["ANDROID_NDK_HOME", "ANDROID_NDK_ROOT"]
        .into_iter()
        .filter_map(cache::setting)
        .map(|ndk| ndk.join(NDK_PROGRAMS))
        .find(|programs| programs.join("clang").is_file())
}

fn linux(tools: &Tools, gcc: &str, work: &Path) -> Result<Vec<String>> {
    // The package's own settings would have the library search the builder's cache folder.
    let built_in = process::stdout(tools.command(gcc)?.arg("-dumpspecs"))?;
    let specs = work.join(format!("{gcc}.specs"));
    files::write(&specs, built_in)?;
    Ok(vec![
        format!("-specs={}", specs.display()),
        // Refuses a symbol that the old C library lacks.
        "-Wl,--no-undefined".into(),
    ])
}

/// What stands in for Apple's SDK.
pub fn mac_sdk(work: &Path) -> PathBuf {
    work.join("macos-sdk")
}

/// Links against the list of libSystem's symbols, so a missing one is an error as with Apple's SDK.
fn mac(tools: &Tools, library: Library, platform: &Platform, work: &Path) -> Result<Vec<String>> {
    let symbols = tools.path("lib/zig/libc/darwin/libSystem.tbd");
    // Rust names all four. It needs nothing from the last three that the first does not have.
    for name in ["System", "c", "m", "iconv"] {
        let copy = mac_sdk(work).join(format!("usr/lib/lib{name}.tbd"));
        files::copy(&symbols, &copy)?;
    }
    let file = platform.library_file(&format!("{}.{}", library.name, platform.tags()));
    let name = format!("@rpath/{file}");
    Ok(vec![
        "-adhoc_codesign".into(),
        "-install_name".into(),
        name,
        // Room for the longer signature of whoever signs the game.
        "-headerpad_max_install_names".into(),
    ])
}

/// Godot's main module has no exceptions. So that a panic can unwind, the library carries the
/// run-time support for them, and their tag.
fn web(tools: &Tools, threads: bool, work: &Path) -> Result<Vec<String>> {
    let variant = if threads {
        "mt-legacyexcept"
    } else {
        "legacyexcept"
    };
    let support = ["libc++abi", "libunwind"].map(|name| format!("{name}-{variant}"));
    let mut embuilder = tools.command("embuilder")?;
    process::run(embuilder.args(["build", "--pic"]).args(&support))?;
    let cache = process::stdout(tools.command("em-config")?.arg("CACHE"))?;
    let folder = format!("{}/sysroot/lib/wasm32-emscripten/pic", cache.trim());

    let tag = work.join("exception_tag.o");
    let mut emcc = tools.command("emcc")?;
    emcc.args([
        "-c",
        "-mexception-handling",
        "rust/addon/exception_tag.s",
        "-o",
    ]);
    std::fs::create_dir_all(work)?;
    process::run(emcc.arg(&tag))?;

    // `-O1` leaves Binaryen out, whose packaged version is older than this Emscripten expects.
    let mut args = Vec::from(["-sSIDE_MODULE=2", "-O1", "-Wl,-Bsymbolic"].map(String::from));
    args.extend(threads.then(|| "-pthread".to_owned()));
    args.extend(support.map(|name| format!("{folder}/{name}.a")));
    args.push(tag.display().to_string());
    Ok(args)
}
