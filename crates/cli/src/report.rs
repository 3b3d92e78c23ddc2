//! Printing. A closed pipe, as in `pliant run scene.toml | head -1`, must not end a run.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::panic::PanicHookInfo;

use pliant::{Error, ErrorKind};

use crate::{BAD_INPUT, FAILED};

pub fn say(text: impl Display) {
    let _ = writeln!(stdout(), "{}", printable(text));
}

pub fn complain(level: &str, text: impl Display) {
    let _ = writeln!(stderr(), "{level}: {}", printable(text));
}

/// Names come from files of any origin. Spelt out, their control characters cannot command the
/// terminal, or reorder the line.
fn printable(text: impl Display) -> String {
    let mut shown = String::new();
    for letter in text.to_string().chars() {
        let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match reorders || (letter.is_control() && !matches!(letter, '\n' | '\t')) {
            true => shown.extend(letter.escape_unicode()),
            false => shown.push(letter),
        }
    }
    shown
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
