//! `pliant live`.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use pliant::LiveServer;

use crate::interrupt::Interrupt;
use crate::{DONE, report};

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// A scene file (.toml) [default: an empty editor, which saves to the working folder]
    scene: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1024))]
    threads: Option<usize>,
    /// Only print the page's address, and open no browser
    #[arg(long)]
    no_open: bool,
}

pub fn live(arguments: &Arguments) -> u8 {
    let (scene, port) = (arguments.scene.as_deref(), arguments.port.unwrap_or(0));
    let server = match LiveServer::start(scene, port, arguments.threads) {
        Ok(server) => server,
        Err(error) => return report::error(&error),
    };
    report::warn(server.warnings());
    let interrupt = Interrupt::listen();
    report::say(format!("Open {}\nCtrl-C ends it.", server.address()));
    if !arguments.no_open {
        open(&server.ticket());
    }
    while !interrupt.is_asked() {
        std::thread::sleep(Duration::from_millis(50));
    }
    DONE
}

/// In the program that `BROWSER` names, or else the system's.
fn open(address: &str) {
    let usual = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let chosen = std::env::var_os("BROWSER").filter(|own| !own.is_empty());
    let mut command = Command::new(chosen.unwrap_or(usual.into()));
    command.arg(address);
    (command.stdin(Stdio::null()).stdout(Stdio::null())).stderr(Stdio::null());
    // Ctrl-C must not close the browser too.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    // Windows' explorer reports a failure even when it succeeds.
    let _ = std::thread::Builder::new().spawn(move || {
        if !command
            .status()
            .is_ok_and(|own| own.success() || cfg!(windows))
        {
            report::complain(
                "note",
                "no browser could be opened; open the address yourself",
            );
        }
    });
}
