//! A solid between steps, and its material.

use glam::DVec3;

use crate::bodies::Trend;
use crate::elasticity::{ElementMaterial, Materials};
use crate::model::Solid;
use crate::{Material, MaterialModel, Pose};

#[derive(Clone, Debug)]
pub(crate) struct SolidState {
    pub positions: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    /// Empty unless the integrator looks back.
    pub trends: Vec<Trend>,
    /// Forces set on the nodes; empty if none were.
    pub forces: Vec<DVec3>,
    /// Where it was put.
    pub frame: Pose,
    /// Whether its nodes were set into a tangle since the last step.
    pub tangled: bool,
    /// What it was made of in the last step, if there has been one.
    pub material: Option<SolidMaterial>,
}

impl SolidState {
    /// At rest in a pose.
    pub fn still(solid: &Solid, frame: Pose) -> Self {
        Self {
            positions: solid.rest.iter().map(|&point| frame.apply(point)).collect(),
            velocities: vec![DVec3::ZERO; solid.rest.len()],
            trends: Vec::new(),
            forces: Vec::new(),
            frame,
            tangled: false,
            material: None,
        }
    }

    pub fn trend(&self, node: usize) -> Trend {
        self.trends.get(node).copied().unwrap_or_default()
    }
}

/// A material at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SolidMaterial {
    pub model: MaterialModel,
    pub element: ElementMaterial,
    pub density: f64,
}

impl SolidMaterial {
    pub fn new(material: &Material, time: f64) -> Self {
        let (lambda, mu) = material.elasticity.lame(time);
        let damping_time = material.damping_time.at(time);
        Self {
            model: material.model.at(time),
            element: ElementMaterial {
                lambda,
                mu,
                damping_time,
            },
            density: material.density.course.at(time),
        }
    }

    pub fn pack(&self, solid: &Solid) -> Materials {
        solid.elements.materials(self.model, |_| self.element)
    }

    /// The modulus that a node feels, averaged over the directions in which it can move.
    pub fn modulus(&self, viscous_step: f64) -> f64 {
        let ElementMaterial {
            lambda,
            mu,
            damping_time,
        } = self.element;
        (lambda + 4.0 * mu) / 3.0 * (1.0 + damping_time / viscous_step)
    }

    /// The speed of shear waves, m/s.
    pub fn wave_speed(&self) -> f64 {
        (self.element.mu / self.density).sqrt()
    }
}
