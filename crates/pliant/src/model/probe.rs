//! A probe's settings, with its body looked up.

use super::{BodyModel, Geometry, find};
use crate::{Error, Probe, Result};

/// The haptic loop fills in the defaults.
#[derive(Clone, Debug)]
pub(crate) struct ProbeModel {
    pub name: String,
    pub body: usize,
    pub radius: Option<f64>,
    pub stiffness: Option<f64>,
    pub damping_ratio: Option<f64>,
    pub friction: Option<f64>,
    pub max_force: Option<f64>,
}

impl ProbeModel {
    pub(super) fn new(name: &str, probe: &Probe, bodies: &[BodyModel]) -> Result<Self> {
        let place = |error: Error| error.under("body").in_table("probe", name);
        let body = find("body", &probe.body, bodies.iter().map(|own| &*own.name)).map_err(place)?;
        if !matches!(
            bodies[body].geometry,
            Geometry::Solid(_) | Geometry::Skeleton(_)
        ) {
            let error = Error::scene(format!("`{}` is a rigid body", probe.body));
            return Err(place(error.with_remedy("name a skeleton or a solid")));
        }
        Ok(Self {
            name: name.to_owned(),
            body,
            radius: probe.radius,
            stiffness: probe.stiffness,
            damping_ratio: probe.damping_ratio,
            friction: probe.friction,
            max_force: probe.max_force,
        })
    }
}
