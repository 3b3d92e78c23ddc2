//! Fits what each body collides by to its contact settings.

use pliant_physics::Definition;

use super::{BodyModel, Remarks};
use crate::scene::Body;
use crate::{Result, Scene};

pub(super) fn fit(
    scene: &Scene,
    _bodies: &[BodyModel],
    definition: &mut Definition,
    _remarks: &mut Remarks,
) -> Result<()> {
    for ((_, body), own) in scene.bodies.iter().zip(&mut definition.bodies) {
        if let Body::Rigid(rigid) = body {
            own.distance_field = rigid.distance_field;
        }
    }
    Ok(())
}
