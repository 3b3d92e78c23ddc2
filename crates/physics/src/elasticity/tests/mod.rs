//! One suite for both models and both orders, and what its parts share.

mod averaging;
mod bending;
mod block;
mod closed_forms;
mod derivatives;
mod grid;
mod integrals;
mod quadratic;
mod reproducibility;

use glam::{DMat3, DQuat, DVec3};
use proptest::prelude::*;

use super::{ElementMaterial, Materials, Motion, Scratch, Tangent, Tetrahedra, is_valid_quadratic};
use crate::MaterialModel;
use block::{Block, varied};

const MODELS: [MaterialModel; 2] = [MaterialModel::NeoHookean, MaterialModel::Corotated];
const TIME_STEP: f64 = 0.01;
const MID_EDGES: [[usize; 2]; 6] = [[0, 1], [1, 2], [0, 2], [0, 3], [1, 3], [2, 3]];

/// A skew element whose nodes are given out of order.
const REST: [DVec3; 4] = [
    DVec3::new(0.1, 0.0, -0.1),
    DVec3::new(1.2, 0.1, 0.0),
    DVec3::new(0.3, 0.9, 0.1),
    DVec3::new(-0.1, 0.2, 1.1),
];

struct Solid {
    elements: Tetrahedra,
    materials: Materials,
}

impl Solid {
    fn element(model: MaterialModel, material: ElementMaterial) -> Self {
        Self::new(Tetrahedra::new(&REST, &[[2, 0, 3, 1]]), model, |_| material)
    }

    fn new(
        elements: Tetrahedra,
        model: MaterialModel,
        of: impl Fn(usize) -> ElementMaterial,
    ) -> Self {
        let materials = elements.materials(model, of);
        Self {
            elements,
            materials,
        }
    }

    fn gradient(&self, start: &[DVec3], displacement: &[DVec3]) -> (f64, Vec<DVec3>) {
        let mut gradient = vec![DVec3::NAN; start.len()];
        let (motion, scratch) = (motion(start, displacement), &mut Scratch::default());
        let energy = (self.elements).gradient(&self.materials, motion, &mut gradient, scratch);
        (energy, gradient)
    }

    fn tangent(&self, start: &[DVec3], displacement: &[DVec3], projected: bool) -> Tangent {
        let Self {
            elements,
            materials,
        } = self;
        let (mut tangent, scratch) = (Tangent::new(elements), &mut Scratch::default());
        // Whatever an earlier call left must be overwritten.
        let lost = vec![DVec3::NAN; start.len()];
        for motion in [motion(&lost, &lost), motion(start, displacement)] {
            elements.tangent(materials, motion, projected, &mut tangent, scratch);
            elements.compact(materials, motion, projected, &mut tangent, scratch);
        }
        tangent
    }

    /// The tangent, written out.
    fn hessian(&self, start: &[DVec3], displacement: &[DVec3], projected: bool) -> Dense {
        let tangent = self.tangent(start, displacement, projected);
        Dense::of(start.len(), |x, sum| tangent.multiply_add(x, sum))
    }

    fn energy(&self, positions: &[DVec3]) -> f64 {
        self.elements.strain_energy(&self.materials, positions)
    }

    fn stress(&self, positions: &[DVec3]) -> Vec<DMat3> {
        let stress = self.elements.stress(&self.materials, positions);
        stress.into_iter().map(symmetric).collect()
    }

    fn nodal_stress(&self, positions: &[DVec3]) -> Vec<DMat3> {
        let stress = self.elements.nodal_stress(&self.materials, positions);
        stress.into_iter().map(symmetric).collect()
    }
}

fn symmetric([xx, yy, zz, xy, xz, yz]: [f64; 6]) -> DMat3 {
    DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz])
}

fn motion<'a>(start: &'a [DVec3], displacement: &'a [DVec3]) -> Motion<'a> {
    Motion {
        start,
        displacement,
        time_step: TIME_STEP,
    }
}

const STILL: [DVec3; 4] = [DVec3::ZERO; 4];

fn deformed(deformation: DMat3) -> [DVec3; 4] {
    REST.map(|position| deformation * position)
}

/// A small symmetric matrix, by columns.
struct Dense(Vec<Vec<DVec3>>);

impl Dense {
    fn of(nodes: usize, multiply_add: impl Fn(&[DVec3], &mut [DVec3])) -> Self {
        let column = |index: usize| {
            let [mut unit, mut image] = [(); 2].map(|()| vec![DVec3::ZERO; nodes]);
            unit[index / 3][index % 3] = 1.0;
            multiply_add(&unit, &mut image);
            image
        };
        Self((0..3 * nodes).map(column).collect())
    }

    fn times(&self, vector: &[DVec3]) -> Vec<DVec3> {
        let entries: Vec<_> = self.0.iter().map(|column| dot(column, vector)).collect();
        entries.chunks(3).map(DVec3::from_slice).collect()
    }

    fn minus(&self, other: &Self) -> Self {
        let difference =
            |(a, b): (&Vec<DVec3>, &Vec<DVec3>)| a.iter().zip(b).map(|(a, b)| a - b).collect();
        Self(self.0.iter().zip(&other.0).map(difference).collect())
    }

