//! From a file's bytes to lines, numbers and XML, each with its place.

pub mod file;
mod number;
mod scanner;
mod text;
mod xml;

pub use number::{Endian, Number, coordinate, whole};
pub use scanner::Scanner;
pub use text::{Line, Lines, Text};
pub use xml::Xml;
