//! Downloads from a server on the loopback interface.

use std::io::{Cursor, Write};
use std::net::TcpListener;
use std::thread;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

const LINUX: &str = "x86_64-unknown-linux-gnu";
const LINUX_EDITOR: &str = "Godot_v4.6.3-stable_linux.x86_64";
const LINUX_ARCHIVE: &str = "Godot_v4.6.3-stable_linux.x86_64.zip";

fn zip_of(names: &[&str]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        zip.start_file(*name, SimpleFileOptions::default().unix_permissions(0o755))
            .unwrap();
        zip.write_all(name.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn sums_for(asset: &str, contents: &[u8]) -> (&'static str, Vec<u8>) {
    let lines = format!(
        "00  other_{asset}\n{:x}  {asset}\n",
        Sha512::digest(contents)
    );
    (SUMS, lines.into_bytes())
}

/// A release on a server that has these files and no others.
fn serve(triple: &str, assets: Vec<(&'static str, Vec<u8>)>) -> Release {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = head.take_while(|line| !line.is_empty()).collect();
            let wanted = |name| head[0].starts_with(&format!("GET /4.6.3-stable/{name} "));
            let (status, body) = match assets.iter().find(|(name, _)| wanted(name)) {
                Some((_, body)) => ("200 OK", &body[..]),
                None => ("404 Not Found", &[][..]),
            };
            write!(
                stream,
                "HTTP/1.0 {status}\r\nContent-Length: {}\r\n\r\n",
                body.len()
            )
            .unwrap();
            stream.write_all(body).unwrap();
        }
    });
    let version = Version::parse("4.6.3.stable").unwrap();
    Release {
        server,
        version,
        platform: Platform::from_triple(triple).unwrap(),
    }
}

fn serve_intact(triple: &str, asset: &'static str, entries: &[&str]) -> Release {
    let archive = zip_of(entries);
    serve(triple, vec![sums_for(asset, &archive), (asset, archive)])
}

/// The error of a download that must fail, and leave nothing behind.
fn refusal(release: &Release) -> String {
    let cache = Scratch::outside_checkout("cache").unwrap();
    let error = release.editor(cache.path()).unwrap_err();
    assert_eq!(files::list(cache.path()).unwrap(), [] as [PathBuf; 0]);
    format!("{error:#}")
}

#[test]
fn the_editor_of_each_desktop_is_downloaded_once() {
    for (triple, asset, program) in [
        (LINUX, LINUX_ARCHIVE, LINUX_EDITOR),
        (
            "x86_64-pc-windows-msvc",
            "Godot_v4.6.3-stable_win64.exe.zip",
            "Godot_v4.6.3-stable_win64.exe",
        ),
        (
            "aarch64-apple-darwin",
            "Godot_v4.6.3-stable_macos.universal.zip",
            "Godot.app/Contents/MacOS/Godot",
        ),
    ] {
        let cache = Scratch::outside_checkout("cache").unwrap();
        let editor = serve_intact(triple, asset, &[program])
            .editor(cache.path())
            .unwrap();
        assert_eq!(files::read(&editor).unwrap(), program);
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            assert_ne!(editor.metadata().unwrap().permissions().mode() & 0o100, 0);
        }
        assert_eq!(serve(triple, vec![]).editor(cache.path()).unwrap(), editor);
    }
}

#[test]
fn only_this_platforms_template_is_kept() {
    let cache = Scratch::outside_checkout("cache").unwrap();
    let entries = ["templates/macos.zip", "templates/linux_release.x86_64"];
    let release = serve_intact(LINUX, "Godot_v4.6.3-stable_export_templates.tpz", &entries);
    let template = release.template(cache.path()).unwrap();
    assert_eq!(files::read(&template).unwrap(), entries[1]);
    assert_eq!(files::list(cache.path()).unwrap().len(), 1);
}

#[test]
fn a_wrong_checksum_is_refused() {
    let assets = vec![
        sums_for(LINUX_ARCHIVE, b"something else"),
        (LINUX_ARCHIVE, zip_of(&[LINUX_EDITOR])),
    ];
    assert!(refusal(&serve(LINUX, assets)).contains("is damaged"));
}

#[test]
fn a_file_without_a_checksum_is_refused() {
    let assets = vec![(SUMS, Vec::new()), (LINUX_ARCHIVE, zip_of(&[LINUX_EDITOR]))];
    assert!(refusal(&serve(LINUX, assets)).contains("does not list"));
}

#[test]
fn a_missing_file_is_named() {
    let error = refusal(&serve(LINUX, vec![sums_for(LINUX_ARCHIVE, b"")]));
    assert!(
        error.contains("cannot download") && error.contains(LINUX_ARCHIVE),
        "{error}"
    );
}

#[test]
fn an_archive_without_the_editor_is_refused() {
    assert!(refusal(&serve_intact(LINUX, LINUX_ARCHIVE, &["readme"])).contains("holds no"));
}

#[test]
fn the_editor_with_csharp_is_found_in_each_desktops_archive() {
    for (triple, asset, program) in [
        (
            LINUX,
            "Godot_v4.6.3-stable_mono_linux_x86_64.zip",
            "Godot_v4.6.3-stable_mono_linux_x86_64/Godot_v4.6.3-stable_mono_linux.x86_64",
        ),
        (
            "x86_64-pc-windows-msvc",
            "Godot_v4.6.3-stable_mono_win64.zip",
            "Godot_v4.6.3-stable_mono_win64/Godot_v4.6.3-stable_mono_win64.exe",
        ),
        (
            "aarch64-apple-darwin",
            "Godot_v4.6.3-stable_mono_macos.universal.zip",
            "Godot_mono.app/Contents/MacOS/Godot",
        ),
    ] {
        let (cache, zip) = (
            Scratch::outside_checkout("official").unwrap(),
            zip_of(&[program]),
        );
        let release = serve(triple, vec![sums_for(asset, &zip), (asset, zip)]);
        let editor = release.dotnet_editor(cache.path()).unwrap();
        assert_eq!(files::read(&editor).unwrap(), program);
    }
}
