//! Skeleton against skeleton: each pair of spheres that overlaps is a spring.
//!
//! The forces `f = k x overlap` hold at the end of the tick. With `o` the overlaps if they did not
//! act, and `W` the skeletons' compliance between the pairs, `(1 / k + W) f = o` and `f >= 0`. A few
//! conjugate gradient iterations solve that. Stopping early leaves the springs softer, and stable.

use glam::DVec3;
use pliant_collide::Bounds;

use super::stepper::Stepper;

const MOST_ITERATIONS: usize = 8;
const TOLERANCE: f64 = 1e-3;
/// There is room for this many pairs for each sphere.
const PAIRS_PER_SPHERE: usize = 32;

#[derive(Clone, Copy, Debug)]
struct Pair {
    /// Each sphere's skeleton and node.
    spheres: [(usize, usize); 2],
    /// Toward the first.
    normal: DVec3,
    stiffness: f64,
    force: f64,
    /// The overlap that the force does not yet answer.
    residual: f64,
    direction: f64,
    /// `(1 / k + W) direction`.
    image: f64,
}

pub(super) struct Pairs {
    /// The skeletons that meet, and the stiffness between their spheres.
    meetings: Vec<([usize; 2], f64)>,
    list: Vec<Pair>,
    /// For each skeleton: the spheres that may meet another, and its rows.
    near: Vec<Vec<usize>>,
    rows: Vec<Vec<DVec3>>,
}

impl Pairs {
    pub fn new(steppers: &[Stepper], meetings: Vec<([usize; 2], f64)>) -> Self {
        let spheres: usize = steppers.iter().map(|own| own.radii.len()).sum();
        let room = |own: &Stepper| Vec::with_capacity(own.radii.len());
        Self {
            list: Vec::with_capacity(PAIRS_PER_SPHERE * spheres * meetings.len().min(1)),
            meetings,
            near: steppers.iter().map(room).collect(),
            rows: Vec::from_iter(steppers.iter().map(|own| vec![DVec3::ZERO; own.rows()])),
        }
    }

    /// Adds the springs' effect to this tick. False if there is no room for them all.
    pub fn act(&mut self, steppers: &mut [Stepper]) -> bool {
        if !self.find(steppers) {
            return false;
        }
        let (mut first, mut last) = (0.0, f64::INFINITY);
        for _ in 0..MOST_ITERATIONS {
            let free = |pair: &Pair, value: f64| match pair.force > 0.0 {
                true => value,
                false => value.max(0.0),
            };
            let square = self.sum(|pair| free(pair, pair.residual).powi(2));
            first = square.max(first);
            if square <= TOLERANCE * TOLERANCE * first {
                break;
            }
            for pair in &mut self.list {
                pair.direction = free(pair, pair.residual + pair.direction * square / last);
            }
            self.respond(steppers);
            let best = self.sum(|pair| pair.direction * pair.residual)
                / self.sum(|pair| pair.direction * pair.image);
            if best.is_nan() {
                break;
            }
            let falling = self.list.iter().filter(|pair| pair.direction < 0.0);
            let step = falling.fold(best.max(0.0), |step, pair| {
                step.min(-pair.force / pair.direction * (1.0 + 1e-12))
            });
            last = if step == best { square } else { f64::INFINITY };
            for pair in &mut self.list {
                pair.force = (pair.force + step * pair.direction).max(0.0);
                pair.residual -= step * pair.image;
            }
            for (stepper, rows) in steppers.iter_mut().zip(&self.rows) {
                stepper.apply(rows, step);
            }
        }
        true
    }

    fn sum(&self, term: impl Fn(&Pair) -> f64) -> f64 {
        self.list.iter().map(term).sum()
    }

    /// Finds the moves that the direction causes, and its image.
    fn respond(&mut self, steppers: &mut [Stepper]) {
        self.rows.iter_mut().for_each(|rows| rows.fill(DVec3::ZERO));
        for pair in &self.list {
            for ((skeleton, node), sign) in pair.spheres.into_iter().zip([1.0, -1.0]) {
                self.rows[skeleton][2 * node] += pair.normal * (sign * pair.direction);
            }
        }
        for (stepper, rows) in steppers.iter_mut().zip(&mut self.rows) {
            if rows.iter().any(|&row| row != DVec3::ZERO) {
                stepper.solve([rows]);
            }
        }
        for pair in &mut self.list {
            let [a, b] = (pair.spheres).map(|(skeleton, node)| self.rows[skeleton][2 * node]);
            pair.image = pair.direction / pair.stiffness + pair.normal.dot(a - b);
        }
    }

    fn find(&mut self, steppers: &[Stepper]) -> bool {
        self.list.clear();
        for &([a, b], stiffness) in &self.meetings {
            for (own, other) in [(a, b), (b, a)] {
                within(&steppers[own], &steppers[other], &mut self.near[own]);
            }
            let (first, second) = (&steppers[a], &steppers[b]);
            for &i in &self.near[a] {
                for &j in &self.near[b] {
                    let apart = first.nodes.positions[i] - second.nodes.positions[j];
                    let reach = first.radii[i] + second.radii[j];
                    if apart.length_squared() >= reach * reach {
                        continue;
                    }
                    if self.list.len() == self.list.capacity() {
                        return false;
                    }
                    let normal = (first.start[i] - second.start[j]).normalize_or(DVec3::Z);
                    self.list.push(Pair {
                        spheres: [(a, i), (b, j)],
                        normal,
                        stiffness,
                        force: 0.0,
                        residual: reach - normal.dot(apart),
                        direction: 0.0,
                        image: 0.0,
                    });
                }
            }
        }
        true
    }
}

/// Lists the spheres of one skeleton that reach the box of another's.
fn within(own: &Stepper, other: &Stepper, list: &mut Vec<usize>) {
    let spheres = other.nodes.positions.iter().zip(&other.radii);
    let bounds = Bounds::around(spheres.flat_map(|(&at, &radius)| [at - radius, at + radius]));
    list.clear();
    list.extend((0..own.radii.len()).filter(|&node| {
        let center = own.nodes.positions[node];
        let nearest = center.max(bounds.low).min(bounds.high);
        nearest.distance_squared(center) < own.radii[node].powi(2)
    }));
}
