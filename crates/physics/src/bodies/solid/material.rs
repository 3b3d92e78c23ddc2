//! What a solid is made of at one time.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::elasticity::{ElementMaterial, Materials};
use crate::model::{Mass, Solid, corner_mean};
use crate::{Elasticity, Mapped, Material, MaterialModel, lame};

/// A number, and the map that multiplies it at each node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Painted {
    value: f64,
    map: Option<Arc<[f64]>>,
}

impl Painted {
    fn new(mapped: &Mapped<f64>, time: f64) -> Self {
        Self {
            value: mapped.course.at(time),
            map: mapped.map.clone(),
        }
    }

    fn on(&self, corners: &[u32]) -> f64 {
        (self.map.as_ref()).map_or(self.value, |map| self.value * corner_mean(map, corners))
    }
}

/// The elasticity and viscosity of every element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SolidMaterial {
    model: MaterialModel,
    /// Young's modulus and Poisson's ratio if `is_engineering`, and otherwise Lame's constants.
    constants: [Painted; 2],
    is_engineering: bool,
    damping_time: f64,
}

/// The elastic stiffness of nodes whose neighbours are held, N/m, averaged over directions.
#[derive(Debug)]
pub(super) struct NodeStiffness {
    pub nodes: Vec<f64>,
    /// The geometric mean under the surface.
    pub surface: f64,
    pub greatest: f64,
}

impl NodeStiffness {
    fn new(nodes: Vec<f64>, surface: f64) -> Self {
        let greatest = nodes.iter().copied().fold(0.0, f64::max);
        Self {
            nodes,
            surface,
            greatest,
        }
    }
}

impl SolidMaterial {
    pub fn new(material: &Material, time: f64) -> Self {
        let (constants, is_engineering) = match &material.elasticity {
            Elasticity::Engineering { young, poisson } => ([young, poisson], true),
            Elasticity::Lame { lambda, mu } => ([lambda, mu], false),
        };
        Self {
            model: material.model.at(time),
            constants: constants.map(|constant| Painted::new(constant, time)),
            is_engineering,
            damping_time: material.damping_time.at(time),
        }
    }

    /// Undamped and corotated, with a Poisson's ratio of 0.
    pub fn plain(mu: f64) -> Self {
        Self {
            model: MaterialModel::Corotated,
            constants: [0.0, mu].map(|value| Painted { value, map: None }),
            is_engineering: false,
            damping_time: 0.0,
        }
    }

    pub fn maps(&self) -> impl Iterator<Item = &Arc<[f64]>> {
        self.constants.iter().flat_map(|constant| &constant.map)
    }

    fn is_mapped(&self) -> bool {
        self.maps().next().is_some()
    }

    fn of_element(&self, solid: &Solid, element: usize) -> ElementMaterial {
        let corners = solid.elements.corners(element);
        let [first, second] = self.constants.each_ref().map(|each| each.on(corners));
        let (lambda, mu) = match self.is_engineering {
            true => lame(first, second),
            false => (first, second),
        };
        ElementMaterial {
            lambda,
            mu,
            damping_time: self.damping_time,
        }
    }

    pub fn pack(&self, solid: &Solid) -> Materials {
        (solid.elements).materials(self.model, |element| self.of_element(solid, element))
    }

    pub(super) fn node_stiffness(&self, solid: &Solid) -> NodeStiffness {
        let modulus = |element: usize| {
            let ElementMaterial { lambda, mu, .. } = self.of_element(solid, element);
            (lambda + 4.0 * mu) / 3.0
        };
        let mut nodes = solid.node_stiffness.clone();
        if !self.is_mapped() {
            let modulus = modulus(0);
            nodes.iter_mut().for_each(|node| *node *= modulus);
            return NodeStiffness::new(nodes, modulus * solid.surface_stiffness);
        }
        let mut sums = vec![[0.0; 2]; nodes.len()];
        for (element, &volume) in solid.elements.volumes().iter().enumerate() {
            let modulus = modulus(element);
            for &node in solid.elements.nodes(element) {
                let [sum, total] = sums[node as usize];
                sums[node as usize] = [sum + modulus * volume, total + volume];
            }
        }
        for (node, [sum, total]) in nodes.iter_mut().zip(sums) {
            *node *= sum / total;
        }
        let surface = solid.surface_mean(&nodes);
        NodeStiffness::new(nodes, surface)
    }

    /// The factor by which viscosity stiffens it.
    pub(super) fn stiffening(&self, viscous_step: f64) -> f64 {
        1.0 + self.damping_time / viscous_step
    }

    /// The least shear modulus of any element, Pa.
    pub fn least_shear_modulus(&self, solid: &Solid) -> f64 {
        self.distinct(solid)
            .map(|each| each.mu)
            .fold(f64::INFINITY, f64::min)
    }

    /// The greatest `lambda / mu` of any element.
    pub(super) fn incompressibility(&self, solid: &Solid) -> f64 {
        self.distinct(solid)
            .map(|each| each.lambda / each.mu)
            .fold(0.0, f64::max)
    }

    /// The material of every element, or of one if all are alike.
    fn distinct(&self, solid: &Solid) -> impl Iterator<Item = ElementMaterial> {
        let count = if self.is_mapped() {
            solid.elements.len()
        } else {
            1
        };
        (0..count).map(|element| self.of_element(solid, element))
    }
}

/// The density of every element.
#[derive(Clone, Debug)]
pub(crate) struct Density {
    /// What multiplies the map, kg/m^3.
    pub scale: f64,
    pub map: Option<Arc<[f64]>>,
    /// For a `scale` of 1.
    pub mass: Arc<Mass>,
}

impl Density {
    pub fn uniform(solid: &Solid, scale: f64) -> Self {
        Self {
            scale,
            map: None,
            mass: Arc::clone(&solid.mass),
        }
    }

    /// The density at a time. It shares this one's mass if the map is the same.
    pub fn changed_to(&self, solid: &Solid, density: &Mapped<f64>, time: f64) -> Self {
        let mass = match &density.map {
            None => Arc::clone(&solid.mass),
            map if *map == self.map => Arc::clone(&self.mass),
            Some(map) => Arc::new(Mass::new(&solid.rest, &solid.elements, Some(map))),
        };
        Self {
            scale: density.course.at(time),
            map: density.map.clone(),
            mass,
        }
    }

    /// The mass of the whole body, kg.
    pub fn total(&self) -> f64 {
        self.scale * self.mass.volume
    }
}
