//! `history.csv`: a row for time 0, and one for each step.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use super::folder::{Folder, HISTORY, unwritable};
use super::peaks::{BodyPeaks, Peaks};
use crate::wording::{exact, tidy};
use crate::world::stress;
use crate::{Body, BodyKind, Result, StepReport, World};

#[derive(Debug)]
pub(super) struct History {
    path: PathBuf,
    file: File,
    /// The bytes of the whole rows so far.
    length: u64,
}

/// Columns with their values. A user's name never starts a heading, so no spreadsheet takes one
/// for a formula.
#[derive(Default)]
struct Row(Vec<(String, f64)>);

impl History {
    pub fn create(folder: &Folder) -> Result<Self> {
        let path = folder.file(HISTORY);
        let file = File::create_new(&path).map_err(|cause| unwritable(&path, cause))?;
        Ok(Self {
            path,
            file,
            length: 0,
        })
    }

    pub fn append(&mut self, world: &World, peaks: &Peaks, report: StepReport) -> Result<()> {
        let row = Row::of(world, peaks, report)?;
        self.write(&row).map_err(|cause| {
            // Half a row would be read as a wrong number. The first failure is the one to report.
            let _ = self.file.set_len(self.length);
            unwritable(&self.path, cause)
        })
    }

    fn write(&mut self, Row(columns): &Row) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        if self.length == 0 {
            writer.write_record(columns.iter().map(|column| &column.0))?;
        }
        writer.write_record(columns.iter().map(|&(_, value)| match value.is_infinite() {
            true => String::new(),
            false => exact(value + 0.0),
        }))?;
        writer.flush()?;
        self.file.write_all(writer.get_ref())?;
        self.length += writer.get_ref().len() as u64;
        Ok(())
    }
}

impl Row {
    fn of(world: &World, peaks: &Peaks, report: StepReport) -> Result<Self> {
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
        }
        row.number("solver.", "substeps", report.substeps as f64);
        row.number("solver.", "linear_solves", report.linear_solves as f64);
        row.number(
            "solver.",
            "linear_iterations",
            report.linear_iterations as f64,
        );
        row.number("solver.", "residual", report.residual);
        row.number("solver.", "contacts", report.contacts as f64);
        row.number("solver.", "min_gap", report.min_gap);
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
        if let Some(solid) = body.as_solid() {
            let (von_mises, inverted) = peaks.now;
            self.number(&owner, "elastic_energy", energy.elastic);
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
