//! The clearances between parts as drawn, and those that contact layers would close.

use pliant_mesh::meshing::clearance::{Facing, widest};
use pliant_physics::Definition;

use super::layout::Part;
use crate::model::{BodyModel, Geometry, Model, Remarks};
use crate::wording::{count, length, list, point};
use crate::{Error, Scene};

/// How far a free part may be shifted to make room, in gaps.
const FREE: f64 = 3.0;
/// How far one that a joint or a pin holds may be, in the room that it lacks: enough to leave a
/// corner, but not to draw gears apart.
const HELD: f64 = 1.8;
/// Parts are neighbours within this share of the smaller one's diagonal.
const NEIGHBOURLY: f64 = 0.15;
/// The most clearances that are listed, and the most that are warned of.
const LISTED: usize = 12;
const WARNED: usize = 6;
/// What marks a warning of a closed clearance.
const CLOSED: &str = "contact layers take";

/// A body's neighbour: its index, the gap that their layers need, and where the body faces it.
type Wall = (usize, f64, Vec<Facing>);

/// Warns of parts that are enclosed so tightly that their layers do not fit.
pub(super) fn warn(
    scene: &Scene,
    bodies: &[BodyModel],
    definition: &Definition,
    remarks: &mut Remarks,
) {
    let parts = Vec::from_iter(bodies.iter().map(Part::new));
    let layers = Vec::from_iter((0..bodies.len()).map(|body| layer(definition, body)));
    let is_held = |body: &BodyModel| {
        let is_rigid = matches!(body.geometry, Geometry::Rigid(_));
        body.is_collider
            || scene
                .joints
                .iter()
                .any(|joint| joint.1.body == body.name || joint.1.to.as_ref() == Some(&body.name))
            || (is_rigid && scene.pins.iter().any(|pin| pin.1.body == body.name))
    };
    let held = Vec::from_iter(bodies.iter().map(is_held));
    let mut warnings = Vec::new();
    for own in (0..bodies.len()).filter(|&own| !bodies[own].is_collider) {
        let (mut fixed, before) = (Vec::new(), warnings.len());
        for other in (0..bodies.len()).filter(|&other| other < own || bodies[other].is_collider) {
            let gap = layers[own] + layers[other];
            if gap == 0.0 || !collide(definition, bodies, [own, other]) {
                continue;
            }
            let facings = parts[own].facings(&parts[other], (1.0 + FREE) * gap);
            if !facings.is_empty() {
                let wall = [(other, gap, facings)];
                warnings.extend(closed(bodies, own, &wall, held[own] && held[other]));
                fixed.extend(wall.into_iter().filter(|_| bodies[other].is_collider));
            }
        }
        if fixed.len() > 1 && warnings.len() == before {
            warnings.extend(closed(bodies, own, &fixed, held[own]));
        }
    }
    warnings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let rest = warnings.split_off(WARNED.min(warnings.len())).len();
    remarks
        .warnings
        .extend(warnings.into_iter().map(|own| own.1));
    if rest > 0 {
        let rest = count(rest, "wider clearance is", "wider clearances are");
        remarks.warn(format!("{rest} closed by `thickness` too"));
    }
}

/// How far a body's layer stands out from its drawn surface, at the least.
fn layer(definition: &Definition, body: usize) -> f64 {
    if !definition.bodies[body].layer.is_empty() {
        return 0.0;
    }
    let thickness = &definition.parameters.bodies[body].thickness;
    let least = (thickness.map.as_ref()).and_then(|map| map.iter().copied().reduce(f64::min));
    thickness.course.at(0.0) * least.unwrap_or(1.0)
}

fn collide(definition: &Definition, bodies: &[BodyModel], [a, b]: [usize; 2]) -> bool {
    let meets = |own: usize, other: usize| {
        let settings = &definition.parameters.bodies[own];
        match bodies[other].is_collider {
            true => settings.collide_with_colliders.course.at(0.0),
            false => settings.collide_with_bodies.course.at(0.0),
        }
    };
    meets(a, b) && meets(b, a) && !definition.ignored.contains(&[a.min(b), a.max(b)])
}

