//! The room between two placed surfaces.
//!
//! Faces that look at each other across a distance `d`, with the normal `n`, are `d + n . u` apart
//! after a shift `u` of the first. A part that rests on another can be lifted until all of those
//! are wide. One that is enclosed cannot, and `max over u of min (d + n . u)` is its clearance.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};

use super::crossing::approach;
use super::editing::turns;
use super::simplex::{center, closest_on_triangle};
use super::slabs::SlabTree;

/// Faces look at each other if the product of their normals is below this.
const OPPOSED: f64 = -0.5;
/// A face lies along a direction if their product is below this.
const ALONG: f64 = 0.02;
/// Normals are told apart to this many steps along each axis.
const STEPS: f64 = 48.0;

/// Triangles in their place, ready for questions.
pub struct Placed {
    tree: SlabTree,
    is_closed: bool,
}

/// A place where two surfaces face each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Facing {
    /// The direction in which the first moves away.
    pub normal: DVec3,
    /// How far apart they are along it.
    pub distance: f64,
    /// A point between them.
    pub near: DVec3,
}

impl Placed {
    /// There must be a triangle. If `is_closed`, they are wound outward.
    pub fn new(triangles: Vec<[DVec3; 3]>, is_closed: bool) -> Self {
        let tree = SlabTree::new(triangles);
        Self { tree, is_closed }
    }

    /// The least distance to another surface, if it is under `reach`; 0 if they cross.
    pub fn distance(&self, other: &Self, reach: f64) -> Option<f64> {
        let mut best = reach;
        // A few triangles first, so that most of the others are soon ruled out.
        for stride in [64, 1] {
            for &own in self.tree.triangles.iter().step_by(stride) {
                let measure = |index: usize| approach(own, other.tree.triangles[index], |_| 0.0);
                best = other.tree.least(own, best, measure).map_or(best, measure);
            }
        }
        (best < reach).then_some(best)
    }

    /// Where it faces another surface within `reach`: the nearest place for each direction.
    pub fn facings(&self, other: &Self, reach: f64) -> Vec<Facing> {
        let reversed = other.facings_of_each(self, reach).map(Facing::reversed);
        nearest_by_direction(self.facings_of_each(other, reach).chain(reversed))
    }

    /// Where it faces a ball within `reach`. The distance is negative where they overlap.
    pub fn facings_of_ball(&self, middle: DVec3, radius: f64, reach: f64) -> Vec<Facing> {
        let mut found = Vec::new();
        self.tree.near([middle; 3], radius + reach, |index| {
            let near = closest_on_triangle(self.tree.triangles[index], middle);
            let (normal, length) = (near - middle).normalize_and_length();
            let distance = length - radius;
            found.extend((distance < reach).then_some(Facing {
                normal,
                distance,
                near,
            }));
        });
        nearest_by_direction(found.into_iter())
    }

    /// Where faces of two closed surfaces have passed each other, by less than `reach`: the deepest
    /// place for each direction, with a negative distance.
    pub fn overlaps(&self, other: &Self, reach: f64) -> Vec<Facing> {
        let mut found = Vec::new();
        if !(self.is_closed && other.is_closed) {
            return found;
        }
        for (own, &triangle) in self.tree.triangles.iter().enumerate() {
            let opposed = (self.tree.normals[own], OPPOSED);
            other.tree.near_unlike(triangle, reach, opposed, |index| {
                let (base, normal) = (other.tree.triangles[index], other.tree.normals[index]);
                let above = over(triangle, base, normal, 1e-3 * reach);
                if above.is_empty() {
                    return;
                }
                let near = above.iter().sum::<DVec3>() / above.len() as f64;
                let distance = (near - base[0]).dot(normal);
                // The far sides of two thin walls have passed each other too.
                if (-reach..-1e-4 * reach).contains(&distance) && other.holds(near, reach) {
                    found.push(Facing {
                        normal,
                        distance,
                        near,
                    });
                }
            });
        }
        nearest_by_direction(found.into_iter())
    }

    /// Whether a point within `reach` of the surface is behind the nearest triangle.
    fn holds(&self, point: DVec3, reach: f64) -> bool {
        let offset = |index: usize| point - closest_on_triangle(self.tree.triangles[index], point);
        let nearest = self
            .tree
            .least([point; 3], reach, |index| offset(index).length());
        nearest.is_some_and(|index| offset(index).dot(self.tree.normals[index]) < 0.0)
    }

    /// How far it goes along a unit `direction`, up to `most`, until a face that lies along the way
    /// has begun to slide past one of the other's, within `reach` of it.
    pub fn travel_to(&self, other: &Self, direction: DVec3, most: f64, reach: f64) -> Option<f64> {
        let mut least = most;
        for own in (0..self.tree.triangles.len()).filter(|&own| self.is_along(own, direction)) {
            let triangle = self.tree.triangles[own];
            let (middle, [back, front]) = (center(triangle), span(triangle, direction));
            let end = middle + (least + front - back) * direction;
            other.tree.near([middle, end, end], reach, |index| {
                let [first, last] = span(other.tree.triangles[index], direction);
                let travel = first - front + 0.75 * (front - back).min(last - first);
                if travel > 0.0 && travel < least && other.is_along(index, direction) {
                    let facing = self.facing(own, travel * direction, other, index, 1e-3 * reach);
                    if facing.is_some_and(|own| own.distance < reach) {
                        least = travel;
                    }
                }
            });
        }
        (least < most).then_some(least)
    }

