//! Warns of clearances that contact layers or distance fields would close, and of interference.

use pliant_mesh::meshing::clearance::Facing;
use pliant_physics::Definition;

use super::fit::{FREE, closed, pressed};
use super::layout::Part;
use super::way::{Way, ways};
use super::{rounded_down, unpaired};
use crate::model::{BodyModel, Geometry, Remarks};
use crate::wording::{count, length, list, point};
use crate::{Error, Scene};

/// The most clearances that are warned of.
const WARNED: usize = 6;
/// How far a distance field may stand out from an inner corner, in cells.
const FIELD_ERROR: f64 = 0.5;
/// What marks the warnings that explain a refusal to start.
const CLOSED: &str = "contact layers take";
const PRESSED: &str = "neither can give way";

/// A body's neighbour, and where the body faces it.
type Wall = (usize, Vec<Facing>);
/// A clearance, and what to say of it.
type Warning = (f64, String);

struct Assembly<'a> {
    bodies: &'a [BodyModel],
    definition: &'a Definition,
    parts: Vec<Part<'a>>,
    unpaired: Vec<[usize; 2]>,
    /// The least thickness of each body.
    thicknesses: Vec<f64>,
    held: Vec<bool>,
}

/// Warns of parts that are enclosed too tightly, where they start or on their way.
pub(super) fn warn(
    scene: &Scene,
    bodies: &[BodyModel],
    definition: &Definition,
    remarks: &mut Remarks,
) {
    let is_held = |body: &BodyModel| {
        let is_rigid = matches!(body.geometry, Geometry::Rigid(_));
        body.is_collider
            || scene
                .joints
                .iter()
                .any(|joint| joint.1.body == body.name || joint.1.to.as_ref() == Some(&body.name))
            || (is_rigid && scene.pins.iter().any(|pin| pin.1.body == body.name))
    };
    let thicknesses = definition.parameters.bodies.iter().map(|own| {
        let least =
            (own.thickness.map.as_ref()).and_then(|map| map.iter().copied().reduce(f64::min));
        own.thickness.course.at(0.0) * least.unwrap_or(1.0)
    });
    let assembly = Assembly {
        bodies,
        definition,
        parts: bodies.iter().map(Part::new).collect(),
        unpaired: unpaired(definition),
        thicknesses: thicknesses.collect(),
        held: bodies.iter().map(is_held).collect(),
    };
    let (mut warnings, mut told) = (Vec::new(), Vec::new());
    let moving = || (0..bodies.len()).filter(|&own| !bodies[own].is_collider);
    for own in moving() {
        assembly.at_start(own, &mut warnings, &mut told);
    }
    for own in moving() {
        for way in ways(definition, own) {
            for other in (0..bodies.len()).filter(|&other| other != own) {
                if let Some(warning) = assembly.on_way([own, other], &way)
                    && !(told.contains(&[own, other]) || told.contains(&[other, own]))
                {
                    warnings.push(warning);
                    told.push([own, other]);
                }
            }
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

impl Assembly<'_> {
    fn at_start(&self, own: usize, warnings: &mut Vec<Warning>, told: &mut Vec<[usize; 2]>) {
        let (mut fixed, before) = (Vec::new(), warnings.len());
        for other in
            (0..self.bodies.len()).filter(|&other| other < own || self.bodies[other].is_collider)
        {
            if !self.collide([own, other]) {
                continue;
            }
            let reach = self.reach([own, other]);
            let facings = self.parts[own].facings(&self.parts[other], reach);
            let overlaps = match self.are_hard([own, other]) {
                true => self.parts[own].overlaps(&self.parts[other], reach),
                false => Vec::new(),
            };
            if facings.is_empty() && overlaps.is_empty() {
                continue;
            }
            let interference = pressed(&overlaps, &facings, reach * FREE / (1.0 + FREE));
            let (wall, is_held) = ([(other, facings)], self.held[own] && self.held[other]);
            let warning = match interference {
                Some(place) => Some(self.of_interference([own, other], place)),
                None => self.examine(own, &wall, is_held, None),
            };
            told.extend(warning.is_some().then_some([own, other]));
            warnings.extend(warning);
            fixed.extend(wall.into_iter().filter(|_| self.bodies[other].is_collider));
        }
        if fixed.len() > 1 && warnings.len() == before {
            warnings.extend(self.examine(own, &fixed, self.held[own], None));
        }
    }

    /// Examines the first place on a way at which a body slides closely along another.
    fn on_way(&self, pair @ [own, other]: [usize; 2], way: &Way) -> Option<Warning> {
        let (need, reach) = (self.need(pair), self.reach(pair));
        if need == 0.0 || (way.is_fall && !self.held[other]) || !self.collide(pair) {
            return None;
        }
        let walls = &self.parts[other];
        let travel = self.parts[own].travel_to(walls, way.direction, way.length, need)?;
        let there = Part::shifted(&self.bodies[own], travel * way.direction);
        // What does not fit as drawn is not meant to, and what lies ahead is no wall.
        let is_beside = |own: &Facing| own.normal.dot(way.direction).abs() < 0.5;
        if there.overlaps(walls, reach).iter().any(is_beside) {
            return None;
        }
        let facings = there.facings(walls, reach).into_iter().filter(is_beside);
        let is_held = self.held[own] && self.held[other];
        self.examine(own, &[(other, facings.collect())], is_held, Some(travel))
    }

    /// A warning, if no small shift makes room between these walls for the layers and the fields.
    fn examine(
        &self,
        own: usize,
        walls: &[Wall],
        is_held: bool,
        travel: Option<f64>,
    ) -> Option<Warning> {
        let room = |need: fn(&Self, [usize; 2]) -> f64| {
            let walls = walls
                .iter()
                .map(|wall| (&wall.1[..], need(self, [own, wall.0])));
            closed(&Vec::from_iter(walls), is_held)
        };
        let pairs = || walls.iter().map(|wall| [own, wall.0]);
        let gap = pairs().map(|pair| self.gap(pair)).fold(0.0, f64::max);
        let (room, fault) = match room(Self::gap) {
            Some(room) => {
                let take = travel.map_or(CLOSED, |_| "contact layers would take");
                let remedy = self.remedy(own, walls, room.distance);
                (room, format!("their {take} {}; {remedy}", length(gap)))
            }
            None => {
                let fields = pairs().filter_map(|pair| self.field(pair));
                let (body, cell) = fields.max_by(|a, b| a.1.total_cmp(&b.1))?;
                let room = room(Self::need)?;
                let finer = 0.5 * (room.distance - gap) / FIELD_ERROR;
                let remedy = match finer > 0.0 {
                    true => format!(
                        "set it to \"{}\", or leave it out",
                        length(rounded_down(finer))
                    ),
                    false => "leave it out".to_owned(),
                };
                let (name, cell) = (&self.bodies[body].name, length(cell));
                let fault = format!(
                    "the `distance_field` of `{name}`, at {cell}, is too coarse for that and may \
                     lock them; {remedy}"
                );
                (room, fault)
            }
        };
        let clearance = match room.distance > 0.0 {
            true => format!("a clearance of {}", length(room.distance)),
            false => "no clearance".to_owned(),
        };
        let warning = format!(
            "{} has {clearance} to {} near {}{}, but {fault}",
            self.names([own]),
            self.names(walls.iter().map(|wall| wall.0)),
            point(room.near),
            travel.map_or(String::new(), |own| format!(
                ", once it has moved {}",
                length(own)
            )),
        );
        Some((room.distance, warning))
    }

    /// What would make room for the layers. `shrink` is advised only where it takes all of them away.
    fn remedy(&self, own: usize, walls: &[Wall], clearance: f64) -> String {
        let all = || walls.iter().map(|wall| wall.0).chain([own]);
        let proud = Vec::from_iter(all().filter(|&body| self.layer(body) > 0.0));
        let can_shrink = |&body: &usize| {
            let model = &self.bodies[body];
            let is_open = matches!(&model.geometry, Geometry::Rigid(own) if own.filled.is_err());
            let is_animated = self.definition.parameters.bodies[body]
                .thickness
                .course
                .is_animated();
            !(model.is_shrunk || is_open || is_animated || model.frames.is_some())
        };
        let whom = match proud.len() == all().count() {
            true => "each".to_owned(),
            false => self.names(proud.iter().copied()),
        };
        // A fifth of the clearance is left free.
        let fits = || length(rounded_down(0.4 * clearance));
        match (clearance > 0.0, proud.iter().all(can_shrink)) {
            (true, true) => format!(
                "set thickness = \"{}\" or `shrink = true` on {whom}",
                fits()
            ),
            (true, false) => format!("set thickness = \"{}\" on {whom}", fits()),
            (false, true) => format!("draw some, or set `shrink = true` on {whom}"),
            (false, false) => "draw some".to_owned(),
        }
    }

    fn of_interference(&self, [own, other]: [usize; 2], place: Facing) -> Warning {
        let warning = format!(
            "{} overlaps {} by {} as drawn, near {}, and {PRESSED}; draw a clearance, or for a press \
             fit make one a solid, or hold them by a fixed joint",
            self.names([own]),
            self.names([other]),
            length(-place.distance),
            point(place.near)
        );
        (place.distance, warning)
    }

    fn names(&self, bodies: impl IntoIterator<Item = usize>) -> String {
        list(
            bodies
                .into_iter()
                .map(|body| format!("`{}`", self.bodies[body].name)),
        )
    }

    /// How far a body's layer stands out from its drawn surface, at the least.
    fn layer(&self, body: usize) -> f64 {
        match self.definition.bodies[body].layer.is_empty() {
            true => self.thicknesses[body],
            false => 0.0,
        }
    }

    fn gap(&self, [a, b]: [usize; 2]) -> f64 {
        self.layer(a) + self.layer(b)
    }

    /// The room for the layers and for the error of a field.
    fn need(&self, pair: [usize; 2]) -> f64 {
        self.gap(pair) + self.field(pair).map_or(0.0, |own| FIELD_ERROR * own.1)
    }

    /// How far apart faces may be that bear on a fit.
    fn reach(&self, pair @ [a, b]: [usize; 2]) -> f64 {
        (1.0 + FREE)
            * self
                .need(pair)
                .max(self.thicknesses[a] + self.thicknesses[b])
    }

    /// The body with the coarser field by which two collide, and its cell.
    fn field(&self, pair: [usize; 2]) -> Option<(usize, f64)> {
        let is_plane = |&body: &usize| matches!(self.bodies[body].geometry, Geometry::Plane { .. });
        let field = |&body: &usize| Some((body, self.definition.bodies[body].distance_field?));
        let coarser = pair
            .iter()
            .filter_map(field)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        coarser.filter(|_| !(pair.iter().any(is_plane) || self.is_soft(pair)))
    }

    fn is_soft(&self, pair: [usize; 2]) -> bool {
        (pair.iter()).any(|&body| {
            self.definition.parameters.bodies[body]
                .contact_stiffness
                .is_some()
        })
    }

    fn are_hard(&self, pair: [usize; 2]) -> bool {
        let is_solid = |&body: &usize| matches!(self.bodies[body].geometry, Geometry::Solid(_));
        !(pair.iter().any(is_solid) || self.is_soft(pair))
    }

    fn collide(&self, [a, b]: [usize; 2]) -> bool {
        let meets = |own: usize, other: usize| {
            let settings = &self.definition.parameters.bodies[own];
            match self.bodies[other].is_collider {
                true => settings.collide_with_colliders.course.at(0.0),
                false => settings.collide_with_bodies.course.at(0.0),
            }
        };
        meets(a, b) && meets(b, a) && self.unpaired.binary_search(&[a.min(b), a.max(b)]).is_err()
    }
}

impl Remarks {
    /// Gives a refusal to start the remedy of a closed clearance of its bodies, if there is one.
    pub fn explain(&self, error: Error) -> Error {
        let concerns = |warning: &&String| {
            let is_named = |name: &&String| warning.contains(&format!("`{name}`"));
            let named = error.bodies().iter().filter(is_named).count();
            [CLOSED, PRESSED].iter().any(|mark| warning.contains(mark))
                && named >= error.bodies().len().clamp(1, 2)
        };
        match self.warnings.iter().find(concerns) {
            Some(warning) => error.with_remedy(warning),
            None => error,
        }
    }
}
