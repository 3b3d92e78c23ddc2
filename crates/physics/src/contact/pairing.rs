//! Two bodies side by side: turns their closest points into constraints.

use glam::DVec3;
use pliant_collide::{Feature, Moment, Path, Proximity, filtered_normal, proximity};

use super::reach::Exposure;
use super::{Hull, Sharing, vertex_area};
use crate::bodies::{AnyMover, Site, Stencil, SurfacePoint};
use crate::solver::{Constraint, Cushion, Features, Law};

/// Parts of one body rest at most this share of their distance in the rest shape apart.
const SELF_GAP: f64 = 0.5;
/// A pair that starts nearer than this share of its gap is pushed apart whatever the cones say.
const UNFILTERED: f64 = 0.5;

/// Soft layers cannot be pressed thinner than this share of their gap.
const CRUSHED: f64 = 0.3;

/// The least share of a skeleton's gap that counts as its layers.
const LEAST_LAYERS: f64 = 0.01;

/// The settings of contact for one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    /// How far out pairs are watched, in gaps.
    pub envelope: f64,
    /// How much of its gap a sunken pair may regain. More would throw bodies apart.
    pub recovery: f64,
    /// Whether this is the separation before time 0. Spheres may then start inside things, and the
    /// way may bend, as it cannot be divided and is not a motion.
    pub is_separating: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Pairing<'a> {
    pub hulls: [&'a Hull; 2],
    pub movers: [&'a AnyMover; 2],
    pub rules: Rules,
}

impl<'a> Pairing<'a> {
    pub fn is_self(&self) -> bool {
        std::ptr::eq(self.hulls[0], self.hulls[1])
    }

    pub fn has_plane(&self) -> bool {
        self.hulls.iter().any(|hull| hull.shape.is_plane())
    }

    /// Whether distances have a sign, and so hold at the target however it was reached.
    pub fn is_signed(&self) -> bool {
        self.has_plane()
            || (self.rules.is_separating && self.hulls.iter().any(|hull| hull.shape.core() > 0.0))
    }

    /// The greatest resting gap.
    pub fn widest_gap(&self) -> f64 {
        self.hulls[0].thickness() + self.hulls[1].thickness()
    }

    /// The least resting gap anywhere on two features.
    pub fn least_gap(&self, features: Features) -> f64 {
        let least = |side: usize| {
            let hull = self.hulls[side];
            hull.coat
                .least_thickness(hull.shape.vertices(&features[side]))
        };
        least(0) + least(1) + self.radii(features)
    }

    /// The part of a gap that the spheres and links of skeletons fill.
    fn radii(&self, features: Features) -> f64 {
        self.radius(features, 0) + self.radius(features, 1)
    }

    fn radius(&self, features: Features, side: usize) -> f64 {
        let shape = &self.hulls[side].shape;
        shape.radius(shape.vertices(&features[side]))
    }

    /// The rest of a gap, by which errors are judged, as a whole radius would allow far too much.
    fn layers(&self, near: &Proximity, gap: f64) -> f64 {
        (gap - self.radii(near.features)).max(LEAST_LAYERS * gap)
    }

    pub fn exposures(&self) -> [Exposure<'a>; 2] {
        [0, 1].map(|side| self.hulls[side].exposure(self.hulls[1 - side]))
    }

    pub fn is_soft(&self) -> bool {
        self.hulls.iter().any(|hull| hull.coat.is_soft())
    }

    pub fn paths(&self) -> [Path<'a>; 2] {
        self.hulls.map(Hull::path)
    }

    fn moments(&self, time: f64) -> [Moment<'a>; 2] {
        self.paths().map(|path| path.at(time))
    }

    /// The closest points of two features at a time of the sweep. Self contact puts its features in order.
    pub fn near(&self, features: Features, time: f64) -> Proximity {
        let mut near = proximity(self.moments(time), features);
        if self.is_self() && near.features[0] > near.features[1] {
            near.features.reverse();
            near.weights.reverse();
            near.normal = -near.normal;
        }
        near
    }

    /// Where a pair meets, at the target.
    pub fn locate(&self, features: Features) -> DVec3 {
        let near = self.near(features, 1.0);
        let side =
            usize::from(self.hulls[0].shape.surface().is_none() && !self.hulls[1].shape.is_plane());
        self.moments(1.0)[side].locate(near.features[side], near.weights[side])
    }

    fn point<'b>(&'b self, near: &'b Proximity, side: usize) -> SurfacePoint<'b> {
        (
            self.hulls[side].shape.vertices(&near.features[side]),
            near.weights[side],
        )
    }

    /// Where the thickness is read. On a distance field that takes a search, if it is uneven.
    fn coated<'b>(&'b self, near: &'b Proximity, side: usize) -> SurfacePoint<'b> {
        let hull = self.hulls[side];
        match hull.coat.is_even() {
            true => self.point(near, side),
            false => hull.shape.support(&near.features[side], near.weights[side]),
        }
    }

    /// The distance at which a pair rests.
    pub fn gap(&self, near: &Proximity) -> f64 {
        let gap: f64 = (0..2)
            .map(|side| self.hulls[side].coat.thickness(self.coated(near, side)))
            .sum();
        let gap = gap + self.radii(near.features);
        if !self.is_self() {
            return gap;
        }
        let rest = Path::still(&self.hulls[0].shape, &self.hulls[0].rest).at(1.0);
        gap.min(SELF_GAP * proximity([rest; 2], near.features).distance)
    }

    fn starting_distance(&self, features: Features) -> f64 {
        proximity(self.hulls.map(|hull| hull.at_start().at(1.0)), features).distance
    }

    /// The direction in which a pair should push, or `None` if others do its work.
    pub fn filter(&self, near: &Proximity, time: f64) -> Option<DVec3> {
        filtered_normal(self.moments(time), near).or_else(|| {
            let gap = self.gap(near) * if self.is_soft() { CRUSHED } else { 1.0 };
            let pressing = near.distance < gap && !self.rules.is_separating;
            let is_sunk = pressing && self.starting_distance(near.features) < UNFILTERED * gap;
            (is_sunk || self.stands_alone(near)).then_some(near.normal)
        })
    }

    /// Whether a vertex over a face has no neighbours that collide, to do its work.
    fn stands_alone(&self, near: &Proximity) -> bool {
        let side = match near.features {
            [Feature::Vertex(_), Feature::Face(_)] => 0,
            [Feature::Face(_), Feature::Vertex(_)] => 1,
            _ => return false,
        };
        self.exposures()[side].ends_at(near.features[side])
    }

    /// The area on which a soft layer bears at a pair, where one side has no triangles.
    pub fn lone_area(&self, near: &Proximity) -> f64 {
        let ball = |side: usize| self.hulls[side].shape.core() + self.radius(near.features, side);
        let core = (0..2).map(ball).filter(|&core| core > 0.0);
        if let Some(radius) = core.reduce(|a, b| a * b / (a + b)) {
            return std::f64::consts::PI * radius * 0.5 * self.layers(near, self.gap(near));
        }
        let is_whole =
            |side: usize| self.hulls[side].shape.is_plane() || near.features[side].is_field();
        let borne = |side: usize, outward: DVec3| match near.features[side] {
            Feature::Vertex(vertex) if is_whole(1 - side) => {
                vertex_area(self.moments(1.0)[side], vertex, outward, Sharing::Even)
            }
            _ => 0.0,
        };
        borne(0, -near.normal) + borne(1, near.normal)
    }

    /// The constraint of a pair at which soft layers bear on an `area`.
    pub fn cushioned(&self, near: &Proximity, normal: DVec3, area: f64) -> Option<Constraint> {
        let mut constraint = self.constraint(near, normal)?;
        let softness = [0, 1].map(|side| self.hulls[side].coat.softness(self.coated(near, side)));
        let compliance = (softness[0] + softness[1]) / area;
        if let (
            Law::Contact {
                clearance, cushion, ..
            },
            true,
        ) = (&mut constraint.law, compliance.is_finite())
        {
            let gap = self.gap(near);
            let depth = gap - self.aim(near, gap);
            (*clearance, *cushion) = (
                *clearance - depth,
                Some(Cushion {
                    compliance,
                    depth,
                    along: near.weights.map(|own| own[1]),
                }),
            );
        }
        Some(constraint)
    }

    /// The least distance at which a pair with this `gap` may end the step.
    fn aim(&self, near: &Proximity, gap: f64) -> f64 {
        let (layers, start) = (
            self.layers(near, gap),
            self.starting_distance(near.features).max(0.0),
        );
        let regained = start + self.rules.recovery * layers.max(gap - start);
        regained.min(if self.is_soft() {
            gap - layers + CRUSHED * layers
        } else {
            gap
        })
    }

    /// The constraint of a pair; none if neither side is free to move along the normal.
    pub fn constraint(&self, near: &Proximity, normal: DVec3) -> Option<Constraint> {
        let site = |side: usize, other: DVec3| {
            let outward = if side == 0 { -normal } else { normal };
            let (hull, point) = (self.hulls[side], self.point(near, side));
            let mut site = self.movers[side].site(&hull.shape, point, outward, other);
            // Friction acts on a shrunk body where it is drawn.
            if let (AnyMover::Rigid(mover), true) = (self.movers[side], hull.coat.is_drawn) {
                mover.extend(
                    &mut site,
                    outward * hull.coat.thickness(self.coated(near, side)),
                );
            }
            site
        };
        // A plane's site is the point under the other side's.
        let first = usize::from(self.hulls[0].shape.is_plane());
        let own = site(first, DVec3::ZERO);
        let other = site(1 - first, own.position(self.movers[first].unknowns()));
        let sites = if first == 0 {
            [own, other]
        } else {
            [other, own]
        };
        if !(0..2).any(|side| self.yields(side, &sites[side], normal)) {
            return None;
        }
        let gap = self.gap(near);
        let frictions = [0, 1].map(|side| self.hulls[side].coat.friction(self.point(near, side)));
        let law = Law::Contact {
            normal,
            clearance: normal.dot(sites[0].start - sites[1].start) - self.aim(near, gap),
            friction: (frictions[0] * frictions[1]).sqrt(),
            cushion: None,
        };
        Some(Constraint {
            key: near.features.into(),
            sites,
            gauge: None,
            law,
            length: self.layers(near, gap),
            force: DVec3::ZERO,
        })
    }

    /// Whether a push along `normal` at a site can move it.
    fn yields(&self, side: usize, site: &Site, normal: DVec3) -> bool {
        let (mover, mut stencil) = (self.movers[side], Stencil::default());
        if mover.holds().is_empty() {
            return !mover.unknowns().is_empty();
        }
        site.linearize(mover.unknowns(), 0, 1.0, &mut stencil);
        stencil.spread(normal).any(|(block, push)| {
            let hold = mover.holds().binary_search_by_key(&block, |hold| hold.0);
            hold.map_or(push, |hold| mover.holds()[hold].1 * push)
                .length()
                > 1e-3
        })
    }

    /// The first site less the second, at the target.
    pub fn separation(&self, constraint: &Constraint) -> DVec3 {
        let [a, b] =
            [0, 1].map(|side| constraint.sites[side].position(self.movers[side].unknowns()));
        a - b
    }

    /// How far a contact is outside its aim, at the target.
    pub fn slack(&self, constraint: &Constraint) -> f64 {
        constraint.slack(self.movers.map(|mover| mover.unknowns()))
    }
}
