//! A body as contact sees it.

use std::sync::Arc;

use glam::DAffine3;
use pliant_collide::{Crossing, Feature, Path, Placement, Shape, crossing, self_crossing};

use super::reach::{Exposure, Extent, Mask};
use super::{Coat, Reach};

/// Surfaces nearer than this share of their gap count as touching: no sweep could start there.
const TOUCHING: f64 = 1e-3;

#[derive(Debug)]
pub(crate) struct Hull {
    body: usize,
    pub shape: Arc<Shape>,
    pub is_collider: bool,
    pub reach: Reach,
    /// Faces that are left out of self contact; sorted.
    pub left_out: Vec<u32>,
    /// The bodies that it never meets; sorted.
    ignored: Vec<usize>,
    /// The bodies to which it is pinned, each with the vertices that still meet it.
    spared: Vec<(usize, Mask)>,
    pub coat: Coat,
    pub rest: Placement,
    /// Where the step began.
    pub start: Placement,
    /// The furthest place that is known to be reachable, once the separation before time 0 has
    /// left the start.
    anchor: Option<Placement>,
    /// The current iterate.
    pub target: Placement,
}

impl Hull {
    pub fn new(body: usize, shape: Arc<Shape>, is_collider: bool) -> Self {
        let mut rest = Placement::default();
        rest.set_frame(DAffine3::IDENTITY);
        Self {
            body,
            coat: Coat::default(),
            spared: Vec::new(),
            shape,
            is_collider,
            reach: Reach::default(),
            left_out: Vec::new(),
            ignored: Vec::new(),

            start: rest.clone(),
            anchor: None,
            target: rest.clone(),
            rest,
        }
    }

    /// A hull that meets the same others, but not itself, with a hard and slippery coat that is
    /// thicker by a `factor`.
    pub fn stand_in(&self, factor: f64) -> Self {
        Self {
            coat: self.coat.slippery(factor),
            reach: Reach {
                itself: false,
                ..self.reach.clone()
            },
            ignored: self.ignored.clone(),
            spared: self.spared.clone(),
            ..Self::new(self.body, Arc::clone(&self.shape), self.is_collider)
        }
    }

    /// Lets two bodies pass through each other.
    pub fn ignore(hulls: &mut [Self], [a, b]: [usize; 2]) {
        for (own, other) in [(a, b), (b, a)] {
            if let Err(place) = hulls[own].ignored.binary_search(&other) {
                hulls[own].ignored.insert(place, other);
            }
        }
    }

    /// Lets only the vertices that `collide` meet another body.
    pub fn spare(&mut self, other: usize, mut collide: Vec<bool>) {
        if let Some(place) = self.spared.iter().position(|own| own.0 == other) {
            let (_, earlier) = self.spared.remove(place);
            collide
                .iter_mut()
                .zip(&*earlier)
                .for_each(|(own, earlier)| *own &= earlier);
        }
        self.spared.push((other, collide.into()));
    }

    /// The greatest thickness of its coat, with the greatest radius of a skeleton's spheres.
    pub fn thickness(&self) -> f64 {
        self.coat.greatest_thickness() + self.shape.greatest_radius()
    }

    fn extent(&self, other: &Self) -> &Extent {
        if other.is_collider {
            &self.reach.colliders
        } else {
            &self.reach.bodies
        }
    }

    /// The faces by which it meets another hull, or itself.
    pub fn exposure(&self, other: &Self) -> Exposure<'_> {
        let spared = self.spared.iter().find(|own| own.0 == other.body);
        let mapped = self
            .extent(other)
            .mask()
            .filter(|_| other.body != self.body);
        Exposure {
            shape: &self.shape,
            masks: [mapped, spared.map(|own| &*own.1)],
        }
    }

    /// The way that is still to be swept.
    pub fn path(&self) -> Path<'_> {
        let anchor = self.anchor.as_ref().unwrap_or(&self.start);
        Path {
            shape: &self.shape,
            ends: [anchor, &self.target],
        }
    }

    pub fn at_start(&self) -> Path<'_> {
        Path::still(&self.shape, &self.start)
    }

    /// Moves the anchor a `fraction` of the way to the target.
    pub fn advance(&mut self, fraction: f64) {
        let anchor = self.anchor.get_or_insert_with(|| self.start.clone());
        anchor.advance(&self.shape, &self.target, fraction);
    }

    /// Whether it may meet anything, among so many bodies.
    pub fn collides(&self, bodies: usize) -> bool {
        let extents = [&self.reach.bodies, &self.reach.colliders];
        self.reach.itself || (bodies > 1 && extents != [&Extent::Nothing; 2])
    }

    /// Whether two of these hulls, or one with itself, collide.
    pub fn meet(hulls: &[Self], [a, b]: [usize; 2]) -> bool {
        let (first, second) = (&hulls[a], &hulls[b]);
        let wants = |own: &Self, other: &Self| *own.extent(other) != Extent::Nothing;
        if a == b {
            return first.reach.itself;
        }
        let both_driven = first.is_collider && second.is_collider;
        !both_driven
            && wants(first, second)
            && wants(second, first)
            && first.ignored.binary_search(&b).is_err()
    }

    /// Every pair that collides, in order; a body that meets itself is named twice.
    pub fn pairs(hulls: &[Self]) -> impl Iterator<Item = [usize; 2]> {
        let all = (0..hulls.len()).flat_map(|a| (a..hulls.len()).map(move |b| [a, b]));
        all.filter(|&pair| Self::meet(hulls, pair))
    }

    /// Where two hulls, or two parts of one, touch or cross at the start.
    pub fn crossing(hulls: &[Self], [a, b]: [usize; 2]) -> Option<Crossing> {
        let (first, second) = (&hulls[a], &hulls[b]);
        if a == b {
            return self_crossing(first.at_start(), 0.0, &first.left_out);
        }
        Self::nearness([first, second], [&first.start, &second.start], TOUCHING)
    }

    /// Where two hulls in these places cross, or come within a `share` of their gap. For uneven
    /// coats, that is of the least gap between the faces which do.
    pub fn nearness(
        hulls: [&Self; 2],
        placements: [&Placement; 2],
        share: f64,
    ) -> Option<Crossing> {
        let paths = [0, 1].map(|side| Path::still(&hulls[side].shape, placements[side]));
        let mut found = crossing(paths, share * (hulls[0].thickness() + hulls[1].thickness()))?;
        if share < 0.5 && !hulls.iter().all(|hull| hull.coat.is_even()) {
            let least = |side: usize| {
                let (hull, faces) = (hulls[side], found.faces[side].iter());
                let own = faces.map(|&face| {
                    hull.coat
                        .least_thickness(hull.shape.vertices(&Feature::Face(face)))
                });
                own.fold(hull.thickness(), f64::min)
            };
            found = crossing(paths, share * (least(0) + least(1)))?;
        }
        for side in 0..2 {
            let exposure = hulls[side].exposure(hulls[1 - side]);
            found.faces[side].retain(|&face| exposure.has(Feature::Face(face)));
            if found.faces[side].is_empty() && !exposure.is_whole() {
                return None;
            }
        }
        Some(found)
    }
}
