//! `history.csv`, by columns.

use std::fs;
use std::path::Path;

use super::damaged;
use crate::{Error, Result};

/// The numbers that a run keeps for every step, from [`Recording::history`](super::Recording::history).
#[derive(Clone, Debug)]
pub struct RecordedHistory {
    names: Vec<String>,
    columns: Vec<Vec<f64>>,
}

impl RecordedHistory {
    /// The names of the columns, such as `time` and `rigid.slab.contact_force.z`.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// A value for each row. An empty cell, as of `solver.min_gap` when nothing is near, is infinite.
    pub fn column(&self, name: &str) -> Result<&[f64]> {
        match self.names.iter().position(|own| own == name) {
            Some(column) => Ok(&self.columns[column]),
            None => {
                let known = Vec::from_iter(self.names.iter().map(String::as_str));
                Err(Error::unknown("column", name, &known))
            }
        }
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        if !path.is_file() {
            return Err(damaged(path, "there is no such file"));
        }
        let bytes = fs::read(path).map_err(|cause| damaged(path, cause))?;
        // A row that is still being written may end in half a number.
        let Some(end) = bytes.iter().rposition(|&byte| byte == b'\n') else {
            return Err(damaged(path, "it has no headings"));
        };
        let mut reader = csv::Reader::from_reader(&bytes[..=end]);
        let headings = reader.headers().map_err(|cause| damaged(path, cause))?;
        let names = Vec::from_iter(headings.iter().map(str::to_owned));
        let mut columns = vec![Vec::new(); names.len()];
        for (row, line) in reader.records().zip(2..) {
            let row = row.map_err(|cause| damaged(path, cause))?;
            for ((cell, column), name) in row.iter().zip(&mut columns).zip(&names) {
                let fault = |_| damaged(path, format!("{name:?} on line {line} is not a number"));
                column.push(match cell {
                    "" => f64::INFINITY,
                    _ => cell.parse().map_err(fault)?,
                });
            }
        }
        Ok(Self { names, columns })
    }
}
