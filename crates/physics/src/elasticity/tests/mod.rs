//! One suite for both models, and what its parts share.

mod closed_forms;
mod derivatives;
mod reproducibility;

use glam::{DMat3, DQuat, DVec3};
use pliant_linear::BlockMatrix;
use proptest::prelude::*;

use super::{ElementMaterial, Materials, Motion, Scratch, Tetrahedra};
use crate::MaterialModel;

const MODELS: [MaterialModel; 2] = [MaterialModel::NeoHookean, MaterialModel::Corotated];
const TIME_STEP: f64 = 0.01;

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

    fn hessian(&self, start: &[DVec3], displacement: &[DVec3], projected: bool) -> BlockMatrix {
        let mut matrix = BlockMatrix::zeros(self.elements.pattern().clone());
        matrix.blocks_mut().fill(DMat3::NAN);
        let (motion, scratch) = (motion(start, displacement), &mut Scratch::default());
        (self.elements).hessian(&self.materials, motion, projected, &mut matrix, scratch);
        matrix
    }

    fn energy(&self, positions: &[DVec3]) -> f64 {
        self.elements.strain_energy(&self.materials, positions)
    }

    fn stress(&self, positions: &[DVec3]) -> Vec<DMat3> {
        let stress = self.elements.stress(&self.materials, positions);
        let matrix = |[xx, yy, zz, xy, xz, yz]: [f64; 6]| {
            DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz])
        };
        stress.into_iter().map(matrix).collect()
    }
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

fn product(matrix: &BlockMatrix, vector: &[DVec3]) -> Vec<DVec3> {
    let mut sum = vec![DVec3::ZERO; vector.len()];
    matrix.multiply_add(vector, &mut sum);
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

fn matrix_distance(a: &BlockMatrix, b: &BlockMatrix) -> f64 {
    let pairs = a.blocks().iter().zip(b.blocks());
    let squares = pairs.map(|(a, b)| norm(*a - *b).powi(2));
    squares.sum::<f64>().sqrt()
}

fn model() -> impl Strategy<Value = MaterialModel> {
    prop::sample::select(&MODELS[..])
}

/// Undamped, with a shear modulus of one.
fn elastic() -> impl Strategy<Value = ElementMaterial> {
    prop_oneof![Just(0.0), -0.3..0.0, 0.0..10.0].prop_map(|lambda| ElementMaterial {
        lambda,
        mu: 1.0,
        damping_time: 0.0,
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
