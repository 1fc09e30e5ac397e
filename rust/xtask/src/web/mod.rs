//! `cargo xtask play-web`: makes a web export behave like a program, which prints its console and
//! exits with the game's code.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::process;
use crate::scratch::Scratch;

pub const PAGE: &str = "index.html";
const ENGINE_START: &str = "const engine = new Engine(";
const BROWSERS: [&str; 3] = ["google-chrome", "chromium", "chromium-browser"];

#[derive(Clone, clap::Args)]
pub struct Args {
    /// The folder of the export
    folder: PathBuf,
    /// Godot's arguments
    #[arg(last = true)]
    engine_args: Vec<String>,
}

pub fn play(args: &Args) -> Result<ExitCode> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}/{PAGE}", listener.local_addr()?);
    let (exit, exited) = mpsc::channel();
    let served = args.clone();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (args, exit) = (served.clone(), exit.clone());
            // A browser opens connections that it never uses, so one that fails is no error.
            thread::spawn(move || answer(&stream, &args, &exit));
        }
    });

    let profile = Scratch::inside(&args.folder.with_file_name(""), "browser")?;
    let mut browser = open_browser(&url, profile.path())?;
    let code = loop {
        if let Ok(code) = exited.recv_timeout(Duration::from_millis(200)) {
            break code;
        }
        if let Some(status) = browser.try_wait()? {
            bail!("the browser ended with {status}");
        }
    };
    // This closes its pipe first.
    browser.wait()?;
    Ok(ExitCode::from(code))
}

/// Chromium quits when its debugging pipe closes, so it cannot outlive us even if we are killed.
fn open_browser(url: &str, profile: &Path) -> Result<Child> {
    let program = BROWSERS.into_iter().find_map(process::find);
    let program = program.context("no Chromium is on PATH: run `apt-get install chromium`")?;
    let is_root = process::stdout(Command::new("id").arg("-u"))?.trim() == "0";
    Command::new("sh")
        .args(["-c", "exec \"$0\" \"$@\" 3<&0 4>/dev/null"])
        .arg(program)
        .args([
            "--headless",
            "--remote-debugging-pipe",
            "--autoplay-policy=no-user-gesture-required",
            "--mute-audio",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-dev-shm-usage",
            "--disable-quic",
            "--disable-sync",
            "--enable-unsafe-swiftshader",
        ])
        // It does not start as root with its sandbox.
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile.display()))
        .arg(url)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot start the browser")
}

fn answer(mut stream: &TcpStream, args: &Args, exit: &Sender<u8>) -> Result<()> {
    let mut reader = BufReader::new(stream);
    let head = (&mut reader).lines().map_while(Result::ok);
    let head: Vec<_> = head.take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1));
    let name = path.and_then(|path| path.rsplit('/').next()).unwrap_or("");
    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    let mut text = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut text)?;

    let mut body = Vec::new();
    match name {
        "log" => println!("{text}"),
        "exit" => exit.send(text.parse().unwrap_or(u8::MAX))?,
        PAGE => body = page(args)?.into_bytes(),
        _ => body = fs::read(args.folder.join(name))?,
    }
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    // A game with threads needs the two policies.
    let head = format!(
        "HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\
         Cross-Origin-Opener-Policy: same-origin\r\n\
         Cross-Origin-Embedder-Policy: require-corp\r\n\r\n",
        body.len()
    );
    Ok(stream.write_all(&[head.as_bytes(), &body].concat())?)
}

fn page(args: &Args) -> Result<String> {
    // The web has no headless display.
    let engine_args = args.engine_args.iter().map(|arg| match arg.as_str() {
        "--headless" => "--disable-render-loop",
        other => other,
    });
    let script = format!(
        "{}\nGODOT_CONFIG.args = {};\n{ENGINE_START}",
        include_str!("page.js"),
        serde_json::to_string(&Vec::from_iter(engine_args))?
    );
    Ok(fs::read_to_string(args.folder.join(PAGE))?.replacen(ENGINE_START, &script, 1))
}
