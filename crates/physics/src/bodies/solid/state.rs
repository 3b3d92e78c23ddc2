//! A solid between steps.

use glam::DVec3;

use super::{Density, SolidMaterial};
use crate::Pose;
use crate::bodies::{RigidFit, Trend};
use crate::model::Solid;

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
    /// Its density then; 1 before the first.
    pub density: Density,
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
            density: Density::uniform(solid, 1.0),
        }
    }

    /// Becomes a clone of another, in its own memory.
    pub fn copy(&mut self, source: &Self) {
        let Self {
            positions,
            velocities,
            trends,
            forces,
            frame,
            tangled,
            material,
            density,
        } = source;
        self.positions.clone_from(positions);
        self.velocities.clone_from(velocities);
        self.trends.clone_from(trends);
        self.forces.clone_from(forces);
        (self.frame, self.tangled) = (*frame, *tangled);
        (self.material, self.density) = (material.clone(), density.clone());
    }

    /// The rigid part of its motion. Mass and inertia are for a kilogram.
    pub fn rigid_motion(&self, density: &Density) -> RigidFit {
        let fit = RigidFit::exact(&density.mass, |node| self.positions[node], &self.velocities);
        RigidFit {
            inertia: fit.inertia * fit.mass.recip(),
            mass: 1.0,
            ..fit
        }
    }

    pub fn trend(&self, node: usize) -> Trend {
        self.trends.get(node).copied().unwrap_or_default()
    }
}
