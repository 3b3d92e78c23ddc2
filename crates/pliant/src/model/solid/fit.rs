//! Values at a grid's nodes, from values at the given vertices that it carries.
//!
//! The best affine field `a` is taken exactly. The rest `q` minimises
//!
//! ```text
//! sum over points m |W q - (r - a)|^2 + SMOOTHING sum over the cells' edges |q_i - q_j|^2
//! ```
//!
//! where `r` are the values asked for, `W` the trilinear weights, and `m` is 1 for a given vertex.

use glam::{DMat3, DVec3};
use pliant_physics::GridCells;

use super::{Carrier, SolidGeometry};

const SMOOTHING: f64 = 1e-6;
/// `m` for the points that were added to the skin, which keep the faces between vertices flat.
const ADDED_WEIGHT: f64 = 1e-4;
const MAX_ITERATIONS: usize = 2000;

/// The affine field that is nearest to values at places.
struct Affine {
    center: DVec3,
    mean: DVec3,
    slope: DMat3,
    /// The sum of the squares of what it misses.
    misfit: f64,
}

impl Affine {
    fn new(places: &[DVec3], values: &[DVec3]) -> Self {
        let mean = |all: &[DVec3]| all.iter().sum::<DVec3>() / all.len() as f64;
        let (center, mean) = (mean(places), mean(values));
        let outer = |a: DVec3, b: DVec3| DMat3::from_cols(a * b.x, a * b.y, a * b.z);
        let pairs = || places.iter().zip(values);
        let spread: DMat3 = (places.iter().map(|&x| outer(x - center, x - center))).sum();
        let moment: DMat3 = (pairs().map(|(&x, &v)| outer(v - mean, x - center))).sum();
        let slope = moment * spread.inverse();
        let miss = |(&x, &v): (&DVec3, &DVec3)| v.distance_squared(mean + slope * (x - center));
        Self {
            center,
            mean,
            slope,
            misfit: pairs().map(miss).sum(),
        }
    }

    fn at(&self, place: DVec3) -> DVec3 {
        self.mean + self.slope * (place - self.center)
    }
}

impl SolidGeometry {
    /// The values at the nodes that give `rows` at the given vertices, as nearly as a grid can.
    ///
    /// The vertices may not determine the nodes. What they do not see is kept from `now` if the
    /// change is simpler than the result: it is for a shift, but not for a return to rest.
    pub fn fitted(&self, grid: &GridCells, rows: &[[f64; 3]], now: &[DVec3]) -> Vec<DVec3> {
        let places = self.exterior.surface.vertices();
        let (mut wanted, mut counts) = (vec![DVec3::ZERO; places.len()], vec![0.0; places.len()]);
        for (carrier, &row) in self.carriers.iter().zip(rows) {
            if let &Carrier::Skin(point) = carrier
                && let Some(mean) = wanted.get_mut(point as usize)
            {
                counts[point as usize] += 1.0;
                *mean += (DVec3::from(row) - *mean) / counts[point as usize];
            }
        }
        let change =
            |(&value, &point): (&DVec3, _)| value - DVec3::from(self.interpolate(point, now));
        let changes = Vec::from_iter(wanted.iter().zip(&self.nodes.skin).map(change));
        let [whole, relative] = [&wanted, &changes].map(|values| Affine::new(places, values));
        let noise = 1e-24 * wanted.iter().map(|own| own.length_squared()).sum::<f64>();
        if relative.misfit + noise < whole.misfit || changes.iter().all(|&own| own == DVec3::ZERO) {
            let changes = self.spread(grid, &changes, &relative, noise);
            return Vec::from_iter(now.iter().zip(changes).map(|(&now, change)| now + change));
        }
        self.spread(grid, &wanted, &whole, noise)
    }

    fn spread(
        &self,
        grid: &GridCells,
        values: &[DVec3],
        affine: &Affine,
        noise: f64,
    ) -> Vec<DVec3> {
        let plain = self.nodes.vertices.iter().map(|&place| affine.at(place));
        if affine.misfit <= noise {
            return plain.collect();
        }
        let places = self.exterior.surface.vertices();
        let rest = Vec::from_iter(values.iter().zip(places).map(|(&v, &x)| v - affine.at(x)));
        let between = self.added_points().iter().map(|blend| {
            let terms = blend.terms().map(|(vertex, weight)| rest[vertex] * weight);
            (terms.sum(), ADDED_WEIGHT)
        });
        let goals = rest.iter().map(|&value| (value, 1.0)).chain(between);
        let mut points = Vec::new();
        let mut right = vec![DVec3::ZERO; self.node_count()];
        for (&point, (goal, mass)) in self.nodes.skin.iter().zip(goals) {
            let weights = self.nodes.weights(point);
            (weights.iter()).for_each(|&(node, own)| right[node as usize] += mass * own * goal);
            points.push((weights, mass));
        }
        let found = Equations { grid, points }.solve(right);
        plain.zip(found).map(|(plain, rest)| plain + rest).collect()
    }
}

struct Equations<'a> {
    grid: &'a GridCells,
    /// The weights of each point, and its `m`.
    points: Vec<(Vec<(u32, f64)>, f64)>,
}

impl Equations<'_> {
    fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        (self.grid.cells.iter())
            .flat_map(|cell| GridCells::EDGES.map(|ends| ends.map(|at| cell[at] as usize)))
    }

    fn apply(&self, values: &[DVec3]) -> Vec<DVec3> {
        let mut product = vec![DVec3::ZERO; values.len()];
        for [a, b] in self.edges() {
            let pull = SMOOTHING * (values[a] - values[b]);
            product[a] += pull;
            product[b] -= pull;
        }
        for (weights, mass) in &self.points {
            let value: DVec3 = weights
                .iter()
                .map(|&(at, own)| own * values[at as usize])
                .sum();
            (weights.iter()).for_each(|&(at, own)| product[at as usize] += mass * own * value);
        }
        product
    }

    /// Conjugate gradients, scaled by the diagonal.
    fn solve(&self, mut residual: Vec<DVec3>) -> Vec<DVec3> {
        let mut diagonal = vec![0.0; residual.len()];
        self.edges()
            .flatten()
            .for_each(|node| diagonal[node] += SMOOTHING);
        for (weights, mass) in &self.points {
            (weights.iter()).for_each(|&(at, own)| diagonal[at as usize] += mass * own * own);
        }
        let dot = |a: &[DVec3], b: &[DVec3]| a.iter().zip(b).map(|(a, &b)| a.dot(b)).sum::<f64>();
        let scaled = |all: &[DVec3]| Vec::from_iter(all.iter().zip(&diagonal).map(|(v, d)| v / d));
        let (mut values, mut direction) = (vec![DVec3::ZERO; residual.len()], scaled(&residual));
        let mut size = dot(&residual, &direction);
        let goal = 1e-18 * size;
        for _ in 0..MAX_ITERATIONS {
            if size <= goal {
                break;
            }
            let product = self.apply(&direction);
            let step = size / dot(&direction, &product);
            for at in 0..values.len() {
                values[at] += step * direction[at];
                residual[at] -= step * product[at];
            }
            let next = scaled(&residual);
            let before = std::mem::replace(&mut size, dot(&residual, &next));
            for (own, next) in direction.iter_mut().zip(next) {
                *own = next + size / before * *own;
            }
        }
        values
    }
}
