//! Text in XML attributes.

use std::io;

use super::file::invalid;

/// `text` as it must stand between double quotes for a parser to give it back unchanged.
pub(super) fn escaped(text: &str) -> io::Result<String> {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            // A parser turns these into spaces unless they are references.
            '\t' | '\n' | '\r' => escaped += &format!("&#{};", u32::from(character)),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => {
                let message = format!("XML cannot hold the {character:?} in {text:?}; rename it");
                return Err(invalid(message));
            }
            _ => escaped.push(character),
        }
    }
    Ok(escaped)
}
