//! `history.csv`: a row for time 0, and one for each step.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;

use super::extent::Extent;
use super::folder::{Folder, HISTORY, unresumable, unwritable};
use super::peaks::{BodyPeaks, Peaks};
use crate::wording::{exact, tidy};
use crate::world::stress;
use crate::{Body, BodyKind, Result, StepReport, World};

#[derive(Debug)]
pub(super) struct History {
    path: PathBuf,
    file: File,
    /// The whole rows so far.
    pub extent: Extent,
}

/// Columns with their values. A user's name never starts a heading, so no spreadsheet takes one
/// for a formula.
#[derive(Default)]
struct Row(Vec<(String, f64)>);

impl History {
    /// Opens or creates the file. If it is not new, [`rewind`](Self::rewind) comes next.
    pub fn open(folder: &Folder, extent: Extent) -> Result<Self> {
        let path = folder.file(HISTORY);
        let opened = (File::options().write(true).create(true).truncate(false)).open(&path);
        let file = opened.map_err(|cause| unwritable(&path, cause))?;
        Ok(Self { path, file, extent })
    }

    /// Drops all that follows its extent.
    pub fn rewind(&mut self) -> Result<()> {
        (self.file.set_len(self.extent.length))
            .and_then(|()| self.file.seek(SeekFrom::End(0)).map(drop))
            .map_err(|cause| unwritable(&self.path, cause))
    }

    /// Checks that the rows so far are as they were left, and that new ones would fit under them.
    pub fn check(folder: &Folder, extent: Extent, world: &World, peaks: &Peaks) -> Result<()> {
        let path = folder.file(HISTORY);
        let headings = Row::of(world, peaks, None)?.headings();
        let mut headings = Some(headings.map_err(|cause| unwritable(&path, cause))?);
        extent.check(&path, |line| match headings.take() {
            Some(own) if own != line.as_bytes() => Err(unresumable(format!(
                "{HISTORY} has the columns of another version of Pliant"
            ))),
            _ => Ok(()),
        })
    }

    pub fn append(
        &mut self,
        world: &World,
        peaks: &Peaks,
        report: Option<StepReport>,
    ) -> Result<()> {
        let row = Row::of(world, peaks, report)?;
        self.write(&row).map_err(|cause| {
            // Half a row would be read as a wrong number. The first failure is the one to report.
            let _ = self.file.set_len(self.extent.length);
            unwritable(&self.path, cause)
        })
    }

    fn write(&mut self, row: &Row) -> io::Result<()> {
        let text = match self.extent.length {
            0 => [row.headings()?, row.values()?].concat(),
            _ => row.values()?,
        };
        self.file.write_all(&text)?;
        self.extent = self.extent.and(&text);
        Ok(())
    }
}

fn line(cells: impl Iterator<Item = impl AsRef<[u8]>>) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells)?;
    writer.into_inner().map_err(|error| error.into_error())
}

impl Row {
    fn headings(&self) -> io::Result<Vec<u8>> {
        line(self.0.iter().map(|column| &column.0))
    }

    /// Infinity, which stands for "none", is an empty cell.
    fn values(&self) -> io::Result<Vec<u8>> {
        line(self.0.iter().map(|&(_, value)| match value.is_infinite() {
            true => String::new(),
            false => exact(value + 0.0),
        }))
    }

    fn of(world: &World, peaks: &Peaks, report: Option<StepReport>) -> Result<Self> {
        let mut row = Self::default();
        row.number("", "time", tidy(world.time()));
        for (body, peaks) in world.bodies().zip(&peaks.0) {
            row.body(body, peaks);
        }
        for name in world.pin_names() {
            let (owner, pin) = (format!("pin.{name}."), world.pin(name)?);
            row.vector(&owner, "force", pin.force);
            row.vector(&owner, "torque", pin.torque);
        }
        for name in world.joint_names() {
            let (owner, joint) = (format!("joint.{name}."), world.joint(name)?);
            row.number(&owner, "position", joint.position);
            row.number(&owner, "speed", joint.speed);
            row.number(&owner, "effort", joint.effort);
            row.vector(&owner, "force", joint.force);
            row.vector(&owner, "torque", joint.torque);
        }
        let work = report.unwrap_or_default();
        for (quantity, value) in [
            ("substeps", work.substeps as f64),
            ("linear_solves", work.linear_solves as f64),
            ("linear_iterations", work.linear_iterations as f64),
            ("residual", work.residual),
            ("contacts", work.contacts as f64),
            ("min_gap", work.min_gap),
        ] {
            row.number("solver.", quantity, report.map_or(f64::INFINITY, |_| value));
        }
        Ok(row)
    }

    fn body(&mut self, body: Body, peaks: &BodyPeaks) {
        let owner = format!("{}.{}.", body.model().section, body.name());
        self.vector(&owner, "contact_force", body.contact_force());
        if body.kind() == BodyKind::Collider {
            return self.vector(&owner, "position", body.frame().position);
        }
        self.vector(&owner, "center_of_mass", body.center_of_mass());
        self.vector(&owner, "linear_velocity", body.linear_velocity());
        let energy = body.energy();
        self.number(&owner, "kinetic_energy", energy.kinetic);
        self.number(&owner, "potential_energy", energy.potential);
        if body.kind() != BodyKind::Rigid {
            self.number(&owner, "elastic_energy", energy.elastic);
        }
        if let Some(solid) = body.as_solid() {
            let (von_mises, inverted) = peaks.now;
            self.number(&owner, "max_von_mises", von_mises);
            if let Some(strength) = solid.yield_strength() {
                let factor = stress::factor_of_safety(strength, von_mises);
                self.number(&owner, "min_factor_of_safety", factor);
            }
            self.number(&owner, "inverted_elements", inverted as f64);
        }
    }

    fn number(&mut self, owner: &str, quantity: &str, value: f64) {
        self.0.push((format!("{owner}{quantity}"), value));
    }

    fn vector(&mut self, owner: &str, quantity: &str, vector: [f64; 3]) {
        for (axis, value) in ["x", "y", "z"].into_iter().zip(vector) {
            self.0.push((format!("{owner}{quantity}.{axis}"), value));
        }
    }
}
