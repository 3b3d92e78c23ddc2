//! `summary.json`, and the same in words.

use std::fmt;

use serde_json::{Map, Value as Json, json};

use super::Run;
use super::folder::{Folder, SUMMARY, write_error};
use super::peaks::{BodyPeaks, Peak};
use crate::wording::{count, exact, length, number, point, pressure, tidy};
use crate::world::stress::factor_of_safety;
use crate::{Body, BodyKind, Result, World};

/// The version of the layout of the results. Keys may be added without raising it.
const FORMAT: u32 = 1;

/// How far a [`Run`] came.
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

/// What a [`Run`] found. Its `Display` is for people, and [`json`](Self::json) for programs.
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

    pub(super) fn of(run: &Run, outcome: Outcome) -> Self {
        let bodies = || run.world.bodies().zip(&run.peaks.0);
        let warnings = Vec::from_iter(bodies().flat_map(|(body, peaks)| doubts(body, peaks)));
        let seconds = run.started.elapsed().as_secs_f64();
        let mut lines = overview(run, outcome, seconds);
        lines.extend(bodies().map(|(body, peaks)| body_line(body, peaks)));
        lines.extend(attachment_lines(&run.world));
        Self {
            json: document(run, outcome, seconds, &warnings),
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

fn document(run: &Run, outcome: Outcome, seconds: f64, doubts: &[String]) -> Json {
    let (world, work) = (&run.world, &run.work);
    let bodies = (world.bodies().zip(&run.peaks.0))
        .map(|(body, peaks)| (body.name().to_owned(), body_json(body, peaks)));
    let pins = world.pin_names().filter_map(|name| {
        let pin = world.pin(name).ok()?;
        Some((
            name.to_owned(),
            json!({ "force": pin.force, "torque": pin.torque }),
        ))
    });
    let joints = world.joint_names().filter_map(|name| {
        let joint = world.joint(name).ok()?;
        Some((
            name.to_owned(),
            json!({ "position": joint.position, "speed": joint.speed, "effort": joint.effort }),
        ))
    });
    let error = run.failure.as_ref().map(|error| {
        json!({ "message": error.to_string(), "bodies": error.bodies(), "time": error.time() })
    });
    let warnings = [world.warnings(), doubts].concat();
    json!({
        "format": FORMAT,
        "pliant": crate::VERSION,
        "status": outcome.name(),
        "error": error,
        "warnings": warnings,
        "notes": world.notes(),
        "time": tidy(world.time()),
        "time_step": world.time_step(),
        "steps": run.steps,
        "frames": run.frames.count,
        "threads": world.threads(),
        "wall_time": seconds,
        "solver": {
            "substeps": work.substeps,
            "linear_solves": work.linear_solves,
            "linear_iterations": work.linear_iterations,
            "factorizations": work.factorizations,
            "residual": work.residual,
            "contacts": work.contacts,
            "min_gap": work.min_gap,
        },
        "bodies": Map::from_iter(bodies),
        "pins": Map::from_iter(pins),
        "joints": Map::from_iter(joints),
    })
}

fn body_json(body: Body, peaks: &BodyPeaks) -> Json {
    let (force, stress) = (peaks.contact_force, peaks.von_mises);
    let mut json = json!({
        "kind": body.kind().name(),
        "mass": body.mass(),
        "center_of_mass": body.center_of_mass(),
        "linear_velocity": body.linear_velocity(),
        "contact_force": body.contact_force(),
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
        json["min_factor_of_safety"] = least_factor(body, peaks).into();
        json["max_inverted_elements"] = (peaks.inverted_elements.value as u64).into();
    }
    json
}

fn overview(run: &Run, outcome: Outcome, seconds: f64) -> Vec<String> {
    let work = &run.work;
    let gap = match work.min_gap.is_finite() {
        true => format!("least gap {}", length(work.min_gap)),
        false => "no contact".to_owned(),
    };
    vec![
        format!(
            "Run {} at {} s: {} and {} in {seconds:.1} s on {}",
            outcome.name(),
            exact(tidy(run.world.time())),
            count(run.steps as usize, "step", "steps"),
            count(run.frames.count, "frame", "frames"),
            count(run.world.threads(), "thread", "threads"),
        ),
        format!(
            "  {}, {}, {gap}",
            count(work.substeps, "substep", "substeps"),
            count(work.linear_solves, "linear solve", "linear solves"),
        ),
    ]
}

fn body_line(body: Body, peaks: &BodyPeaks) -> String {
    let (force, stress) = (peaks.contact_force, peaks.von_mises);
    let mut facts = Vec::new();
    if body.kind() == BodyKind::Solid {
        let (value, time) = (pressure(stress.value), exact(stress.time));
        let place = point(peaks.site.place);
        facts.push(format!(
            "peak von Mises stress {value} at {time} s near {place}"
        ));
    }
    let factor = least_factor(body, peaks);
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

fn attachment_lines(world: &World) -> impl Iterator<Item = String> {
    let pins = world.pin_names().filter_map(|name| {
        let force = point(world.pin(name).ok()?.force.into());
        Some(format!("  pin {name}: final force {force} N"))
    });
    let joints = world
        .joint_names()
        .zip(&world.model().joint_types)
        .filter_map(|(name, kind)| {
            let joint = world.joint(name).ok()?;
            let (position, unit) = match kind {
                crate::JointType::Fixed => return None,
                crate::JointType::Slider => (length(joint.position), "N"),
                _ => (format!("{} rad", number(joint.position)), "N m"),
            };
            let effort =
                (joint.effort != 0.0).then(|| format!(", effort {} {unit}", number(joint.effort)));
            Some(format!(
                "  joint {name}: final position {position}{}",
                effort.unwrap_or_default()
            ))
        });
    pins.chain(joints)
}
