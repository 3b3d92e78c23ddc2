//! ParaView's collection of files over time.

use std::path::Path;

use super::file::{WriteError, invalid, write_atomically};
use super::xml::escaped;

/// One file of a collection.
#[derive(Clone, Debug, PartialEq)]
pub struct DataSet {
    /// The time that it shows, s.
    pub time: f64,
    /// Tells apart the files of one time; 0 if each time has one.
    pub part: usize,
    /// What ParaView calls that part.
    pub name: String,
    /// Its path from the collection's folder, with `/` between the names.
    pub file: String,
}

/// Writes or atomically replaces a `.pvd` file. Called after each frame, it keeps a running or
/// interrupted simulation viewable.
pub fn write_pvd(path: impl AsRef<Path>, data_sets: &[DataSet]) -> Result<(), WriteError> {
    write_atomically(path, |out| {
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(out, r#"<VTKFile type="Collection" version="1.0">"#)?;
        writeln!(out, "<Collection>")?;
        for DataSet {
            time,
            part,
            name,
            file,
        } in data_sets
        {
            if !time.is_finite() {
                return Err(invalid(format!("the time of {file:?} is {time}")));
            }
            let (name, file) = (escaped(name)?, escaped(file)?);
            writeln!(
                out,
                r#"<DataSet timestep="{time:?}" part="{part}" name="{name}" file="{file}"/>"#
            )?;
        }
        writeln!(out, "</Collection>\n</VTKFile>")
    })
}