    /// The same, for a ball that goes toward this surface.
    pub fn travel_of_ball(
        &self,
        (middle, radius): (DVec3, f64),
        direction: DVec3,
        most: f64,
        reach: f64,
    ) -> Option<f64> {
        let (mut least, end) = (most, middle + most * direction);
        self.tree.near([middle, end, end], radius + reach, |index| {
            let [first, last] = span(self.tree.triangles[index], direction);
            let travel = first - middle.dot(direction) + 0.1 * radius.min(last - first);
            let there = middle + travel * direction;
            let distance = closest_on_triangle(self.tree.triangles[index], there).distance(there);
            if travel > 0.0 && distance < radius + reach && self.is_along(index, direction) {
                least = least.min(travel);
            }
        });
        (least < most).then_some(least)
    }

    fn is_along(&self, triangle: usize, direction: DVec3) -> bool {
        self.tree.normals[triangle].dot(direction).abs() < ALONG
    }

    fn facings_of_each<'a>(&'a self, other: &'a Self, reach: f64) -> impl Iterator<Item = Facing> {
        (0..self.tree.triangles.len()).filter_map(move |own| {
            let facing = |index: usize| self.facing(own, DVec3::ZERO, other, index, 1e-3 * reach);
            let measure = |index| facing(index).map_or(f64::INFINITY, |found| found.distance);
            facing(other.tree.least(self.tree.triangles[own], reach, measure)?)
        })
    }

    /// The nearest that one of its triangles, after a `shift`, comes straight above one of the other's.
    fn facing(
        &self,
        own: usize,
        shift: DVec3,
        other: &Self,
        index: usize,
        slack: f64,
    ) -> Option<Facing> {
        let (base, mut normal) = (other.tree.triangles[index], other.tree.normals[index]);
        let product = self.tree.normals[own].dot(normal);
        let are_closed = self.is_closed && other.is_closed;
        if (if are_closed { product } else { -product.abs() }) > OPPOSED {
            return None;
        }
        let triangle = self.tree.triangles[own].map(|corner| corner + shift);
        // Triangles that only share a border, seen from above, do not face each other.
        let above = over(triangle, base, normal, 1e-3 * slack);
        // A sheet has two sides.
        if !other.is_closed {
            let side = match self.is_closed {
                true => -product,
                false => (center(triangle) - base[0]).dot(normal),
            };
            normal *= side.signum();
        }
        let heights = above
            .iter()
            .map(|&point| ((point - base[0]).dot(normal), point));
        let (lowest, near) = heights.clone().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let distance = lowest.max(0.0);
        (heights.clone().any(|own| own.0 > -slack)).then_some(Facing {
            normal,
            distance,
            near,
        })
    }
}

impl Facing {
    /// The same place, as the second surface sees it.
    pub fn reversed(self) -> Self {
        let normal = -self.normal;
        Self { normal, ..self }
    }
}

fn nearest_by_direction(facings: impl Iterator<Item = Facing>) -> Vec<Facing> {
    let mut nearest = BTreeMap::new();
    for facing in facings {
        let direction = (facing.normal * STEPS).round().as_ivec3().to_array();
        let kept = nearest.entry(direction).or_insert(facing);
        if facing.distance < kept.distance {
            *kept = facing;
        }
    }
    nearest.into_values().collect()
}

/// The tightest of the `facings`, after the shift of at most `freedom` that leaves it widest.
///
/// The ellipsoid method: each cut keeps the half of the shifts in which the best must lie.
pub fn widest(facings: &[Facing], freedom: f64) -> Option<Facing> {
    let (mut shift, mut axes) = (DVec3::ZERO, DMat3::IDENTITY * freedom);
    let mut best: Option<Facing> = None;
    for _ in 0..400 {
        let mut better = -shift;
        if shift.length() <= freedom {
            let shifted = facings.iter().map(|&own| Facing {
                distance: own.distance + own.normal.dot(shift),
                ..own
            });
            let tightest = shifted.min_by(|a, b| a.distance.total_cmp(&b.distance))?;
            best = best
                .filter(|own| own.distance >= tightest.distance)
                .or(Some(tightest));
            better = tightest.normal;
        }
        let Some(unit) = (axes.transpose() * better).try_normalize() else {
            break;
        };
        let (step, across) = (axes * unit, (9.0_f64 / 8.0).sqrt());
        let along = DMat3::from_cols(step * unit.x, step * unit.y, step * unit.z);
        (shift, axes) = (shift + step / 4.0, axes * across + along * (0.75 - across));
    }
    best
}

/// The least and the most that a triangle has of a direction.
fn span(triangle: [DVec3; 3], direction: DVec3) -> [f64; 2] {
    let along = DVec3::from(triangle.map(|corner| corner.dot(direction)));
    [along.min_element(), along.max_element()]
}

/// The part of a triangle that is straight above or below `base`, and `inset` within its border.
fn over(triangle: [DVec3; 3], base: [DVec3; 3], normal: DVec3, inset: f64) -> Vec<DVec3> {
    turns(base)
        .into_iter()
        .fold(triangle.to_vec(), |above, [a, b, _]| {
            let inward = normal.cross(b - a).normalize_or_zero();
            clipped(&above, |point| (point - a).dot(inward) - inset)
        })
}

/// The part of a convex polygon where `inside` is not negative.
fn clipped(polygon: &[DVec3], inside: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [start, end] = [from, to].map(&inside);
        kept.extend((start >= 0.0).then_some(from));
        kept.extend(((start < 0.0) != (end < 0.0)).then(|| from.lerp(to, start / (start - end))));
    }
    kept
}
