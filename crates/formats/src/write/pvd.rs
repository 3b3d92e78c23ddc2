//! ParaView's collection of files over time.

use std::io;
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

impl DataSet {
    /// What comes before the entries of a collection.
    pub const OPENING: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
                               <VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n";
    /// What follows them.
    pub const CLOSING: &str = "</Collection>\n</VTKFile>\n";

    /// Its line in a collection.
    pub fn entry(&self) -> io::Result<String> {
        let Self { time, part, .. } = self;
        if !time.is_finite() {
            return Err(invalid(format!("the time of {:?} is {time}", self.file)));
        }
        let (name, file) = (escaped(&self.name)?, escaped(&self.file)?);
        Ok(format!(
            "<DataSet timestep=\"{time:?}\" part=\"{part}\" name=\"{name}\" file=\"{file}\"/>\n"
        ))
    }
}

/// Writes or atomically replaces a `.pvd` file.
pub fn write_pvd(path: impl AsRef<Path>, data_sets: &[DataSet]) -> Result<(), WriteError> {
    write_atomically(path, |out| {
        out.write_all(DataSet::OPENING.as_bytes())?;
        for data_set in data_sets {
            out.write_all(data_set.entry()?.as_bytes())?;
        }
        out.write_all(DataSet::CLOSING.as_bytes())
    })
}
