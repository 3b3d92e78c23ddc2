//! The `pliant` program as a function, so that Python's console script is the same program.
//!
//! Internal to Pliant: only the `pliant` crate and the command line itself are stable.

mod arguments;
mod check;
mod examples;
mod export;
mod interrupt;
mod live;
mod mesh;
mod report;
mod simulate;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};

use clap::Parser;

use arguments::{Arguments, Command};

const DONE: u8 = 0;
const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// Runs the program and returns its exit status. The first argument is the program's name.
pub fn run<T: Into<OsString> + Clone>(arguments: impl IntoIterator<Item = T>) -> u8 {
    let command = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments.command,
        Err(message) => {
            // With nowhere to print, the status is all that can be said.
            let _ = message.print();
            return if message.use_stderr() {
                BAD_INPUT
            } else {
                DONE
            };
        }
    };
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(report::fault));
    let status = panic::catch_unwind(AssertUnwindSafe(|| match &command {
        Command::Run(arguments) => simulate::simulate(arguments),
        Command::Check(arguments) => check::check(arguments),
        Command::Mesh(arguments) => mesh::mesh(arguments),
        Command::Examples(arguments) => examples::examples(arguments),
        Command::Live(arguments) => live::live(arguments),
        Command::Export(arguments) => export::export(arguments),
    }));
    panic::set_hook(usual_hook);
    status.unwrap_or(FAILED)
}
