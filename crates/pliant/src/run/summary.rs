//! `summary.json`, and the same in words.

use std::fmt;

use pliant_physics::Integrator;
use serde_json::{Map, Value as Json, json};

use super::folder::{Folder, SUMMARY, write_error};
use super::peaks::{BodyPeaks, Peak};
use super::readings::{BodyReading, Readings};
use super::recorder::Recorder;
use crate::wording::{count, exact, length, number, point, pressure, tidy};
use crate::world::stress::factor_of_safety;
use crate::{Body, BodyKind, Result, World};

/// The version of the layout of the results. Keys may be added without raising it.
const FORMAT: u32 = 1;

/// How far a run came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// It is under way, or its process was killed.
    Running,
    /// It reached its duration.
    Finished,
    /// It was finished early.
    Stopped,
    /// A step or a write failed.
    Failed,
}

/// What a run found. Its `Display` is for people, and [`json`](Self::json) for programs.
#[derive(Clone, Debug)]
pub struct Summary {
    outcome: Outcome,
    warnings: Vec<String>,
    lines: Vec<String>,
    json: Json,
}

impl Summary {
    /// How far the run came.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// What casts doubt on the results. Those of [`World::warnings`] are not repeated here.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The text of `summary.json`.
    pub fn json(&self) -> String {
        format!("{:#}\n", self.json)
    }

    pub(super) fn of(recorder: &Recorder, world: &World, outcome: Outcome) -> Self {
        let bodies = || world.bodies().zip(&recorder.tally.peaks.0);
        let mut warnings = Vec::from_iter(bodies().flat_map(|(body, peaks)| doubts(body, peaks)));
        let is_short = falls_short(world, outcome);
        if is_short && outcome != Outcome::Running {
            warnings.push(
                "the static run did not reach its full loads: its stresses and forces are not \
                 those of the scene, and no factor of safety is given"
                    .to_owned(),
            );
        }
        let mut lines = overview(recorder, world, outcome);
        // Before the first step nothing has been found, and the stress is that of no load at all.
        if recorder.tally.steps > 0 {
            lines.extend(bodies().map(|(body, peaks)| body_line(body, peaks, is_short)));
            lines.extend(attachment_lines(world, &recorder.latest));
        }
        Self {
            json: document(recorder, world, outcome, &warnings),
            outcome,
            warnings,
            lines,
        }
    }

    pub(super) fn write(&self, folder: &Folder) -> Result<()> {
        let text = self.json();
        pliant_formats::write_atomically(folder.file(SUMMARY), |out| out.write_all(text.as_bytes()))
            .map_err(write_error)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.lines.join("\n"))
    }
}

impl Outcome {
    fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Finished => "finished",
            Self::Stopped => "stopped",
            Self::Failed => "failed",
        }
    }
}

/// Whether a static run ended before its loads were all applied.
fn falls_short(world: &World, outcome: Outcome) -> bool {
    world.parameters().integrator == Integrator::Static && outcome != Outcome::Finished
}

fn least_factor(body: Body, peaks: &BodyPeaks) -> Option<f64> {
    let strength = body.as_solid()?.yield_strength()?;
    Some(factor_of_safety(strength, peaks.von_mises.value))
}

fn doubts(body: Body, peaks: &BodyPeaks) -> impl Iterator<Item = String> {
    let Peak { value, time } = peaks.inverted_elements;
    let inverted = (value > 0.0).then(|| {
        format!(
            "`{}` had {} inside out at {} s, where its stress means little; refine the mesh or \
             lighten the load",
            body.name(),
            count(value as usize, "element", "elements"),
            exact(time)
        )
    });
    // Cauchy stress is force over the present area, so it grows without bound as an element flattens.
    let crushed = (peaks.site.crush > 0.8).then(|| {
        format!(
            "the peak stress of `{}` is in element {}, which was crushed to under a fifth of its \
             volume, and means little; refine the mesh there or lighten the load",
            body.name(),
            peaks.site.element
        )
    });
    let yielded = least_factor(body, peaks).filter(|&factor| factor < 1.0);
    let yielded = yielded.map(|_| {
        let name = body.name();
        format!(
            "`{name}` passed its yield strength; it stayed elastic, where a real part would not"
        )
    });
    inverted.into_iter().chain(crushed).chain(yielded)
}

