//! The `pliant` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    pliant_cli::run(std::env::args_os()).into()
}