/// The clearance and a warning, if no small shift makes room for the layers between these walls.
fn closed(
    bodies: &[BodyModel],
    own: usize,
    walls: &[Wall],
    is_held: bool,
) -> Option<(f64, String)> {
    let gap = walls.iter().map(|wall| wall.1).fold(0.0, f64::max);
    let spare = Vec::from_iter(walls.iter().flat_map(|(_, gap, facings)| {
        let less = move |&facing: &Facing| Facing {
            distance: facing.distance - gap,
            ..facing
        };
        facings.iter().map(less)
    }));
    let lack = spare.iter().map(|own| -own.distance).fold(0.0, f64::max);
    let freedom = if is_held { HELD * lack } else { FREE * gap };
    if widest(&spare, freedom)?.distance > -1e-3 * gap {
        return None;
    }
    let facings = Vec::from_iter(walls.iter().flat_map(|wall| wall.2.iter().copied()));
    let (mut room, nothing) = (widest(&facings, freedom)?, 1e-4 * gap);
    if is_held {
        room = widest(&facings, 0.0)
            .filter(|own| own.distance > nothing)
            .unwrap_or(room);
    } else if room.distance > nothing
        && widest(&facings, FREE * room.distance)?.distance < 0.9 * room.distance
    {
        // Room that grows with the shift is that of a taper, in which the part only rests.
        return None;
    }
    let names = list(
        walls
            .iter()
            .map(|wall| format!("`{}`", bodies[wall.0].name)),
    );
    let (clearance, remedy) = if room.distance > nothing {
        // A fifth of the clearance is left free, and the figure is cut to two digits.
        let fits = 0.4 * room.distance;
        let digit = 10_f64.powf((fits.log10() + 1e-6).floor() - 1.0);
        let fits = length((fits / digit + 1e-3).floor() * digit);
        (
            format!("a clearance of {}", length(room.distance)),
            format!("set thickness = \"{fits}\" or `shrink = true` on each"),
        )
    } else {
        (
            "no clearance".into(),
            "draw some, or set `shrink = true` on each".to_owned(),
        )
    };
    let warning = format!(
        "`{}` has {clearance} to {names} near {}, but their {CLOSED} {}; {remedy}",
        bodies[own].name,
        point(room.near),
        length(gap)
    );
    Some((room.distance, warning))
}

impl Remarks {
    /// Gives a refusal to start the remedy of a closed clearance of its bodies, if there is one.
    pub fn explain(&self, error: Error) -> Error {
        let concerns = |warning: &&String| {
            let is_named = |name: &&String| warning.contains(&format!("`{name}`"));
            let named = error.bodies().iter().filter(is_named).count();
            warning.contains(CLOSED) && named >= error.bodies().len().clamp(1, 2)
        };
        match self.warnings.iter().find(concerns) {
            Some(warning) => error.with_remedy(warning),
            None => error,
        }
    }
}

impl Model {
    /// The tightest clearances between neighbours as drawn and placed, a line for each.
    pub fn clearances(&self) -> Vec<String> {
        let parts = Vec::from_iter(self.bodies.iter().map(Part::new));
        let size = |body: &BodyModel| {
            body.geometry
                .size()
                .map_or(f64::INFINITY, |own| own.length())
        };
        let sizes = Vec::from_iter(self.bodies.iter().map(size));
        let (mut found, mut touching) = (Vec::new(), Vec::new());
        for (b, second) in self.bodies.iter().enumerate() {
            for (a, first) in self.bodies[..b].iter().enumerate() {
                if first.is_collider && second.is_collider {
                    continue;
                }
                let size = sizes[a].min(sizes[b]);
                let names = || format!("{} to {}", first.name, second.name);
                match parts[a].distance(&parts[b], NEIGHBOURLY * size) {
                    Some(distance) if distance < 1e-9 * size => touching.push(names()),
                    Some(distance) => found.push((distance, names())),
                    None => {}
                }
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        let rest = found.split_off(LISTED.min(found.len()));
        let line =
            |(distance, names): &(f64, String)| format!("clearance {names}: {}", length(*distance));
        let mut lines = Vec::from_iter(found.iter().map(line));
        if let Some(next) = rest.first() {
            let pairs = count(rest.len(), "more pair", "more pairs");
            lines.push(format!("clearance of {pairs}: {} or more", length(next.0)));
        }
        if !touching.is_empty() {
            lines.push(format!(
                "touching or overlapping as drawn: {}",
                list(touching)
            ));
        }
        lines
    }
}