fn document(recorder: &Recorder, world: &World, outcome: Outcome, doubts: &[String]) -> Json {
    let (tally, latest, work) = (&recorder.tally, &recorder.latest, &recorder.tally.work);
    let is_short =
        falls_short(world, outcome) || (tally.steps == 0 && outcome != Outcome::Finished);
    let bodies =
        (world.bodies().zip(&tally.peaks.0).zip(&latest.bodies)).map(|((body, peaks), last)| {
            (
                body.name().to_owned(),
                body_json(body, peaks, last, is_short),
            )
        });
    let pins = (world.pin_names().zip(&latest.pins)).map(|(name, pin)| {
        (
            name.to_owned(),
            json!({ "force": pin.force, "torque": pin.torque }),
        )
    });
    let joints = (world.joint_names().zip(&latest.joints)).map(|(name, joint)| {
        let json = json!({
            "position": joint.position,
            "speed": joint.speed,
            "effort": joint.effort,
            "force": joint.force,
            "torque": joint.torque,
        });
        (name.to_owned(), json)
    });
    let error = recorder.failure.as_ref().map(|error| {
        json!({ "message": error.to_string(), "bodies": error.bodies(), "time": error.time() })
    });
    let warnings = [world.warnings(), doubts].concat();
    json!({
        "format": FORMAT,
        "pliant": crate::VERSION,
        "scene": world.scene().file_name(),
        "status": outcome.name(),
        "error": error,
        "warnings": warnings,
        "notes": world.notes(),
        "time": tidy(latest.time),
        "time_step": world.time_step(),
        "frame_rate": recorder.frame_rate,
        "steps": tally.steps,
        "frames": recorder.frames.count(),
        "threads": world.threads(),
        "wall_time": recorder.seconds(),
        "solver": tally.has_work.then(|| json!({
            "substeps": work.substeps,
            "linear_solves": work.linear_solves,
            "linear_iterations": work.linear_iterations,
            "factorizations": work.factorizations,
            "residual": work.residual,
            "contacts": work.contacts,
            "min_gap": work.min_gap,
        })),
        "bodies": Map::from_iter(bodies),
        "pins": Map::from_iter(pins),
        "joints": Map::from_iter(joints),
    })
}

fn body_json(body: Body, peaks: &BodyPeaks, last: &BodyReading, is_short: bool) -> Json {
    let (force, stress) = (peaks.contact_force, peaks.von_mises);
    let mut json = json!({
        "kind": body.kind().name(),
        "mesh_unit": body.model().mesh_unit,
        "mass": last.mass,
        "center_of_mass": last.center_of_mass,
        "linear_velocity": last.linear_velocity,
        "contact_force": last.contact_force,
        "max_contact_force": { "value": force.value, "time": force.time },
    });
    if body.kind() == BodyKind::Solid {
        json["max_von_mises"] = json!({
            "value": stress.value,
            "time": stress.time,
            "element": peaks.site.element,
            "vertex": peaks.site.vertex,
            "position": peaks.site.place.to_array(),
        });
        json["min_factor_of_safety"] = least_factor(body, peaks).filter(|_| !is_short).into();
        json["max_inverted_elements"] = (peaks.inverted_elements.value as u64).into();
    }
    json
}

fn overview(recorder: &Recorder, world: &World, outcome: Outcome) -> Vec<String> {
    let (tally, work) = (&recorder.tally, &recorder.tally.work);
    let mut lines = vec![format!(
        "Run {} at {} s: {} and {} in {:.1} s on {}",
        outcome.name(),
        exact(tidy(recorder.latest.time)),
        count(tally.steps as usize, "step", "steps"),
        count(recorder.frames.count(), "frame", "frames"),
        recorder.seconds(),
        count(world.threads(), "thread", "threads"),
    )];
    let gap = match work.min_gap.is_finite() {
        true => format!("least gap {}", length(work.min_gap)),
        false => "no contact".to_owned(),
    };
    if tally.has_work && tally.steps > 0 {
        lines.push(format!(
            "  {}, {}, {gap}",
            count(work.substeps, "substep", "substeps"),
            count(work.linear_solves, "linear solve", "linear solves"),
        ));
    }
    lines
}

fn body_line(body: Body, peaks: &BodyPeaks, is_short: bool) -> String {
    let (force, stress) = (peaks.contact_force, peaks.von_mises);
    let mut facts = Vec::new();
    if body.kind() == BodyKind::Solid {
        let (value, time) = (pressure(stress.value), exact(stress.time));
        let place = point(peaks.site.place);
        facts.push(format!(
            "peak von Mises stress {value} at {time} s near {place}"
        ));
    }
    let factor = least_factor(body, peaks).filter(|_| !is_short);
    facts.extend(factor.map(|factor| format!("least factor of safety {}", number(factor))));
    if force.value > 0.0 {
        let (value, time) = (number(force.value), exact(force.time));
        facts.push(format!("peak net contact force {value} N at {time} s"));
    }
    if facts.is_empty() {
        facts.push("no contact force".to_owned());
    }
    format!(
        "  {} {}: {}",
        body.model().section,
        body.name(),
        facts.join(", ")
    )
}

fn attachment_lines(world: &World, latest: &Readings) -> impl Iterator<Item = String> {
    let pins = (world.pin_names().zip(&latest.pins))
        .map(|(name, pin)| format!("  pin {name}: final force {} N", point(pin.force.into())));
    let joints = (world.joint_names().zip(&latest.joints))
        .zip(&world.model().joint_types)
        .map(|((name, joint), kind)| {
            let force = format!("force {} N", point(joint.force.into()));
            let (position, unit) = match kind {
                crate::JointType::Fixed => return format!("  joint {name}: final {force}"),
                crate::JointType::Slider => (length(joint.position), "N"),
                _ => (format!("{} rad", number(joint.position)), "N m"),
            };
            let effort =
                (joint.effort != 0.0).then(|| format!(", effort {} {unit}", number(joint.effort)));
            format!(
                "  joint {name}: final position {position}{}, {force}",
                effort.unwrap_or_default()
            )
        });
    pins.chain(joints)
}