    fn size(&self) -> f64 {
        self.0
            .iter()
            .map(|column| dot(column, column))
            .sum::<f64>()
            .sqrt()
    }

    /// Whether the matrix plus `shift I` has positive pivots.
    fn is_definite(&self, shift: f64) -> bool {
        let mut rows = self.0.clone();
        (0..rows.len()).all(|k| {
            rows[k][k / 3][k % 3] += shift;
            let (pivot_row, pivot) = (rows[k].clone(), rows[k][k / 3][k % 3]);
            for row in &mut rows[k + 1..] {
                let factor = row[k / 3][k % 3] / pivot;
                row.iter_mut()
                    .zip(&pivot_row)
                    .for_each(|(entry, above)| *entry -= factor * above);
            }
            pivot > 0.0
        })
    }
}

fn product(tangent: &Tangent, vector: &[DVec3]) -> Vec<DVec3> {
    let mut sum = vec![DVec3::ZERO; vector.len()];
    tangent.multiply_add(vector, &mut sum);
    sum
}

fn dot(a: &[DVec3], b: &[DVec3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum()
}

fn distance(a: &[DVec3], b: &[DVec3]) -> f64 {
    let squares = a.iter().zip(b).map(|(a, b)| a.distance_squared(*b));
    squares.sum::<f64>().sqrt()
}

fn norm(matrix: DMat3) -> f64 {
    let squares = matrix.to_cols_array().map(|entry| entry * entry);
    squares.iter().sum::<f64>().sqrt()
}

fn model() -> impl Strategy<Value = MaterialModel> {
    prop::sample::select(&MODELS[..])
}

/// Undamped, with a shear modulus of one. The averaged share rises from `lambda` 4 to 9.
fn elastic() -> impl Strategy<Value = ElementMaterial> {
    prop_oneof![Just(0.0), -0.3..0.0, 0.0..4.0, 4.0..9.0, 9.0..12.0].prop_map(|lambda| {
        ElementMaterial {
            lambda,
            mu: 1.0,
            damping_time: 0.0,
        }
    })
}

fn material() -> impl Strategy<Value = ElementMaterial> {
    let times = prop_oneof![Just(0.0), 0.0..2.0 * TIME_STEP];
    (elastic(), times).prop_map(|(elastic, damping_time)| ElementMaterial {
        damping_time,
        ..elastic
    })
}

fn vector(reach: f64) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-reach..reach).prop_map(DVec3::from_array)
}

fn field(reach: f64) -> impl Strategy<Value = [DVec3; 4]> {
    prop::array::uniform4(vector(reach))
}

fn rotation() -> impl Strategy<Value = DMat3> {
    vector(3.0).prop_map(|axis| DMat3::from_quat(DQuat::from_scaled_axis(axis)))
}

/// Signed singular values: small and large strains, repeated values, flat and inverted shapes. No
/// two cancel, since the corotated energy has a crease there.
fn stretches() -> impl Strategy<Value = DVec3> {
    prop_oneof![
        vector(1e-4).prop_map(|strain| strain + 1.0),
        vector(0.8).prop_map(|strain| strain + 1.0),
        vector(1.0).prop_map(|strain| strain + 2.0),
        (0.2..2.0, 0.2..2.0).prop_map(|(a, b)| DVec3::new(a, a, b)),
        (0.2..2.0, 0.2..2.0).prop_map(|(a, b)| DVec3::new(a, b, 0.0)),
        (0.9..2.0, 0.9..2.0, -0.7..0.0).prop_map(DVec3::from),
    ]
}

fn with_stretches(stretches: impl Strategy<Value = DVec3>) -> impl Strategy<Value = DMat3> {
    (rotation(), stretches, rotation())
        .prop_map(|(left, stretches, right)| left * DMat3::from_diagonal(stretches) * right)
}

fn deformation() -> impl Strategy<Value = DMat3> {
    with_stretches(stretches())
}

/// Shapes with no volume, down to a point, and mirror images: where the SVD is not unique.
fn degenerate() -> impl Strategy<Value = DMat3> {
    let values = [0.0, 1e-200, 1e-100, 1e-17, 1e-9, 1.0, -1.0, 1e3];
    let stretches =
        || prop::array::uniform3(prop::sample::select(values.to_vec())).prop_map(DVec3::from_array);
    prop_oneof![
        with_stretches(stretches()),
        stretches().prop_map(DMat3::from_diagonal)
    ]
}

/// A mesh at rest, however it is turned, is free of stress and needs no projection.
fn check_rest(block: &Block, solid: &Solid, turn: DMat3) -> Result<(), TestCaseError> {
    let [start, still] = [turn, DMat3::ZERO].map(|matrix| averaging::mapped(matrix, &block.rest));
    let (energy, gradient) = solid.gradient(&start, &still);
    prop_assert!(energy.abs() < 1e-25 && distance(&gradient, &still) < 1e-12);
    let [exact, projected] = [false, true].map(|flag| solid.hessian(&start, &still, flag));
    prop_assert!(exact.minus(&projected).size() < 1e-13 * exact.size());
    Ok(())
}
