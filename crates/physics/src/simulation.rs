//! A running world.
#![allow(unused_variables, dead_code)]

use glam::DVec3;

use crate::*;

/// All that changes in a run. Cheap to clone; restoring it repeats the run bit for bit.
#[derive(Clone, Debug)]
pub struct State {}

/// A model and its state. Work runs on the current rayon pool. `Send + Sync`.
#[derive(Debug)]
pub struct Simulation {}

#[rustfmt::skip]
impl Simulation {
    /// Builds the world, and moves touching bodies to their contact gap.
    pub fn new(definition: Definition) -> Result<(Self, Vec<Notice>), StartError> { todo!() }
    /// Advances by one time step.
    pub fn step(&mut self) -> Result<StepReport, StepError> { todo!() }
    /// The time, s.
    pub fn time(&self) -> f64 { todo!() }
    /// The state, to be cloned as a snapshot.
    pub fn state(&self) -> &State { todo!() }
    /// Returns to a state of a simulation built from an equal definition.
    pub fn restore(&mut self, state: &State) { todo!() }
    /// The changeable settings.
    pub fn parameters(&self) -> &Parameters { todo!() }
    /// The changeable settings, for the next step. The lists must keep their lengths and kinds.
    pub fn parameters_mut(&mut self) -> &mut Parameters { todo!() }
    /// A body's mass; 0 for a collider.
    pub fn mass(&self, body: usize) -> f64 { todo!() }
    /// A body's centre of mass; a collider's origin.
    pub fn center_of_mass(&self, body: usize) -> DVec3 { todo!() }
    /// The velocity of the centre of mass.
    pub fn linear_velocity(&self, body: usize) -> DVec3 { todo!() }
    /// Angular velocity; for a solid, that of the rigid motion with its angular momentum.
    pub fn angular_velocity(&self, body: usize) -> DVec3 { todo!() }
    /// Angular momentum about the centre of mass.
    pub fn angular_momentum(&self, body: usize) -> DVec3 { todo!() }
    /// A body's energy.
    pub fn energy(&self, body: usize) -> Energy { todo!() }
    /// A rigid body's pose; for a solid, where it was put, the shift before time 0 included.
    pub fn pose(&self, body: usize) -> Pose { todo!() }
    /// A solid's vertices in the world; empty for other bodies.
    pub fn positions(&self, body: usize) -> &[DVec3] { todo!() }
    /// The velocities of a solid's vertices; empty for other bodies.
    pub fn velocities(&self, body: usize) -> &[DVec3] { todo!() }
    /// A solid's elastic Cauchy stress by element: xx, yy, zz, xy, xz, yz. Empty for other bodies.
    pub fn stress(&self, body: usize) -> Vec<[f64; 6]> { todo!() }
    /// How many of a solid's elements are inside out.
    pub fn inverted_elements(&self, body: usize) -> usize { todo!() }
    /// The mean force of contact and friction over the last step, from one body or from all.
    pub fn contact_force(&self, on: usize, by: Option<usize>) -> DVec3 { todo!() }
    /// What a pin applies to its body.
    pub fn pin_reaction(&self, pin: usize) -> PinReaction { todo!() }
    /// The state of a slider.
    pub fn slider_reading(&self, slider: usize) -> SliderReading { todo!() }
    /// Moves a solid's vertices, one position for each.
    pub fn set_positions(&mut self, body: usize, positions: &[DVec3]) -> Result<(), SetError> { todo!() }
    /// Sets the velocities of a solid's vertices, one for each.
    pub fn set_velocities(&mut self, body: usize, velocities: &[DVec3]) { todo!() }
    /// Sets a force on each of a solid's vertices, which acts until it is set again.
    pub fn set_forces(&mut self, body: usize, forces: &[DVec3]) { todo!() }
    /// Sets a solid or a rigid body moving rigidly about its centre of mass.
    pub fn set_rigid_velocity(&mut self, body: usize, linear: DVec3, angular: DVec3) { todo!() }
    /// Puts a rigid body somewhere at once. A collider's placing becomes that pose.
    pub fn set_pose(&mut self, body: usize, pose: Pose) -> Result<(), SetError> { todo!() }
}
