//! From the names of bodies, which are any text, to those that files and USD prims may have.

use std::collections::BTreeSet;

/// In characters, of up to 4 bytes each. File systems allow 255 bytes.
const LONGEST: usize = 50;

/// For each name, the start of a file's name that is safe on any system and unlike the others.
pub fn file_stems<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let stem = |name: &str| {
        let mut stem = with_only(name, |own| own.is_alphanumeric() || own == '-');
        if stem.is_empty() || stem.starts_with('-') || is_device(&stem) {
            stem.insert(0, '_');
        }
        distinct(&stem, |stem| taken.insert(folded(stem)))
    };
    names.into_iter().map(stem).collect()
}

/// A name of ASCII letters, digits and underscores that is not yet `taken`.
pub(super) fn identifier(name: &str, taken: &mut BTreeSet<String>) -> String {
    let mut plain = with_only(name, |own| own.is_ascii_alphanumeric());
    if !plain.starts_with(|own: char| own.is_ascii_alphabetic() || own == '_') {
        plain.insert(0, '_');
    }
    distinct(&plain, |name| taken.insert(name.to_owned()))
}

fn with_only(name: &str, is_allowed: impl Fn(char) -> bool) -> String {
    let letters = name.chars().take(LONGEST);
    String::from_iter(letters.map(|own| if is_allowed(own) { own } else { '_' }))
}

/// The first of `name`, `name_2`, `name_3`... that can be claimed.
fn distinct(name: &str, mut claim: impl FnMut(&str) -> bool) -> String {
    let (mut candidate, mut number) = (name.to_owned(), 1);
    while !claim(&candidate) {
        number += 1;
        candidate = format!("{name}_{number}");
    }
    candidate
}

/// The same for names that a file system may take for one. Beyond ASCII, its ideas of case and of
/// equal letters are its own, so any run of other letters may be any other.
fn folded(stem: &str) -> String {
    let plain = stem.to_lowercase().to_uppercase();
    let mut letters = Vec::from_iter(plain.replace(|own: char| !own.is_ascii(), "?").chars());
    letters.dedup_by(|a, b| [*a, *b] == ['?'; 2]);
    String::from_iter(letters)
}

/// Windows keeps these names for devices, whatever the extension.
fn is_device(stem: &str) -> bool {
    let stem = stem.to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL"].contains(&stem.as_str())
        || port.is_some_and(|rest| rest.chars().count() == 1 && rest.starts_with(char::is_numeric))
}
