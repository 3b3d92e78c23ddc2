//! Printing. A closed pipe, as in `pliant run scene.toml | head -1`, must not end a run.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::panic::PanicHookInfo;

use pliant::{Error, ErrorKind};

use crate::{BAD_INPUT, FAILED};

pub fn say(text: impl Display) {
    let _ = writeln!(stdout(), "{text}");
}

pub fn complain(level: &str, text: impl Display) {
    let _ = writeln!(stderr(), "{level}: {text}");
}

pub fn warn(warnings: &[String]) {
    for warning in warnings {
        complain("warning", warning);
    }
}

/// Prints an error, and gives its exit status.
pub fn error(error: &Error) -> u8 {
    // `fault` has already told of an internal error.
    if error.kind() != ErrorKind::Internal {
        complain("error", error);
    }
    match error.kind() {
        ErrorKind::Scene | ErrorKind::Mesh => BAD_INPUT,
        _ => FAILED,
    }
}

pub fn fault(panic: &PanicHookInfo) {
    let cause = panic.payload_as_str().unwrap_or("no cause given");
    let place = (panic.location()).map_or(String::new(), |place| format!(" ({place})"));
    let help = "help: please report it, with the scene";
    complain(
        "error",
        format!("a fault in Pliant itself: {cause}{place}\n  {help}"),
    );
}
